import type { Bytes } from "../../base/bytes.ts";
import { LargeMap } from "../../base/large-map.ts";
import type { Steps } from "../../base/steps.ts";
import { Myers } from "./myers.ts";
import { findHopelessLines, slideChanges } from "./tidy.ts";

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
  /** Lines are the same if this gives the same for them. */
  keyOf(line: Bytes): Bytes | Steps<Bytes>;
  readonly minimal: boolean;
  /** How many of the identical lines at either end still take part, so that a change can slide into them. */
  readonly horizon: number;
}

export function sizeOf({ start, end }: Range): number {
  return end - start;
}

export function* findChanges(files: Pair<readonly Bytes[]>, { keyOf, minimal, horizon }: Matching): Steps<Change[]> {
  const [head, tail] = yield* identicalEnds(files, horizon);
  const kinds = new LargeMap<Bytes, number>();
  const numbered = files.map(({ length }) => new Int32Array(length - head - tail));
  for (const [side, numbers] of numbered.entries()) {
    for (let at = 0; at < numbers.length; at++) {
      const making = keyOf(files[side][head + at]);
      const key = typeof making === "string" ? making : yield* making;
      numbers[at] = kinds.get(key) ?? kinds.size;
      if (numbers[at] === kinds.size) kinds.add(key, kinds.size);
      if (at % 64 === 0 || key.length > 1024) yield 16;
    }
  }
  const changed: Uint8Array[] = [];
  const searched: Int32Array[] = [];
  for (const [side, numbers] of numbered.entries()) {
    const marks = minimal ? new Uint8Array(numbers.length) : findHopelessLines(numbers, numbered[1 - side], kinds.size);
    yield numbers.length;
    changed.push(marks);
    searched.push(numbers.map((_, at) => at).filter((at) => marks[at] === 0));
    yield numbers.length;
  }
  const [old, next] = searched.map((lines, side) => lines.map((at) => numbered[side][at]));
  yield* new Myers(old, next).compare(minimal, (side, line) => {
    changed[side][searched[side][line]] = 1;
  });
  for (const [side, numbers] of numbered.entries()) {
    slideChanges(numbers, changed[side], changed[1 - side]);
    yield numbers.length;
  }
  return collect(changed[0], changed[1], head);
}

function* identicalEnds([old, next]: Pair<readonly Bytes[]>, horizon: number): Steps<[head: number, tail: number]> {
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  while (head < shorter && old[head] === next[head]) if (++head % 1024 === 0) yield 128;
  head = Math.max(0, head - horizon);
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) if (++tail % 1024 === 0) yield 128;
  return [head, Math.max(0, tail - horizon)];
}

function collect(removed: Uint8Array, added: Uint8Array, base: number): Change[] {
  const changes: Change[] = [];
  for (let x = 0, y = 0; x < removed.length || y < added.length; x++, y++) {
    if (!removed[x] && !added[y]) continue;
    const [left, top] = [x, y];
    while (removed[x]) x++;
    while (added[y]) y++;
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
