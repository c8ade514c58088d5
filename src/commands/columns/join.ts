import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseCount } from "../shared/counts.ts";
import { requireOperands } from "../shared/failures.ts";
import { upperCase } from "../shared/letter-case.ts";
import { LINE_OVERHEAD, type LineReader, openReaders } from "../shared/line-reader.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { type Arguments, flag, list, type OptionValues, quoteValue, value } from "../shared/options.ts";
import { ORDER_OPTIONS, OrderCheck } from "../shared/order-check.ts";
import { utility } from "../shared/utility.ts";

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
type Options = OptionValues<typeof OPTIONS>;

/** Joining a line is one step, which must stay short. */
const MOST_FIELDS = 65536;
/** Without these, splitting at each space gives the same fields, and is much faster. */
const IRREGULAR_BLANKS = /^ |[\t\n]| {2}/;

interface Row {
  readonly fields: readonly Bytes[];
  readonly key: Bytes;
  readonly size: number;
}

type Pair = readonly (Row | undefined)[];

/** One of the two files, and the row that it has reached. */
interface Side {
  row: Row | undefined;
  advance(): Maybe<void>;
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
    const layoutFor = layout(options, keyFields);
    requireOperands(operands, 2, 2);
    if (operands[0] === "-" && operands[1] === "-") throw new Failure("both files cannot be standard input");
    const order = new OrderCheck(process, args.last("check", "noCheck"));
    const side = (reader: LineReader, file: number): Side => {
      let lineNumber = 0;
      const take = (line: Bytes | undefined): Maybe<void> => {
        const previous = ++lineNumber === 2 && options.header ? undefined : self.row;
        self.row = line === undefined ? undefined : parseRow(line, separator, keyFields[file], options.ignoreCase);
        if (!previous || !self.row || previous.key <= self.row.key) return;
        return order.disorder(file, `${operands[file]}:${lineNumber}: is not sorted: ${line}`);
      };
      const self: Side = { row: undefined, advance: () => andThen(reader.next(), take) };
      return self;
    };
    const sides = (await openReaders(process, operands, lineEnd(options))).map(side);
    for (const each of sides) await each.advance();
    const [left, right] = sides;
    const fieldsOf = layoutFor([left.row, right.row]);
    const joiner = separator === undefined || options.separator === "" ? " " : separator;
    const print = (pair: Pair): Maybe<void> => {
      const fields = fieldsOf(pair);
      // An array joins a missing field as an empty one.
      const filled = options.empty === undefined ? fields : fields.map((field) => field || options.empty);
      return process.stdout.write(filled.join(joiner) + lineEnd(options));
    };

    if (options.header && (left.row || right.row)) {
      await print([left.row, right.row]);
      for (const each of sides) await each.advance();
    }
    while (left.row || right.row) {
      if (left.row && left.row.key === right.row?.key) {
        const [firsts, seconds] = [await takeGroup(process, left), await takeGroup(process, right)];
        if (options.only.length === 0) for (const a of firsts) for (const b of seconds) await print([a, b]);
        continue;
      }
      const bothGoOn = Boolean(left.row && right.row);
      const file = left.row && (!right.row || left.row.key < right.row.key) ? 0 : 1;
      if (unpaired.has(file)) await print(file === 0 ? [left.row, undefined] : [undefined, right.row]);
      await sides[file].advance();
      order.sawUnpaired ||= bothGoOn;
    }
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

function parseRow(line: Bytes, separator: Bytes | undefined, keyField: number, ignoreCase: boolean): Row {
  const spaced = separator === undefined && IRREGULAR_BLANKS.test(line);
  const text = spaced ? line.replace(/^[ \t\n]+/, "") : line;
  const fields = text === "" ? [] : text.split(spaced ? /[ \t\n]+/ : (separator ?? " "), MOST_FIELDS + 1);
  if (fields.length > MOST_FIELDS) throw new Failure(`a line has more than ${MOST_FIELDS} fields`);
  const key = fields[keyField] ?? "";
  return { fields, key: ignoreCase ? upperCase(key) : key, size: line.length + LINE_OVERHEAD * (2 + fields.length) };
}

/** The rows that share the current key. */
async function takeGroup(process: Process, side: Side): Promise<Row[]> {
  const group: Row[] = [];
  let size = 0;
  while (side.row && side.row.key === (group[0] ?? side.row).key) {
    size += side.row.size;
    process.system.memory.require(size);
    group.push(side.row);
    const blocked = side.advance();
    if (blocked) await blocked;
  }
  return group;
}

/** Gives the fields to print for a pair of rows, either of which may be missing. */
type Layout = (pair: Pair) => (Bytes | undefined)[];

/** With `-o auto`, the layout depends on the first rows. */
function layout(options: Options, keyFields: number[]): (firstRows: Pair) => Layout {
  const key = ([a, b]: Pair): Bytes | undefined => (a ? a.fields[keyFields[0]] : b?.fields[keyFields[1]]);
  const specs = options.formats.filter((format) => format !== "auto").flatMap((format) => format.split(/[, \t]/));
  const pickers = specs.map((spec) => (spec === "0" ? key : fieldPicker(spec)));
  if (pickers.length > 0) return () => (pair) => pickers.map((pick) => pick(pair));
  return (firstRows) => (pair) => {
    const fields = [key(pair)];
    for (let file = 0; file < 2; file++) {
      const count = (options.formats.length > 0 ? firstRows : pair)[file]?.fields.length ?? 0;
      for (let i = 0; i < count; i++) if (i !== keyFields[file]) fields.push(pair[file]?.fields[i]);
    }
    return fields;
  };
}

function fieldPicker(spec: Bytes): (pair: Pair) => Bytes | undefined {
  if (!/^[012]/.test(spec)) throw new Failure(`invalid file number in field spec: ${quoteValue(spec)}`);
  if (!/^[12]\./.test(spec)) throw new Failure(`invalid field specifier: ${quoteValue(spec)}`);
  const [file, field] = [fileNumber(spec[0]), fieldNumber(spec.slice(2))];
  return (pair) => pair[file]?.fields[field];
}
