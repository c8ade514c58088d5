import type { Bytes } from "../../base/bytes.ts";
import { complete } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { commit } from "../shared/draft.ts";
import { eachInput } from "../shared/inputs.ts";
import { openTarget } from "../shared/operands.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { isSameFile } from "../shared/walk.ts";
import { CHARSET_NAMES, type Charset, findCharset } from "./charsets.ts";
import { type Conversion, Converter } from "./converter.ts";

/** So many bytes are converted in one step. */
const PIECE_SIZE = 4096;

export const iconv = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Convert text from one character set to another.",
  follows: "glibc 2.36",
  options: {
    from: value("-f, --from-code=NAME", "the character set of the input (UTF-8)"),
    to: value("-t, --to-code=NAME", "that of the output; add //TRANSLIT to approximate, or //IGNORE to skip"),
    skip: flag("-c", "leave out what cannot be converted"),
    list: flag("-l, --list", "list the character sets"),
    output: value("-o, --output=FILE", "write to FILE"),
    silent: flag("-s, --silent", "ignored"),
  },
  notes: `Differences:
- There are fewer character sets: -l lists them. UTF-7 and EBCDIC are not among them.
- //TRANSLIT knows only Latin letters and common signs.`,
  async run(process, { options, operands }) {
    if (options.list) {
      await process.stdout.write(CHARSET_NAMES.map((name) => `${name}//\n`).join(""));
      return 0;
    }
    const { from, to } = charsetsOf(options.from ?? "", options.to ?? "");
    if (to.prepare) await complete(process, to.prepare());
    const ignores = /[/,]IGNORE/i.test(options.to ?? "");
    const conversion = { from, to, approximate: /[/,]TRANSLIT/i.test(options.to ?? ""), skip: options.skip || ignores };
    const output = await openTarget(process, options.output);
    try {
      const status = await eachInput(
        process,
        operands,
        async (input) => {
          const { skipped, size } = await convert(process, input, output, conversion);
          if (skipped && !options.skip) throw new Failure(`illegal input sequence at position ${size}`);
        },
        (name, error, opened) =>
          `${opened ? "error while reading the input" : `cannot open input file \`${name}'`}: ${error.message}`,
      );
      if (status === 0 || !(await isAmong(process, options.output, operands))) await commit(output);
      return status;
    } catch (caught) {
      // What was converted before a bad character is kept, but never in place of the input.
      if (caught instanceof Failure && !(await isAmong(process, options.output, operands))) await commit(output);
      throw caught;
    }
  },
});

async function isAmong({ fs }: Process, path: Bytes | undefined, others: readonly Bytes[]): Promise<boolean> {
  const stat = path === undefined ? undefined : await fs.tryStat(path);
  for (const other of others) {
    const otherStat = stat && (await fs.tryStat(other));
    if (stat && otherStat && isSameFile(stat, otherStat)) return true;
  }
  return false;
}

function charsetsOf(fromName: Bytes, toName: Bytes): { from: Charset; to: Charset } {
  const [from, to] = [fromName, toName].map((name) => findCharset(name.split("/")[0]));
  if (from && to) return { from, to };
  const subject = from
    ? `conversion to \`${toName}' is`
    : to
      ? `conversion from \`${fromName}' is`
      : `conversions from \`${fromName}' and to \`${toName}' are`;
  throw new Failure(`${subject} not supported\nTry \`iconv --help' or \`iconv --usage' for more information.`);
}

async function convert(
  process: Process,
  input: Input,
  output: Pick<Output, "write">,
  conversion: Conversion,
): Promise<{ skipped: boolean; size: number }> {
  const converter = new Converter(conversion);
  let mark = conversion.to.mark ?? "";
  let offset = 0;
  let data = "";
  for (let piece = await input.read(PIECE_SIZE); piece !== ""; piece = await input.read(PIECE_SIZE)) {
    data += piece;
    const used = converter.convert(data);
    if (converter.out.length > 0) {
      await output.write(mark + converter.out.take());
      mark = "";
    }
    offset += used;
    data = data.slice(used);
    if (converter.failed) throw new Failure(`illegal input sequence at position ${offset}`);
    await process.tick(piece.length);
  }
  if (data !== "") throw new Failure("incomplete character or shift sequence at end of buffer");
  return { skipped: converter.skipped, size: offset };
}
