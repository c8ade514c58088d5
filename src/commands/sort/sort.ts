import type { Bytes } from "../../base/bytes.ts";
import { complete } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { commit, openDraft } from "../shared/draft.ts";
import { explain } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { LineTable } from "../shared/line-table.ts";
import { lineEnd, listedNames, ZERO_TERMINATED } from "../shared/operands.ts";
import { type Arguments, choose, flag, list, quoteValue, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { firstDisorder, merged, type Sortable, sorted, withoutRepeats } from "./arrange.ts";
import { parseKeys, rewriteTraditional, SORT_FAILURE } from "./key-spec.ts";
import { type Keying, LONGEST_COSTLY_KEY, makeKeys } from "./keys.ts";
import { BYTES_PER_ROW } from "./radix.ts";
import { rowChunks } from "./table.ts";

/** Named by the letters that stand for them in a key too. */
const ORDERING_OPTIONS = {
  b: flag("-b, --ignore-leading-blanks", "skip the blanks that start a key"),
  d: flag("-d, --dictionary-order", "compare only letters, digits and blanks"),
  f: flag("-f, --ignore-case", "treat lower case as upper case"),
  g: flag("-g, --general-numeric-sort", "compare floating-point numbers"),
  i: flag("-i, --ignore-nonprinting", "compare only printable characters"),
  M: flag("-M, --month-sort", "compare month names"),
  h: flag("-h, --human-numeric-sort", "compare sizes such as 2K and 1G"),
  n: flag("-n, --numeric-sort", "compare decimal numbers"),
  R: flag("-R, --random-sort", "shuffle, keeping equal keys together"),
  r: flag("-r, --reverse", "reverse the order"),
  V: flag("-V, --version-sort", "compare version numbers within text"),
};
const SORT_WORDS = {
  "general-numeric": "g",
  "human-numeric": "h",
  month: "M",
  numeric: "n",
  random: "R",
  version: "V",
};

const OPTIONS = {
  ...ORDERING_OPTIONS,
  word: value("--sort=WORD", Object.keys(SORT_WORDS).join(", ")),
  randomSource: value("--random-source=FILE", "take the seed for -R from FILE"),
  check: value("-c, --check[=quiet]", "only check the order, and report the first line out of it"),
  checkQuietly: flag("-C", "the same as --check=quiet"),
  listFile: value("--files0-from=FILE", "take the file names from FILE, each ended by NUL"),
  keys: list("-k, --key=KEY", "sort by this part of the line"),
  merge: flag("-m, --merge", "merge files that are sorted already"),
  output: value("-o, --output=FILE", "write to FILE, which may be an input too"),
  stable: flag("-s, --stable", "keep the order of lines whose keys are equal"),
  separators: list("-t, --field-separator=CHAR", "fields are separated by CHAR, not by blanks"),
  unique: flag("-u, --unique", "print only the first of lines whose keys are equal"),
  zero: ZERO_TERMINATED,
  bufferSize: value("-S, --buffer-size=SIZE", "ignored"),
  temporary: value("-T, --temporary-directory=DIR", "ignored"),
  batchSize: value("--batch-size=N", "ignored"),
  compressor: value("--compress-program=PROGRAM", "ignored"),
  parallel: value("--parallel=N", "ignored"),
};
type SortArguments = Arguments<typeof OPTIONS>;

export const sort = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the lines of all the files in order.",
  options: OPTIONS,
  notes: `KEY is F[.C][OPTS][,F[.C][OPTS]]: the field and byte where it starts and ends, and letters from bdfgiMhnRrV.

Differences:
- The order is always that of the C locale.
- Everything is sorted in memory, so -S, -T and the like are ignored, and their values are not checked.
- With -d, -f, -i, -R or -V, a key may have at most ${LONGEST_COSTLY_KEY} bytes.
- There is no --debug.`,
  usageStatus: SORT_FAILURE,
  errorStatus: SORT_FAILURE,
  rewrite: rewriteTraditional,
  async run(process, args) {
    const { options, operands } = args;
    const keying = await keyingOf(process, args);
    const check = checkMode(args);
    const listed = options.listFile === undefined ? operands : await listedNames(process, options.listFile, operands);
    if (options.listFile !== undefined && listed.length === 0)
      throw new Failure(`no input from ${quoteName(options.listFile)}`, SORT_FAILURE);
    const names = listed.length > 0 ? listed : ["-"];
    const eol = lineEnd(options);
    const { lines, ends } = await load(process, names, eol, check ? "open failed" : "cannot read");
    const keyed = keying.specs.length > 0;
    const sortable: Sortable = {
      lines,
      keys: keyed
        ? await complete(
            process,
            makeKeys(lines, keying, (size) => process.hold(size)),
          )
        : undefined,
      byLine: !keyed || !(options.stable || options.unique),
      reverse: options.r,
    };
    if (check) {
      const row = await complete(process, firstDisorder(sortable, options.unique));
      if (row === undefined) return 0;
      if (check === "c")
        await process.printError(`${process.name}: ${names[0]}:${row + 1}: disorder: ${lines.line(row)}`);
      return 1;
    }
    let order = await complete(process, options.merge ? merged(sortable, ends) : sorted(sortable, options.unique));
    if (options.merge && options.unique) order = await complete(process, withoutRepeats(sortable, order));
    await writeResult(process, options.output, rowChunks(lines, order));
    return 0;
  },
});

async function writeResult(process: Process, path: Bytes | undefined, chunks: Iterable<Bytes>): Promise<void> {
  const output =
    path === undefined
      ? process.stdout
      : await explain(openDraft(process, path), `open failed: ${quoteIfNeeded(path)}`, SORT_FAILURE);
  for (const chunk of chunks) await output.write(chunk);
  if (path !== undefined) await commit(output);
}

async function keyingOf(process: Process, { options, given }: SortArguments): Promise<Keying> {
  let letters = given.map(({ key }) => (key in ORDERING_OPTIONS ? key : "")).join("");
  if (options.word !== undefined) {
    letters += SORT_WORDS[choose("--sort", options.word, Object.keys(SORT_WORDS) as (keyof typeof SORT_WORDS)[])];
  }
  let salt = (Math.random() * 2 ** 32) | 0;
  if (options.randomSource !== undefined) {
    const subject = `open failed: ${quoteIfNeeded(options.randomSource)}`;
    const seed = await (await explain(process.openInput(options.randomSource), subject, SORT_FAILURE)).read(16);
    salt = [...seed].reduce((hash, byte) => (Math.imul(hash, 31) + byte.charCodeAt(0)) | 0, 1);
  }
  return { specs: parseKeys(options.keys, letters), separator: separatorOf(options.separators), salt };
}

function separatorOf(given: readonly Bytes[]): number | undefined {
  for (const text of given) {
    if (text === "") throw new Failure("empty tab", SORT_FAILURE);
    if (text.length > 1 && text !== "\\0") throw new Failure(`multi-character tab ${quoteValue(text)}`, SORT_FAILURE);
    if (text !== given[0]) throw new Failure("incompatible tabs", SORT_FAILURE);
  }
  return given[0] === "\\0" ? 0 : given[0]?.charCodeAt(0);
}

function checkMode({ options, operands }: SortArguments): "c" | "C" | undefined {
  if (options.check === undefined && !options.checkQuietly) return undefined;
  const how = choose("--check", options.check || "diagnose-first", ["quiet", "silent", "diagnose-first"]);
  const letter = how === "diagnose-first" && !options.checkQuietly ? "c" : "C";
  if (operands.length > 1) {
    throw new Failure(`extra operand ${quoteName(operands[1])} not allowed with -${letter}`, SORT_FAILURE);
  }
  if (options.output !== undefined) throw new Failure(`options '-${letter}o' are incompatible`, SORT_FAILURE);
  return letter;
}

/** Reads every file. `ends` says where the lines of each end. */
async function load(
  process: Process,
  names: readonly Bytes[],
  eol: Bytes,
  complaint: string,
): Promise<{ lines: LineTable; ends: number[] }> {
  const lines = new LineTable();
  const ends: number[] = [];
  for (const name of names) {
    const input = await explain(openOperand(process, name), `${complaint}: ${quoteIfNeeded(name)}`, SORT_FAILURE);
    if (input.file.kind === "directory") {
      throw new Failure(`read failed: ${quoteIfNeeded(name)}: Is a directory`, SORT_FAILURE);
    }
    await lines.read(process, input, eol, BYTES_PER_ROW);
    if (lines.isMidLine) await complete(process, lines.add(eol, eol));
    ends.push(lines.length);
  }
  return { lines, ends };
}
