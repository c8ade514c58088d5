import type { Steps } from "../../base/steps.ts";
import { RadixSorter } from "./radix.ts";
import { compareRows, type Table } from "./table.ts";

const STRIDE = 1024;

/** The lines, and how they are to be ordered. */
export interface Sortable {
  readonly lines: Table;
  readonly count: number;
  readonly keys: Table | undefined;
  /** Whether whole lines are compared where the keys are equal, or where there are none. */
  readonly byLine: boolean;
  /** Applies to whole lines: keys carry their own direction. */
  readonly reverse: boolean;
}

function compare({ lines, keys, byLine, reverse }: Sortable, a: number, b: number): number {
  const byKey = keys ? compareRows(keys, a, b) : 0;
  if (byKey !== 0 || !byLine) return byKey;
  return reverse ? compareRows(lines, b, a) : compareRows(lines, a, b);
}

/** The line numbers in sorted order. */
export function* sorted(sortable: Sortable): Steps<Uint32Array> {
  const { lines, count, keys, byLine, reverse } = sortable;
  const order = new Uint32Array(count);
  for (let row = 0; row < count; row++) {
    order[row] = row;
    if (row % (64 * STRIDE) === 0) yield STRIDE >> 4;
  }
  // Logs and the like often come in order, and other input shows within a few lines that it does not.
  if ((yield* firstDisorder(sortable, false)) === undefined) return order;
  const sorter = new RadixSorter(order);
  const ties = keys && byLine ? new Uint8Array(count + 1) : undefined;
  if (keys) yield* sorter.sort(keys, 0, count, ties);
  if (!byLine) return order;
  for (let start = 0, end = keys ? 1 : count; end <= count; end++) {
    if (end % STRIDE === 0) yield STRIDE >> 4;
    if (ties?.[end]) continue;
    if (end - start > 1) {
      yield* sorter.sort(lines, start, end);
      if (reverse) order.subarray(start, end).reverse();
    }
    start = end;
  }
  return order;
}

/** The line numbers in the order of a merge. `ends` says where the lines of each file end. */
export function* merged(sortable: Sortable, ends: readonly number[]): Steps<Uint32Array> {
  const heads = [0, ...ends];
  const order = new Uint32Array(sortable.count);
  for (let at = 0; at < order.length; at++) {
    let best = -1;
    for (let file = 0; file < ends.length; file++) {
      if (heads[file] < ends[file] && (best < 0 || compare(sortable, heads[file], heads[best]) < 0)) best = file;
    }
    order[at] = heads[best]++;
    if (at % 64 === 0) yield 4 * ends.length;
  }
  return order;
}

/** Keeps the first of each run of equal lines. */
export function* withoutRepeats(sortable: Sortable, order: Uint32Array): Steps<Uint32Array> {
  let kept = 0;
  for (let at = 0; at < order.length; at++) {
    if (kept === 0 || compare(sortable, order[kept - 1], order[at]) !== 0) order[kept++] = order[at];
    if (at % STRIDE === 0) yield STRIDE >> 4;
  }
  return order.subarray(0, kept);
}

/** The first line that is out of order, if any. With `strict`, a repeat is out of order too. */
export function* firstDisorder(sortable: Sortable, strict: boolean): Steps<number | undefined> {
  for (let row = 1; row < sortable.count; row++) {
    if (compare(sortable, row - 1, row) >= (strict ? 0 : 1)) return row;
    if (row % STRIDE === 0) yield STRIDE >> 4;
  }
  return undefined;
}
