import { type Bytes, splitChars } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { escapeRegex } from "../../pattern/regex.ts";
import { parseCount } from "../shared/counts.ts";
import { LINE_OVERHEAD } from "../shared/line-reader.ts";
import { flag, type OptionValues, value } from "../shared/options.ts";
import { displayWidth } from "../shared/width.ts";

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

/** Colour codes take no room. */
export function cellWidth(text: Bytes): number {
  return displayWidth(text.includes("\x1b") ? text.replace(/\x1b\[[\d;]*m/g, "") : text);
}

export function* tableLines(process: Process, lines: readonly Bytes[], options: Options): Steps<Iterable<Bytes>> {
  if (lines.length === 0) return [];
  const split = splitter(options);
  const names = options.names?.split(",").filter(Boolean) ?? [];
  const rows: Bytes[][] = [];
  const headed = names.length > 0 && !options.noHeadings;
  const widths = names.map(cellWidth);
  for (const line of lines) {
    const cells = split(line);
    process.hold(cells.length * LINE_OVERHEAD);
    for (const [i, cell] of cells.entries()) widths[i] = Math.max(widths[i] ?? 0, cellWidth(cell));
    rows.push(cells);
    yield cells.length + (line.length >> 5);
  }
  const pick = (list: Bytes | undefined): number[] => pickColumns(list ?? "", names, widths.length);
  const hidden = new Set(pick(options.hidden));
  const shown = [...new Set([...pick(options.order), ...widths.keys()])].filter((i) => !hidden.has(i));
  if (options.json) return jsonLines(rows, shown, names, options.title ?? "table");
  if (headed) rows.unshift(names);
  return alignedLines(rows, shown, widths, new Set(pick(options.right)), options.gap ?? "  ");
}

function splitter({ separators, limit }: Options): (line: Bytes) => Bytes[] {
  const most = limit === undefined ? Infinity : parseCount(limit);
  if (most === undefined) throw new Failure(`invalid columns limit argument: '${limit}'`);
  if (most === 0) throw new Failure("columns limit must be greater than zero");
  const between =
    separators === undefined ? /[ \t]+/g : new RegExp(splitChars(separators).map(escapeRegex).join("|") || "(?!)", "g");
  return (line) => {
    const cells: Bytes[] = [];
    let start = 0;
    for (const { 0: gap, index } of line.matchAll(between)) {
      const leading = separators === undefined && index === 0;
      if (!leading && cells.length + 1 === most) break;
      if (!leading) cells.push(line.slice(start, index));
      start = index + gap.length;
    }
    if (start < line.length || (separators !== undefined && line !== "")) cells.push(line.slice(start));
    return cells;
  };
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

function* alignedLines(
  rows: Bytes[][],
  shown: number[],
  widths: number[],
  right: Set<number>,
  gap: Bytes,
): Generator<Bytes> {
  const last = shown.at(-1);
  for (const cells of rows) {
    const padded = shown.map((i) => {
      const cell = cells[i] ?? "";
      const padding = " ".repeat(widths[i] - cellWidth(cell));
      if (right.has(i) && cell !== "") return padding + cell;
      return i === last ? cell : cell + padding;
    });
    yield padded.join(gap);
  }
}

function* jsonLines(rows: Bytes[][], shown: number[], names: Bytes[], title: Bytes): Generator<Bytes> {
  const unnamed = shown.find((i) => i >= names.length);
  if (unnamed !== undefined) {
    const line = rows.findIndex((cells) => cells.length > unnamed) + 1;
    throw new Failure(`line ${line}: for JSON the name of the column ${unnamed + 1} is required`);
  }
  const key = (name: Bytes): Bytes => JSON.stringify(name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  yield `{\n   ${key(title)}: [\n      {`;
  for (const [row, cells] of rows.entries()) {
    yield shown.map((i) => `         ${key(names[i])}: ${JSON.stringify(cells[i] || null)}`).join(",\n");
    yield row + 1 < rows.length ? "      },{" : "      }";
  }
  yield "   ]\n}";
}
