import type { Steps } from "../../base/steps.ts";
import { inStrides, STRIDE } from "../shared/strides.ts";

// The two heuristics that give GNU diff's hunks their shape. Lines are numbers here, equal where the lines are.

const KEPT = 0;
/** The other file has no such line, so it is surely changed. */
const UNMATCHED = 1;
/** The other file has many. Amid unmatched lines it would only match by chance. */
const COMMON = 2;

/** Roughly the square root of `size`, as a power of two. */
function scale(size: number): number {
  return 2 ** (size.toString(4).length - 1);
}

/** The first line from `start` on that has no mark. A long run is left to the native search. */
export function endOfRun(marks: Uint8Array, start: number): number {
  if (!marks[start]) return start;
  const end = marks.indexOf(KEPT, start);
  return end < 0 ? marks.length : end;
}

/** Gives a mark other than 0 for each line that the search can leave out as changed. */
export function* findHopelessLines(lines: Int32Array, others: Int32Array, kinds: number): Steps<Uint8Array> {
  const counts = new Int32Array(kinds);
  yield* inStrides(others.length, (from, to) => {
    for (let at = from; at < to; at++) counts[others[at]]++;
  });
  const many = 5 * scale(lines.length >> 6);
  const marks = new Uint8Array(lines.length);
  yield* inStrides(lines.length, (from, to) => {
    for (let at = from; at < to; at++) {
      marks[at] = counts[lines[at]] === 0 ? UNMATCHED : counts[lines[at]] > many ? COMMON : KEPT;
    }
  });
  for (let start = 0, turn = 0; start < marks.length; start++) {
    if (++turn % STRIDE === 0) yield STRIDE >> 6;
    if (marks[start] === COMMON) marks[start] = KEPT;
    if (marks[start] === KEPT) continue;
    const kept = marks.indexOf(KEPT, start);
    const end = marks.lastIndexOf(UNMATCHED, kept < 0 ? marks.length : kept) + 1;
    if (end - start > 2) keepUsefulLines(marks.subarray(start, end));
    start = end - 1;
  }
  return marks;
}

/** In a run that starts and ends unmatched, keeps the common lines that are frequent, adjacent or near an end. */
function keepUsefulLines(run: Uint8Array): void {
  if (!run.includes(COMMON)) return;
  let common = 0;
  for (let at = 0; at < run.length; at++) if (run[at] === COMMON) common++;
  const enough = common * 4 > run.length ? 1 : scale(run.length >> 2) + 1;
  for (let start = run.indexOf(COMMON); start >= 0; ) {
    const end = run.indexOf(UNMATCHED, start);
    if (end - start >= enough) run.fill(KEPT, start, end);
    start = run.indexOf(COMMON, end);
  }
  for (let side = 0; side < 2; side++) {
    for (let at = 0, streak = 0; at < run.length && streak < 3 && !(at >= 8 && run[at] === UNMATCHED); at++) {
      streak = run[at] === UNMATCHED ? streak + 1 : 0;
      if (run[at] === COMMON) run[at] = KEPT;
    }
    run.reverse();
  }
}

/**
 * A run of changed lines can slide where the line beside one end equals the line at the other. This merges the runs that
 * can meet, and leaves each as low as it goes, unless higher up it faces a change in the other file.
 */
export function* slideChanges(lines: Int32Array, changed: Uint8Array, otherChanged: Uint8Array): Steps {
  let start = 0;
  let end = 0;
  /** The line of the other file that pairs with the one at `end`. */
  let facing = 0;
  const passOtherChanges = (): boolean => {
    const from = facing;
    facing = endOfRun(otherChanged, facing);
    return facing > from;
  };
  const slideUp = (): void => {
    changed[--start] = 1;
    changed[--end] = 0;
    do facing--;
    while (otherChanged[facing]);
  };
  const passCommonLines = (limit: number): void => {
    for (; end < limit && !changed[end]; end++, facing++) passOtherChanges();
  };
  for (let pauseAt = STRIDE; ; ) {
    passCommonLines(Math.min(lines.length, pauseAt));
    if (end === lines.length) return;
    if (end >= pauseAt) {
      yield STRIDE >> 6;
      pauseAt = end + STRIDE;
      continue;
    }
    start = end;
    end = endOfRun(changed, end);
    passOtherChanges();
    let restingPlace = lines.length;
    for (let length = 0; length !== end - start; ) {
      length = end - start;
      while (start > 0 && lines[start - 1] === lines[end - 1]) {
        slideUp();
        while (changed[start - 1]) start--;
      }
      restingPlace = otherChanged[facing - 1] ? end : lines.length;
      while (end < lines.length && lines[start] === lines[end]) {
        changed[start++] = 0;
        changed[end] = 1;
        end = endOfRun(changed, end);
        facing++;
        if (passOtherChanges()) restingPlace = end;
      }
    }
    while (restingPlace < end) slideUp();
  }
}
