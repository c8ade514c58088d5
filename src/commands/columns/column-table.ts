import { ByteBuffer, spanOf } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseCount } from "../shared/counts.ts";
import type { LineTable } from "../shared/line-table.ts";
import { flag, type OptionValues, value } from "../shared/options.ts";
import { Cells, cellWidth, textWidth } from "./column-cells.ts";

export const PIECE_SIZE = CHUNK_SIZE / 2;

export const TABLE_OPTIONS = {
  separators: value("-s, --separator=CHARS", "each of CHARS ends a field; by default runs of blanks do"),
  gap: value("-o, --output-separator=STRING", "put STRING between the columns, not two spaces"),
  names: value("-N, --table-columns=NAMES", "head the columns with these names"),
  noHeadings: flag("-d, --table-noheadings", "do not print the names"),
  repeatHeadings: flag("-e, --table-header-repeat", "ignored: there are no pages"),
  limit: value("-l, --table-columns-limit=N", "column N takes the rest of the line"),
  order: value("-O, --table-order=COLUMNS", "print these columns first"),
  hidden: value("-H, --table-hide=COLUMNS", "leave these columns out; - stands for those with no name"),
  right: value("-R, --table-right=COLUMNS", "align these columns to the right"),
  json: flag("-J, --json", "print JSON; needs -N"),
  title: value("-n, --table-name=NAME", "the name of the table in JSON"),
};
type Options = OptionValues<typeof TABLE_OPTIONS>;

/** A column that is printed. */
interface Column {
  readonly index: number;
  readonly name: Bytes;
  readonly width: number;
  readonly alignsRight: boolean;
  readonly isLast: boolean;
}

/** Measures the cells, and gives the table in pieces. The lines are split again for those, so no cell is kept. */
export function* tableText(lines: LineTable, options: Options): Steps<Iterable<Bytes>> {
  if (lines.length === 0) return [];
  const cells = new Cells(lines, options.separators, mostColumns(options.limit));
  const names = options.names?.split(",").filter(Boolean) ?? [];
  const widths = names.map(textWidth);
  /** For each column past the names, the first line that has it. */
  const firstLines: number[] = [];
  for (let line = 0; line < lines.length; ) {
    for (const limit = lines.starts[line] + PIECE_SIZE; line < lines.length && lines.starts[line] < limit; line++) {
      cells.split(line);
      while (widths.length < cells.count) firstLines[widths.push(0) - 1] = line + 1;
      widen(widths, lines.data, cells);
    }
    yield PIECE_SIZE >> 6;
  }
  const pick = (list: Bytes | undefined): number[] => pickColumns(list ?? "", names, widths.length);
  const hidden = new Set(pick(options.hidden));
  const shown = [...new Set([...pick(options.order), ...widths.keys()])].filter((i) => !hidden.has(i));
  if (options.json) {
    const unnamed = shown.find((i) => i >= names.length);
    if (unnamed === undefined) return jsonText(lines, cells, shown, names, options.title ?? "table");
    throw new Failure(`line ${firstLines[unnamed]}: for JSON the name of the column ${unnamed + 1} is required`);
  }
  const right = new Set(pick(options.right));
  const columns = shown.map((index, at) => ({
    index,
    name: names[index] ?? "",
    width: widths[index],
    alignsRight: right.has(index),
    isLast: at === shown.length - 1,
  }));
  return alignedText(lines, cells, columns, names.length > 0 && !options.noHeadings, options.gap ?? "  ");
}

function widen(widths: number[], data: ByteBuffer, { count, starts, ends }: Cells): void {
  for (let i = 0; i < count; i++) {
    // No cell is wider than it has bytes.
    if (ends[i] - starts[i] > widths[i]) widths[i] = Math.max(widths[i], cellWidth(data, starts[i], ends[i]));
  }
}

function mostColumns(limit: Bytes | undefined): number {
  const most = limit === undefined ? -1 : parseCount(limit);
  if (most === undefined) throw new Failure(`invalid columns limit argument: '${limit}'`);
  if (most === 0) throw new Failure("columns limit must be greater than zero");
  return most;
}

function pickColumns(list: Bytes, names: readonly Bytes[], count: number): number[] {
  const all = Array.from({ length: count }, (_, i) => i);
  return list
    .split(",")
    .filter(Boolean)
    .flatMap((item) => {
      if (item === "0") return all;
      if (item === "-") return all.slice(names.length);
      if (/^\d+$/.test(item)) return all.slice(Number(item) - 1, Number(item));
      if (!names.includes(item)) throw new Failure(`undefined column name '${item}'`);
      return names.indexOf(item);
    });
}

function* alignedText(
  lines: LineTable,
  cells: Cells,
  columns: readonly Column[],
  headed: boolean,
  gap: Bytes,
): Generator<Bytes> {
  const out = new ByteBuffer();
  for (const column of headed ? columns : []) {
    addCell(out, column, spanOf(column.name).source, 0, column.name.length, textWidth(column.name), gap);
  }
  if (headed) out.addByte(0x0a);
  for (let line = 0; line < lines.length; line++) {
    cells.split(line);
    for (let at = addCells(out, columns, 0, lines.data, cells, gap); out.length >= PIECE_SIZE; ) {
      yield out.take();
      at = addCells(out, columns, at, lines.data, cells, gap);
    }
    out.addByte(0x0a);
    if (line % 1024 === 1023) yield out.take();
  }
  yield out.take();
}

/** Adds the cells of a line until the piece is full, and gives the place of the next. */
function addCells(
  out: ByteBuffer,
  columns: readonly Column[],
  first: number,
  data: ByteBuffer,
  cells: Cells,
  gap: Bytes,
): number {
  let at = first;
  for (; at < columns.length && out.length < PIECE_SIZE; at++) {
    const { index } = columns[at];
    const start = index < cells.count ? cells.starts[index] : 0;
    const end = index < cells.count ? cells.ends[index] : 0;
    addCell(out, columns[at], data, start, end, cellWidth(data, start, end), gap);
  }
  return at;
}

function addCell(
  out: ByteBuffer,
  column: Column,
  data: ByteBuffer,
  start: number,
  end: number,
  width: number,
  gap: Bytes,
): void {
  const padsFirst = column.alignsRight && end > start;
  if (padsFirst) out.addRepeated(0x20, column.width - width);
  out.addRange(data, start, end);
  if (column.isLast) return;
  if (!padsFirst) out.addRepeated(0x20, column.width - width);
  out.add(gap);
}

function* jsonText(lines: LineTable, cells: Cells, shown: number[], names: Bytes[], title: Bytes): Generator<Bytes> {
  const key = (name: Bytes): Bytes => JSON.stringify(name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  const keys = names.map(key);
  yield `{\n   ${key(title)}: [\n      {\n`;
  for (let line = 0; line < lines.length; line++) {
    cells.split(line);
    yield shown.map((i) => `         ${keys[i]}: ${JSON.stringify(cells.text(i) || null)}`).join(",\n");
    yield line + 1 < lines.length ? "\n      },{\n" : "\n      }\n";
  }
  yield "   ]\n}\n";
}
