import type { Bytes } from "../../base/bytes.ts";
import { type Change, type Range, sizeOf } from "./changes.ts";
import { trimBlanks } from "./options.ts";
import { numbers, type Report } from "./report.ts";

const HEADING_WIDTH = 40;

/** Changes that lie close together, with their context. */
interface Hunk {
  readonly changes: readonly Change[];
  readonly ranges: readonly Range[];
  readonly heading: Bytes;
}

function* hunksOf({ changes, files, headings, settings: { context } }: Report): Iterable<Hunk> {
  let passed = 0;
  for (let first = 0, next = 1; first < changes.length; first = next++) {
    for (; next < changes.length; next++) {
      const gap = changes[next].ranges[0].start - changes[next - 1].ranges[0].end;
      if (gap >= (changes[next].ignorable ? context : 2 * context + 1)) break;
    }
    const own = changes.slice(first, next);
    if (own.every((change) => change.ignorable)) continue;
    const ranges = files.map((lines, side) => ({
      start: Math.max(0, changes[first].ranges[side].start - context),
      end: Math.min(lines.length, changes[next - 1].ranges[side].end + context),
    }));
    while (headings[passed] < ranges[0].start) passed++;
    const line = passed > 0 ? files[0].line(headings[passed - 1]).replace(/^[ \t-\r]+/, "") : undefined;
    yield { changes: own, ranges, heading: line === undefined ? "" : ` ${trimBlanks(line.slice(0, HEADING_WIDTH))}` };
  }
}

export function unifiedRange(range: Range): string {
  const size = sizeOf(range);
  return size === 1 ? String(range.end) : `${range.start + Math.sign(size)},${size}`;
}

export function* unified(report: Report): Iterable<Bytes> {
  for (const { changes, ranges, heading } of hunksOf(report)) {
    yield `${report.paint("ln", `@@ -${unifiedRange(ranges[0])} +${unifiedRange(ranges[1])} @@`)}${heading}\n`;
    let { start } = ranges[0];
    for (const change of changes) {
      const [old, next] = change.ranges;
      yield* report.lines(0, { start, end: old.start }, " ");
      yield* report.lines(0, old, "-", "de");
      yield* report.lines(1, next, "+", "ad");
      start = old.end;
    }
    yield* report.lines(0, { start, end: ranges[0].end }, " ");
  }
}

export function* context(report: Report): Iterable<Bytes> {
  for (const hunk of hunksOf(report)) {
    yield `***************${hunk.heading}\n${report.paint("ln", `*** ${numbers(hunk.ranges[0])} ****`)}\n`;
    yield* half(report, hunk, 0);
    yield `${report.paint("ln", `--- ${numbers(hunk.ranges[1])} ----`)}\n`;
    yield* half(report, hunk, 1);
  }
}

function* half(report: Report, { changes, ranges }: Hunk, side: number): Iterable<Bytes> {
  if (changes.every((change) => sizeOf(change.ranges[side]) === 0)) return;
  const color = side === 0 ? "de" : "ad";
  let { start } = ranges[side];
  for (const change of changes) {
    const own = change.ranges[side];
    yield* report.lines(side, { start, end: own.start }, " ", color);
    yield* report.lines(side, own, sizeOf(change.ranges[1 - side]) > 0 ? "!" : "-+"[side], color);
    start = own.end;
  }
  yield* report.lines(side, { start, end: ranges[side].end }, " ", color);
}
