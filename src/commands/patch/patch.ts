import type { Bytes } from "../../base/bytes.ts";
import { complete } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { readAllLines } from "../diff/lines.ts";
import { explain } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import type { LineTable } from "../shared/line-table.ts";
import { UsageError } from "../shared/options.ts";
import { utility, versionText } from "../shared/utility.ts";
import { Files } from "./files.ts";
import { FilePatcher, quoteLeadingText, type Setup } from "./job.ts";
import { OPTIONS } from "./options.ts";
import { readBody, readHeaders } from "./parse.ts";
import { CUT_SHORT, fatal, HunkReader } from "./reader.ts";

const FOLLOWS = "GNU patch 2.7.6";
const TROUBLE = 2;

export const patch = utility({
  usage: "[OPTION]... [FILE [PATCH]]",
  summary: "Apply a unified, context, normal or git diff. Exits with 1 if a hunk fails, and 2 on trouble.",
  follows: FOLLOWS,
  usageHint: "patch: Try 'patch --help' for more information.",
  usageStatus: TROUBLE,
  errorStatus: TROUBLE,
  options: OPTIONS,
  notes: `Differences:
- It asks nothing, and takes each default answer.
- There are no ed scripts, --merge, --ifdef, --set-time or --get.
- With --verbose, it does not report the files that it removes.`,
  async run(process, { options, operands }) {
    if (options.version) {
      await process.stdout.write(versionText("patch", FOLLOWS));
      return 0;
    }
    if (operands.length > 2) throw new UsageError(`${operands[2]}: extra operand`);
    const setup: Setup = {
      process,
      options,
      files: new Files(process, options),
      target: operands[0],
      strip: numberOf("strip count", options.strip),
      fuzz: numberOf("fuzz factor", options.fuzz) ?? 2,
      say: async (text) => (options.output === "-" ? process.printError(text) : process.stdout.write(text)),
    };
    if (options.directory !== undefined) await enter(process, options.directory);
    const name = operands[1] ?? options.input ?? "-";
    const reading = async (): Promise<LineTable> => readAllLines(process, await openOperand(process, name));
    return applyAll(setup, await explain(reading, `**** Can't open patch file ${name} `, TROUBLE));
  },
});

function numberOf(what: string, text: Bytes | undefined): number | undefined {
  if (text !== undefined && !/^\d+$/.test(text))
    throw fatal(`${what} ${text} is ${/^-\d+$/.test(text) ? "negative" : "not a number"}`);
  return text === undefined ? undefined : Number(text);
}

async function enter(process: Process, directory: Bytes): Promise<void> {
  process.cwd = await explain(
    process.fs.realpath(`${directory}/`),
    `**** Can't change to directory ${directory} `,
    TROUBLE,
  );
}

async function applyAll(setup: Setup, lines: LineTable): Promise<number> {
  const { process, options, target, say } = setup;
  const reader = new HunkReader(lines);
  let status = 0;
  for (let count = 0; ; count++) {
    const found = await complete(process, readHeaders(reader, target !== undefined));
    if (!found) {
      if (reader.unfinished && !reader.overran) await say(CUT_SHORT);
      if (count === 0 && lines.data.length > 0) throw fatal("Only garbage was found in the patch input.");
      if (options.verbose) await say("done\n");
      return status;
    }
    reader.stripsReturns &&= !options.binary;
    if (options.verbose) {
      const kind = found.notation === "context" ? "new-style context" : (found.notation ?? "unified");
      await say(`Hmm...  ${count === 0 ? "Looks" : "The next patch looks"} like a ${kind} diff to me...\n`);
      await quoteLeadingText(setup, found);
    }
    if (reader.indent > 0 && !options.silent)
      await say(`(Patch is indented ${reader.indent} space${reader.indent === 1 ? "" : "s"}.)\n`);
    if (reader.stripsReturns && !options.silent)
      await say("(Stripping trailing CRs from patch; use --binary to disable.)\n");
    if (!(await new FilePatcher(setup, found, await complete(process, readBody(reader, found))).run())) status = 1;
  }
}
