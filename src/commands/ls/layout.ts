import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import type { Settings } from "./settings.ts";

/** Some text, and the columns that it takes. */
export interface Cell {
  readonly text: Bytes;
  readonly width: number;
}

const GAP = 2;
const NARROWEST_COLUMN = 1 + GAP;

/** Sets cells out in lines, as the format asks. */
export function* layOut(cells: readonly Cell[], settings: Settings): Steps<Bytes[]> {
  const { format, width } = settings;
  if (format === "long" || format === "single" || cells.length === 0) return cells.map(({ text }) => text);
  if (format === "commas") return fill(cells, ",", width);
  return width === Infinity ? fill(cells, " ", width) : yield* grid(cells, settings);
}

function fill(cells: readonly Cell[], separator: Bytes, limit: number): Bytes[] {
  const lines = [cells[0].text];
  let column = cells[0].width;
  for (const { text, width } of cells.slice(1)) {
    const fits = column + GAP + width < limit;
    lines[lines.length - 1] += fits ? `${separator} ${text}` : separator;
    if (!fits) lines.push(text);
    column = fits ? column + GAP + width : width;
  }
  return lines;
}

function* grid(cells: readonly Cell[], { format, width, tabSize }: Settings): Steps<Bytes[]> {
  const place = (index: number, count: number): [row: number, column: number] => {
    const rows = Math.ceil(cells.length / count);
    return format === "across" ? [Math.floor(index / count), index % count] : [index % rows, Math.floor(index / rows)];
  };
  const measure = (count: number): number[] | undefined => {
    const widths: number[] = Array(count).fill(NARROWEST_COLUMN);
    let total = count * NARROWEST_COLUMN;
    for (const [index, cell] of cells.entries()) {
      const [, column] = place(index, count);
      const growth = cell.width + (column === count - 1 ? 0 : GAP) - widths[column];
      if (growth <= 0) continue;
      widths[column] += growth;
      total += growth;
      if (total >= width) return undefined;
    }
    return widths;
  };
  let widths: number[] | undefined;
  for (let count = Math.min(cells.length, Math.ceil(width / NARROWEST_COLUMN)); count > 1 && !widths; count--) {
    widths = measure(count);
    yield cells.length;
  }
  if (!widths) return cells.map(({ text }) => text);

  const starts = [0];
  for (const columnWidth of widths) starts.push(starts[starts.length - 1] + columnWidth);
  const lines: { text: Bytes; end: number }[] = [];
  for (const [index, cell] of cells.entries()) {
    const [row, column] = place(index, widths.length);
    const { text, end } = lines[row] ?? { text: "", end: 0 };
    lines[row] = { text: text + indent(end, starts[column], tabSize) + cell.text, end: starts[column] + cell.width };
    yield 1;
  }
  return lines.map(({ text }) => text);
}

function indent(from: number, to: number, tabSize: number): Bytes {
  let blanks = "";
  for (let at = from; at < to; ) {
    const tabs = tabSize > 0 && Math.floor(to / tabSize) > Math.floor((at + 1) / tabSize);
    blanks += tabs ? "\t" : " ";
    at += tabs ? tabSize - (at % tabSize) : 1;
  }
  return blanks;
}
