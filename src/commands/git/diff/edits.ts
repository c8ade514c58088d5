// Compares lines as git's xdiff does. The search is GNU diff's; what comes before and after it differs.

import type { Bytes } from "../../../base/bytes.ts";
import { complete, type Steps } from "../../../base/steps.ts";
import type { Process } from "../../../kernel/process.ts";
import { Myers } from "../../diff/myers.ts";
import { bestEnd } from "./indent-heuristic.ts";

/** The old lines from `oldStart` up to `oldEnd` give way to the new ones from `start` up to `end`. */
export interface Edit {
  readonly oldStart: number;
  readonly oldEnd: number;
  readonly start: number;
  readonly end: number;
}

export interface Comparison {
  /** Lines are the same if this gives the same for them. */
  readonly keyOf?: ((line: Bytes) => Bytes) | undefined;
  /** Where an edit could slide, choose its place by the indentation around it. */
  readonly byIndent?: boolean;
}

const BYTES_PER_LINE = 120;
const SCAN_WINDOW = 100;

export async function findEdits(
  process: Process,
  old: readonly Bytes[],
  next: readonly Bytes[],
  how: Comparison = {},
): Promise<Edit[]> {
  if (old.length === 0 || next.length === 0) {
    return old.length + next.length === 0 ? [] : [{ oldStart: 0, oldEnd: old.length, start: 0, end: next.length }];
  }
  const size = (old.length + next.length) * BYTES_PER_LINE;
  process.hold(size);
  const edits = await complete(process, compare([old, next], how));
  process.hold(-size);
  return edits;
}

function* compare(files: (readonly Bytes[])[], { keyOf, byIndent }: Comparison): Steps<Edit[]> {
  const kinds = new Map<Bytes, number>();
  const numbered = files.map(({ length }) => new Int32Array(length));
  for (const [side, lines] of files.entries()) {
    for (let at = 0; at < lines.length; at++) {
      const key = keyOf?.(lines[at]) ?? lines[at];
      if (!kinds.has(key)) kinds.set(key, kinds.size);
      numbered[side][at] = kinds.get(key) ?? 0;
      if (at % 64 === 0) yield 16;
    }
  }
  const [old, next] = numbered;
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old[old.length - 1 - tail] === next[next.length - 1 - tail]) tail++;
  const changed = numbered.map(({ length }) => new Uint8Array(length));
  const searched: number[][] = [];
  for (const [side, lines] of numbered.entries()) {
    changed[side].fill(1, head, lines.length - tail);
    searched.push(yield* worthSearching(lines, numbered[1 - side], kinds.size, head, lines.length - tail));
    for (const at of searched[side]) changed[side][at] = 0;
  }
  const [left, right] = searched.map((lines, side) => new Int32Array(lines).map((at) => numbered[side][at]));
  yield left.length;
  yield* new Myers(left, right, kinds.size + 1).compare(false, (side, line) => {
    changed[side][searched[side][line]] = 1;
  });
  for (const side of [0, 1])
    yield* slide(numbered[side], changed[side], changed[1 - side], byIndent ? files[side] : undefined);
  const edits: Edit[] = [];
  for (let x = 0, y = 0; x < old.length || y < next.length; x++, y++) {
    const [oldStart, start] = [x, y];
    while (changed[0][x]) x++;
    while (changed[1][y]) y++;
    if (x > oldStart || y > start) edits.push({ oldStart, oldEnd: x, start, end: y });
  }
  return edits;
}

/** Leaves out the lines that the other file lacks, and common lines that stand amid many of those. */
function* worthSearching(
  lines: Int32Array,
  others: Int32Array,
  kinds: number,
  start: number,
  end: number,
): Steps<number[]> {
  const counts = new Int32Array(kinds);
  for (const line of others) counts[line]++;
  const many = Math.min(1024, 2 ** lines.length.toString(4).length);
  const around = (from: number, step: number): [unmatched: number, common: number] => {
    let [unmatched, common] = [0, 1];
    for (let at = from + step; at >= start && at < end && Math.abs(at - from) <= SCAN_WINDOW; at += step) {
      if (counts[lines[at]] === 0) unmatched++;
      else if (counts[lines[at]] >= many) common++;
      else break;
    }
    return [unmatched, common];
  };
  const kept: number[] = [];
  for (let at = start; at < end; at++) {
    if (at % 64 === 0) yield 16;
    if (counts[lines[at]] >= many) {
      const [before, after] = [around(at, -1), around(at, 1)];
      if (before[0] && after[0] && (before[1] + after[1]) * 3 < before[0] + after[0]) continue;
    }
    if (counts[lines[at]] > 0) kept.push(at);
  }
  return kept;
}

/** A run of changed lines, which may be empty. The runs of two files pair off. */
class Run {
  start = 0;
  end = 0;
  readonly #changed: Uint8Array;

  constructor(changed: Uint8Array) {
    this.#changed = changed;
    this.#grow();
  }

  #grow(): void {
    while (this.#changed[this.end]) this.end++;
    while (this.#changed[this.start - 1]) this.start--;
  }

  get isEmpty(): boolean {
    return this.start === this.end;
  }

  /** Goes to the next run or the one before. */
  step(direction: 1 | -1): void {
    this.end = direction > 0 ? this.end + 1 : this.start - 1;
    this.start = this.end;
    this.#grow();
  }

  /** Moves by a line if that leaves the text the same, and joins any run that it meets. */
  shift(lines: Int32Array, direction: 1 | -1): boolean {
    const [gained, lost] = direction > 0 ? [this.end, this.start] : [this.start - 1, this.end - 1];
    if (lines[gained] !== lines[lost]) return false;
    this.#changed[gained] = 1;
    this.#changed[lost] = 0;
    this.start += direction;
    this.end += direction;
    this.#grow();
    return true;
  }
}

/** Joins the runs that can meet, and leaves each facing a change in the other file, or else where it reads best. */
function* slide(
  lines: Int32Array,
  changed: Uint8Array,
  otherChanged: Uint8Array,
  text: readonly Bytes[] | undefined,
): Steps {
  const [run, other] = [new Run(changed), new Run(otherChanged)];
  const shift = (direction: 1 | -1): boolean => {
    const moved = run.shift(lines, direction);
    if (moved) other.step(direction);
    return moved;
  };
  for (; run.end <= lines.length; run.step(1), other.step(1)) {
    if (run.isEmpty) continue;
    let [size, earliest, facing] = [0, 0, -1];
    while (size !== run.end - run.start) {
      size = run.end - run.start;
      while (shift(-1));
      earliest = run.end;
      facing = -1;
      do if (!other.isEmpty) facing = run.end;
      while (shift(1));
      yield 1 + ((run.end - earliest) >> 4);
    }
    const end = facing >= 0 ? facing : text && earliest < run.end ? bestEnd(text, earliest, run.end, size) : run.end;
    while (run.end > end && shift(-1));
  }
}
