import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { type Pair, type Range, sizeOf } from "../diff/changes.ts";
import { unifiedRange } from "../diff/context-formats.ts";
import { numbers } from "../diff/report.ts";
import { LineTable } from "../shared/line-table.ts";

/** The lines of one side of all the hunks of a patch. */
export class SideTable {
  /** Each with its newline, unless the file ends without one. */
  readonly lines = new LineTable();
  /** For each, 0 if it is context, which both sides have, and otherwise 1. */
  readonly changed = new ByteBuffer();
}

/** The lines that a hunk looks for, or those that it leaves: a stretch of a table. */
export class Side {
  readonly table: SideTable;
  readonly first: number;
  length = 0;

  constructor(table: SideTable) {
    this.table = table;
    this.first = table.lines.length;
  }

  /** Only the last side of its table can grow. */
  add(line: Bytes, isChanged: boolean): void {
    const { lines, changed } = this.table;
    lines.data.add(line);
    lines.endLine();
    changed.addByte(Number(isChanged));
    this.length++;
  }

  line(index: number): Bytes {
    return index < this.length ? this.table.lines.line(this.first + index) : "";
  }

  isChanged(index: number): boolean {
    return index < this.length && this.table.changed.bytes[this.first + index] === 1;
  }

  /** Where the run of changed lines, or of unchanged ones, that starts at `index` ends. */
  endOfRun(index: number, areChanged: boolean): number {
    return this.table.changed.find(this.first + index, this.first + this.length, Number(!areChanged)) - this.first;
  }
}

export interface Hunk {
  /** How many lines come before it, in the old file and in the new. */
  readonly starts: Pair<number>;
  readonly sides: Pair<Side>;
  /** What follows the numbers in its header. */
  readonly heading: Bytes;
}

export function reversed({ starts, sides, heading }: Hunk): Hunk {
  return { starts: [starts[1], starts[0]], sides: [sides[1], sides[0]], heading };
}

/** How many unchanged lines a hunk has before its first change, and after its last. */
export function contextOf({ sides: [old, next] }: Hunk): [before: number, after: number] {
  let after = 0;
  const shorter = Math.min(old.length, next.length);
  while (after < shorter && !old.isChanged(old.length - 1 - after) && !next.isChanged(next.length - 1 - after)) after++;
  return [Math.min(old.endOfRun(0, false), next.endOfRun(0, false)), after];
}

/** Each run of removed lines, with the run that is added in its place. One of the two may be empty. */
export function* changesOf({ sides: [old, next] }: Hunk): Generator<Pair<Range>> {
  for (let x = 0, y = 0; x < old.length || y < next.length; x++, y++) {
    if (!old.isChanged(x) && !next.isChanged(y)) continue;
    const removed = { start: x, end: old.endOfRun(x, true) };
    const added = { start: y, end: next.endOfRun(y, true) };
    yield [removed, added];
    x = removed.end;
    y = added.end;
  }
}

/** A hunk as it goes into a file of rejects, `shift` lines further down. */
export function* formatReject(hunk: Hunk, shift: number, notation: string | undefined): Generator<Bytes> {
  const [old, next] = hunk.sides.map(({ length }, side) => ({
    start: hunk.starts[side] + shift,
    end: hunk.starts[side] + shift + length,
  }));
  if (notation === "unified") {
    yield `@@ -${unifiedRange(old)} +${unifiedRange(next)} @@${hunk.heading}\n`;
    yield* withContext(hunk, 0, " ", function* ([removed, added]) {
      yield* marked(hunk.sides[0], removed, "-");
      yield* marked(hunk.sides[1], added, "+");
    });
    return;
  }
  const half = (side: number): Iterable<Bytes> =>
    withContext(hunk, side, "  ", (change) => {
      const replaces = notation !== "normal" && sizeOf(change[1 - side]) > 0;
      return marked(hunk.sides[side], change[side], `${replaces ? "!" : "-+"[side]} `);
    });
  const [from, to] = [old, next].map((range) => (range.start === range.end ? "0" : numbers(range)));
  const [stars, dashes] = notation === "normal" ? ["", " -----"] : [" ****", " ----"];
  yield `***************${hunk.heading}\n*** ${from}${stars}\n`;
  yield* half(0);
  yield `--- ${to}${dashes}\n`;
  yield* half(1);
}

/** What `show` makes of each change, between the lines of context. */
function* withContext(
  hunk: Hunk,
  side: number,
  mark: Bytes,
  show: (change: Pair<Range>) => Iterable<Bytes>,
): Generator<Bytes> {
  const own = hunk.sides[side];
  let start = 0;
  for (const change of changesOf(hunk)) {
    yield* marked(own, { start, end: change[side].start }, mark);
    yield* show(change);
    start = change[side].end;
  }
  yield* marked(own, { start, end: own.length }, mark);
}

function* marked(side: Side, { start, end }: Range, mark: Bytes): Generator<Bytes> {
  for (let at = start; at < end; at++) yield mark + side.line(at);
}
