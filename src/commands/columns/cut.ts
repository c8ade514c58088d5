import type { Bytes } from "../../base/bytes.ts";
import { eachInput } from "../shared/inputs.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { ByteCutter, FieldCutter, OPEN_END, type Range } from "./cutters.ts";

export const cut = utility({
  usage: "OPTION... [FILE]...",
  summary: "Print selected parts of each line.",
  options: {
    bytes: value("-b, --bytes=LIST", "select these bytes"),
    characters: value("-c, --characters=LIST", "the same as -b"),
    delimiter: value("-d, --delimiter=CHAR", "fields are separated by CHAR, not tab"),
    fields: value("-f, --fields=LIST", "select these fields; a line with no delimiter is printed whole"),
    noSplit: flag("-n", "ignored"),
    complement: flag("--complement", "select what LIST leaves out"),
    onlyDelimited: flag("-s, --only-delimited", "leave out lines with no delimiter"),
    joiner: value("--output-delimiter=STRING", "put STRING between the parts"),
    zero: ZERO_TERMINATED,
  },
  notes: "LIST is one or more of N, N-, N-M and -M, separated by commas.",
  run(process, { options, operands, given }) {
    const lists = given.filter(({ key }) => key === "bytes" || key === "characters" || key === "fields");
    const byFields = options.fields !== undefined;
    if (lists.length > 1) throw new UsageError("only one list may be specified");
    if ((options.delimiter?.length ?? 0) > 1) throw new UsageError("the delimiter must be a single character");
    if (lists.length === 0) throw new UsageError("you must specify a list of bytes, characters, or fields");
    if (!byFields && options.delimiter !== undefined) {
      throw new UsageError("an input delimiter may be specified only when operating on fields");
    }
    if (!byFields && options.onlyDelimited) {
      throw new UsageError("suppressing non-delimited lines makes sense\n\tonly when operating on fields");
    }
    const listed = parseRanges(lists[0].value, byFields);
    const ranges = options.complement ? complement(listed) : listed;
    const eol = lineEnd(options);
    const delimiter = (options.delimiter ?? "\t") || "\0";
    const joiner = (options.joiner === "" ? "\0" : options.joiner) ?? (byFields ? delimiter : "");
    const require = (size: number): void => process.system.memory.require(size);
    const rules = { delimiter, joiner, eol, onlyDelimited: options.onlyDelimited, require };
    return eachInput(process, operands, async (input) => {
      const cutter = byFields ? new FieldCutter(ranges, rules) : new ByteCutter(ranges, joiner, eol);
      for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) {
        await process.stdout.write(cutter.cut(chunk));
      }
      await process.stdout.write(cutter.finish());
    });
  },
});

/** Sorted, with ranges that overlap joined. */
function parseRanges(list: Bytes, byFields: boolean): Range[] {
  const sorted = list
    .split(/[, \t]/)
    .map((item) => parseRange(item, list, byFields))
    .sort((a, b) => a.first - b.first);
  const ranges: Range[] = [];
  for (const range of sorted) {
    const previous = ranges.at(-1);
    if (previous && range.first <= previous.last) previous.last = Math.max(previous.last, range.last);
    else ranges.push(range);
  }
  return ranges;
}

function parseRange(item: Bytes, list: Bytes, byFields: boolean): Range {
  const [, from, dash, to, rest] = /^(\d*)(-?)(\d*)(.*)$/s.exec(item) ?? [];
  if (rest.startsWith("-")) throw new UsageError(byFields ? "invalid field range" : "invalid byte or character range");
  if (rest !== "") {
    const shown = quoteValue(list.slice(list.indexOf(rest)));
    throw new UsageError(`invalid ${byFields ? "field value" : "byte/character position"} ${shown}`);
  }
  if (item === "-") throw new UsageError("invalid range with no endpoint: -");
  const first = from === "" && dash ? 1 : Number(from);
  const last = dash ? Number(to || Infinity) : first;
  if (first === 0) throw new UsageError(`${byFields ? "fields" : "byte/character positions"} are numbered from 1`);
  const huge = [from, to].find((digits) => Number(digits) >= 2 ** 64);
  if (huge)
    throw new UsageError(`${byFields ? "field number" : "byte/character offset"} ${quoteValue(huge)} is too large`);
  if (last < first) throw new UsageError("invalid decreasing range");
  return { first: Math.min(first, OPEN_END), last: Math.min(last, OPEN_END) };
}

function complement(ranges: readonly Range[]): Range[] {
  const gaps = [{ last: 0 }, ...ranges].map(({ last }, i) => ({
    first: last + 1,
    last: i < ranges.length ? ranges[i].first - 1 : OPEN_END,
  }));
  return gaps.filter(({ first, last }) => first <= last);
}
