import type { Steps } from "../../base/steps.ts";
import type { LineTable } from "../shared/line-table.ts";
import { inStrides } from "../shared/strides.ts";
import { FEW_ROWS, RadixSorter } from "./radix.ts";
import { compareRows } from "./table.ts";

const STRIDE = 1024;

/** The lines, and how they are to be ordered. */
export interface Sortable {
  readonly lines: LineTable;
  readonly keys: LineTable | undefined;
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

/** The line numbers in sorted order. With `unique`, of lines that are equal only the first is kept. */
export function* sorted(sortable: Sortable, unique: boolean): Steps<Uint32Array> {
  const { lines, keys, byLine, reverse } = sortable;
  const order = new Uint32Array(lines.length);
  yield* inStrides(order.length, (from, to) => {
    for (let row = from; row < to; row++) order[row] = row;
  });
  // Logs and the like often come in order, and other input shows within a few lines that it does not.
  if ((yield* firstDisorder(sortable, false)) === undefined)
    return unique ? yield* withoutRepeats(sortable, order) : order;
  const sorter = new RadixSorter(order);
  const ties = unique || (keys && byLine) ? new Uint8Array(order.length + 1) : undefined;
  yield* sorter.sort(keys ?? lines, 0, order.length, ties);
  if (ties && !unique) yield* breakTies(sortable, sorter, order, ties);
  let kept = unique ? 0 : order.length;
  yield* inStrides(order.length - kept, (from, to) => {
    for (let at = from; at < to; at++) if (!ties?.[at]) order[kept++] = order[at];
  });
  return reverse && !keys ? order.subarray(0, kept).reverse() : order.subarray(0, kept);
}

/** Sorts each run of lines whose keys are equal. */
function* breakTies({ lines, reverse }: Sortable, sorter: RadixSorter, order: Uint32Array, ties: Uint8Array): Steps {
  let work = 0;
  for (let start = 0, end = 1; start < order.length; start = end++) {
    let isOrdered = true;
    for (; ties[end]; end++) {
      isOrdered &&= compareRows(lines, order[end - 1], order[end]) <= 0;
      if (end % STRIDE === 0) yield STRIDE >> 4;
    }
    if (!isOrdered && end - start <= FEW_ROWS) work += sorter.sortFew(lines, start, end, 0);
    else if (!isOrdered) yield* sorter.sort(lines, start, end);
    if (reverse && end - start > 1) order.subarray(start, end).reverse();
    if (++work < STRIDE) continue;
    yield work >> 4;
    work = 0;
  }
}

/** The line numbers in the order of a merge. `ends` says where the lines of each file end. */
export function* merged(sortable: Sortable, ends: readonly number[]): Steps<Uint32Array> {
  const heads = [0, ...ends];
  const order = new Uint32Array(sortable.lines.length);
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
  for (let row = 1; row < sortable.lines.length; row++) {
    if (compare(sortable, row - 1, row) >= (strict ? 0 : 1)) return row;
    if (row % STRIDE === 0) yield STRIDE >> 4;
  }
  return undefined;
}
