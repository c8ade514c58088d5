import type { Bytes } from "../../base/bytes.ts";
import { type Pair, type Range, sizeOf } from "../diff/changes.ts";
import { unifiedRange } from "../diff/context-formats.ts";
import { numbers } from "../diff/report.ts";

/** The lines that a hunk looks for, or those that it leaves. */
export interface Side {
  /** Each with its newline, unless the file ends without one. */
  readonly lines: Bytes[];
  /** False for a line of context, which both sides have. */
  readonly changed: boolean[];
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
  const leading = ({ changed }: Side): number => (changed.indexOf(true) + 1 || changed.length + 1) - 1;
  const trailing = ({ changed }: Side): number => changed.length - 1 - changed.lastIndexOf(true);
  return [Math.min(leading(old), leading(next)), Math.min(trailing(old), trailing(next))];
}

/** Each run of removed lines, with the run that is added in its place. One of the two may be empty. */
export function* changesOf({ sides: [old, next] }: Hunk): Generator<Pair<Range>> {
  for (let x = 0, y = 0; x < old.lines.length || y < next.lines.length; x++, y++) {
    const [left, top] = [x, y];
    while (old.changed[x]) x++;
    while (next.changed[y]) y++;
    if (x > left || y > top)
      yield [
        { start: left, end: x },
        { start: top, end: y },
      ];
  }
}

/** A hunk as it goes into a file of rejects, `shift` lines further down. */
export function* formatReject(hunk: Hunk, shift: number, notation: string | undefined): Generator<Bytes> {
  const [old, next] = hunk.sides.map(({ lines }, side) => ({
    start: hunk.starts[side] + shift,
    end: hunk.starts[side] + shift + lines.length,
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
  yield* marked(own, { start, end: own.lines.length }, mark);
}

function* marked({ lines }: Side, { start, end }: Range, mark: Bytes): Generator<Bytes> {
  for (let at = start; at < end; at++) yield mark + lines[at];
}
