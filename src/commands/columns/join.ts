import { compareSpans, type Span } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseCount } from "../shared/counts.ts";
import { requireOperands } from "../shared/failures.ts";
import { compareIgnoringCase } from "../shared/letter-case.ts";
import { LINE_OVERHEAD, type LineReader, openReaders } from "../shared/line-reader.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { type Arguments, flag, list, quoteValue, value } from "../shared/options.ts";
import { ORDER_OPTIONS, OrderCheck } from "../shared/order-check.ts";
import { SpanOutput } from "../shared/span-output.ts";
import { utility } from "../shared/utility.ts";
import { Fields, KEY, type Layout, MOST_FIELDS, type Pick, printPair, type Row } from "./join-rows.ts";

const OPTIONS = {
  also: list("-a FILENUM", "also print the unpaired lines of file 1 or 2"),
  empty: value("-e STRING", "print STRING for a missing field"),
  ignoreCase: flag("-i, --ignore-case", "ignore the case of letters"),
  field: value("-j FIELD", "join on this field of both files"),
  formats: list("-o FORMAT", "print these fields: FILENUM.FIELD, or 0 for the key; auto follows the first lines"),
  separator: value("-t CHAR", "fields are separated by CHAR, not by blanks"),
  only: list("-v FILENUM", "print only the unpaired lines of file 1 or 2"),
  field1: value("-1 FIELD", "join on this field of file 1"),
  field2: value("-2 FIELD", "join on this field of file 2"),
  ...ORDER_OPTIONS,
  header: flag("--header", "the first lines are headings, and always pair"),
  zero: ZERO_TERMINATED,
};

/** One of the two files, and the row that it has reached. */
interface Side {
  readonly file: number;
  readonly reader: LineReader;
  row: Row | undefined;
  lineNumber: number;
}

export const join = utility({
  usage: "[OPTION]... FILE1 FILE2",
  summary: "Print a line for each pair of lines with the same key. Both files must be sorted by it.",
  options: OPTIONS,
  notes: `Differences:\n- A line may have at most ${MOST_FIELDS} fields.`,
  rewrite: rewriteTraditional,
  async run(process, args) {
    const { options, operands } = args;
    const keyFields = (["field1", "field2"] as const).map((option) => keyField(args, option));
    const unpaired = new Set([...options.also, ...options.only].map(fileNumber));
    const separator = separatorOf(options.separator);
    const picks = options.formats
      .filter((format) => format !== "auto")
      .flatMap((format) => format.split(/[, \t]/).map(parsePick));
    requireOperands(operands, 2, 2);
    if (operands[0] === "-" && operands[1] === "-") throw new Failure("both files cannot be standard input");
    const order = new OrderCheck(process, args.last("check", "noCheck"));
    const compare = options.ignoreCase ? compareIgnoringCase : compareSpans;
    const fields = keyFields.map((keyField) => new Fields(separator?.charCodeAt(0), keyField));
    const output = new SpanOutput(process.stdout);
    const accept = (side: Side, line: Span | undefined): Maybe<void> => {
      const previous = ++side.lineNumber === 2 && options.header ? undefined : side.row;
      side.row = line && fields[side.file].rowOf(line);
      if (previous && side.row && order.minds(side.file) && compare(previous, side.row) > 0)
        return complain(side, side.row);
    };
    const complain = async ({ file, lineNumber }: Side, { line }: Row): Promise<void> => {
      await output.flush();
      await order.disorder(
        file,
        `${operands[file]}:${lineNumber}: is not sorted: ${line.source.text(line.start, line.end)}`,
      );
    };
    const readOn = async (side: Side): Promise<void> => accept(side, await output.readSpan(side.reader));
    const advance = (side: Side): Maybe<void> =>
      side.reader.isReady ? accept(side, side.reader.takeSpan()) : readOn(side);

    const readers = await openReaders(process, operands, lineEnd(options));
    const sides = readers.map((reader, file): Side => ({ file, reader, row: undefined, lineNumber: 0 }));
    for (const side of sides) await advance(side);
    const [left, right] = sides;
    const layout: Layout = {
      fields,
      picks,
      counts: options.formats.length > 0 ? sides.map(({ row, file }) => fields[file].split(row?.line)) : undefined,
      joiner: separator === undefined || options.separator === "" ? " " : separator,
      filler: options.empty ?? "",
      eol: lineEnd(options),
    };
    if (options.header && (left.row || right.row)) {
      printPair(output.buffer, layout, left.row, right.row);
      for (const side of sides) await advance(side);
    }
    /** The rows of each file that share a key. */
    const groups: Row[][] = [[], []];
    const counts = [0, 0];
    while (left.row || right.row) {
      const key = left.row;
      const difference = !key ? 1 : !right.row ? -1 : compare(key, right.row);
      if (key && difference === 0) {
        for (let file = 0; file < 2; file++) {
          const side = sides[file];
          counts[file] = 0;
          for (let size = 0; side.row && (size === 0 || compare(key, side.row) === 0); ) {
            size += side.row.line.end - side.row.line.start + 3 * LINE_OVERHEAD;
            process.system.memory.require(size);
            groups[file][counts[file]++] = side.row;
            const blocked = advance(side);
            if (blocked) await blocked;
          }
          if (groups[file].length > counts[file]) groups[file].length = counts[file];
        }
        for (let first = 0; first < counts[0] && options.only.length === 0; first++) {
          for (let second = 0; second < counts[1]; second++) {
            printPair(output.buffer, layout, groups[0][first], groups[1][second]);
            if (output.isFull) await output.flush();
          }
        }
        continue;
      }
      const bothGoOn = Boolean(left.row && right.row);
      const side = difference < 0 ? left : right;
      if (unpaired.has(side.file)) {
        printPair(output.buffer, layout, side === left ? left.row : undefined, side === left ? undefined : right.row);
        if (output.isFull) await output.flush();
      }
      const blocked = advance(side);
      if (blocked) await blocked;
      order.sawUnpaired ||= bothGoOn;
    }
    await output.flush();
    order.finish();
    return 0;
  },
});

/** `-j1 FIELD`, and `-o` with its fields as separate words. */
function rewriteTraditional(args: readonly Bytes[]): Bytes[] {
  const result: Bytes[] = [];
  for (const [i, arg] of args.entries()) {
    const toCome = args.length - 1 - i;
    if (/^-j[12]$/.test(arg) && toCome > 2 && /^\d+$/.test(args[i + 1])) result.push(`-${arg[2]}`);
    else if (result.at(-2) === "-o" && toCome >= 2 && /^(0|[12]\.\d+)$/.test(arg)) result.push("-o", arg);
    else result.push(arg);
  }
  return result;
}

function keyField({ given }: Arguments<typeof OPTIONS>, option: "field1" | "field2"): number {
  const [first = 0, ...others] = given
    .filter(({ key }) => key === option || key === "field")
    .map((each) => fieldNumber(each.value));
  const other = others.find((field) => field !== first);
  if (other !== undefined) throw new Failure(`incompatible join fields ${first + 1}, ${other + 1}`);
  return first;
}

function fieldNumber(text: Bytes): number {
  const number = parseCount(text);
  if (!number) throw new Failure(`invalid field number: ${quoteValue(text)}`);
  return number - 1;
}

function fileNumber(text: Bytes): number {
  if (text !== "1" && text !== "2") throw new Failure(`invalid field number: ${quoteValue(text)}`);
  return Number(text) - 1;
}

function separatorOf(text: Bytes | undefined): Bytes | undefined {
  if (text === undefined || text.length === 1) return text;
  if (text !== "" && text !== "\\0") throw new Failure(`multi-character tab ${quoteValue(text)}`);
  return text === "" ? "\n" : "\0";
}

function parsePick(spec: Bytes): Pick {
  if (spec === "0") return KEY;
  if (!/^[012]/.test(spec)) throw new Failure(`invalid file number in field spec: ${quoteValue(spec)}`);
  if (!/^[12]\./.test(spec)) throw new Failure(`invalid field specifier: ${quoteValue(spec)}`);
  return { file: fileNumber(spec[0]), field: fieldNumber(spec.slice(2)) };
}
