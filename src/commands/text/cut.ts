import type { Bytes } from "../../kernel/bytes.ts";
import { eachInput } from "../shared/inputs.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

/** Positions count from 1, and both ends are included. */
interface Range {
  readonly first: number;
  last: number;
}

/** Cuts a chunk of lines, each with its terminator. */
type Cutter = (chunk: Bytes) => Bytes;

const OPEN_END = 2 ** 30 - 1;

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
    const cutter = byFields
      ? fieldCutter(ranges, delimiter, joiner, eol, options.onlyDelimited)
      : byteCutter(ranges, joiner, eol);
    return eachInput(process, operands, async (input) => {
      // Where the delimiter is the terminator too, the whole input is one line.
      const read = byFields && delimiter === eol ? () => input.readAll() : () => input.readLines(eol);
      for (let chunk = await read(); chunk !== ""; chunk = await read()) {
        await process.stdout.write(cutter(chunk.endsWith(eol) ? chunk : chunk + eol));
      }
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

function byteCutter(ranges: readonly Range[], joiner: Bytes, eol: Bytes): Cutter {
  return (chunk) => {
    let result = "";
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(eol, start);
      for (let i = 0; i < ranges.length && ranges[i].first <= end - start; i++) {
        if (i > 0) result += joiner;
        result += chunk.slice(start + ranges[i].first - 1, Math.min(end, start + ranges[i].last));
      }
      result += eol;
      start = end + 1;
    }
    return result;
  };
}

/** Where `char` comes next, or the end of the chunk. */
function find(chunk: Bytes, char: Bytes, from: number): number {
  const at = chunk.indexOf(char, from);
  return at < 0 ? chunk.length : at;
}

function fieldCutter(ranges: readonly Range[], delimiter: Bytes, joiner: Bytes, eol: Bytes, strict: boolean): Cutter {
  return (chunk) => {
    let result = "";
    let next = -1;
    for (let start = 0, end = 0; start < chunk.length; start = end + 1) {
      end = delimiter === eol ? chunk.length - 1 : chunk.indexOf(eol, start);
      if (next < start) next = find(chunk, delimiter, start);
      if (next >= end) {
        if (!strict) result += chunk.slice(start, end + 1);
        continue;
      }
      let field = 1;
      for (let i = 0; i < ranges.length && start <= end; i++) {
        const { first, last } = ranges[i];
        for (; field < first && next < end; field++) {
          start = next + 1;
          next = find(chunk, delimiter, start);
        }
        if (field < first) break;
        for (; field < last && next < end && last !== OPEN_END; field++) next = find(chunk, delimiter, next + 1);
        const part = chunk.slice(start, last === OPEN_END ? end : Math.min(next, end));
        if (i > 0) result += joiner;
        result += joiner === delimiter ? part : part.split(delimiter).join(joiner);
      }
      result += eol;
    }
    return result;
  };
}
