import type { Steps } from "../../base/steps.ts";
import type { LineTable } from "../shared/line-table.ts";
import { inStrides, STRIDE } from "../shared/strides.ts";
import type { KeyMaker } from "./keys.ts";
import { Myers } from "./myers.ts";
import { Numbering } from "./numbering.ts";
import { endOfRun, findHopelessLines, slideChanges } from "./tidy.ts";

/** Lines from `start` up to `end`, counted from 0. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export type Pair<T> = readonly [old: T, next: T];

/** Old lines that give way to new ones. Either range may be empty. */
export interface Change {
  readonly ranges: Pair<Range>;
  /** -B or -I says that it does not count. */
  ignorable: boolean;
}

export interface Matching {
  /** Lines are the same if their keys are. Without it they must be identical. */
  readonly keys?: KeyMaker | undefined;
  readonly minimal: boolean;
  /** How many of the identical lines at either end still take part, so that a change can slide into them. */
  readonly horizon: number;
}

export function sizeOf({ start, end }: Range): number {
  return end - start;
}

export function* findChanges(files: Pair<LineTable>, { keys, minimal, horizon }: Matching): Steps<Change[]> {
  const [head, tail] = yield* identicalEnds(files, horizon);
  const numbering = new Numbering(files[0].length + files[1].length - 2 * (head + tail));
  const numbered: Int32Array[] = [];
  for (const lines of files) {
    const end = lines.length - tail;
    numbered.push(
      yield* keys
        ? numbering.add(yield* keys.keysOf(lines, head, end), 0, end - head)
        : numbering.add(lines, head, end),
    );
  }
  const changed: Uint8Array[] = [];
  const searched: Searched[] = [];
  for (const [side, numbers] of numbered.entries()) {
    changed.push(
      minimal ? new Uint8Array(numbers.length) : yield* findHopelessLines(numbers, numbered[1 - side], numbering.size),
    );
    searched.push(yield* unmarked(numbers, changed[side]));
  }
  yield* new Myers(searched[0].numbers, searched[1].numbers, numbering.size).compare(minimal, (side, line) => {
    changed[side][searched[side].places[line]] = 1;
  });
  for (const [side, numbers] of numbered.entries()) yield* slideChanges(numbers, changed[side], changed[1 - side]);
  return yield* collect(changed[0], changed[1], head);
}

/** The lines that take part in the search, and where each is among all the lines. */
interface Searched {
  readonly numbers: Int32Array;
  readonly places: Int32Array;
}

function* unmarked(all: Int32Array, marks: Uint8Array): Steps<Searched> {
  const numbers = new Int32Array(all.length);
  const places = new Int32Array(all.length);
  let count = 0;
  yield* inStrides(all.length, (from, to) => {
    for (let at = from; at < to; at++) {
      if (marks[at] !== 0) continue;
      numbers[count] = all[at];
      places[count++] = at;
    }
  });
  return { numbers: numbers.subarray(0, count), places };
}

function* identicalEnds([old, next]: Pair<LineTable>, horizon: number): Steps<[head: number, tail: number]> {
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  while (head < shorter && old.equals(head, next, head)) if (++head % 1024 === 0) yield 128;
  head = Math.max(0, head - horizon);
  let tail = 0;
  while (head + tail < shorter && old.equals(old.length - 1 - tail, next, next.length - 1 - tail)) {
    if (++tail % 1024 === 0) yield 128;
  }
  return [head, Math.max(0, tail - horizon)];
}

function* collect(removed: Uint8Array, added: Uint8Array, base: number): Steps<Change[]> {
  const changes: Change[] = [];
  for (let x = 0, y = 0, turn = 0; x < removed.length || y < added.length; x++, y++) {
    if (++turn % STRIDE === 0) yield STRIDE >> 6;
    if (!removed[x] && !added[y]) continue;
    const [left, top] = [x, y];
    x = endOfRun(removed, x);
    y = endOfRun(added, y);
    changes.push({
      ranges: [
        { start: base + left, end: base + x },
        { start: base + top, end: base + y },
      ],
      ignorable: false,
    });
  }
  return changes;
}
