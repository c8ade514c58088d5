import type { Maybe } from "../base/maybe.ts";

/** So many items are sorted in one short step. */
const FEW_ITEMS = 4096;

interface Paced {
  tick(work: number): Maybe<void>;
}

/** Sorts a short list at once, in place, and a long one gradually. `compare` must be cheap. */
export function sortPaced<T>(pacer: Paced, items: T[], compare: (a: T, b: T) => number): Maybe<T[]> {
  return items.length <= FEW_ITEMS ? items.sort(compare) : sortGradually(pacer, items, compare);
}

/** A stable merge sort that lets the event loop run. Its comparison may block. */
export async function sortGradually<T>(pacer: Paced, items: T[], compare: (a: T, b: T) => Maybe<number>): Promise<T[]> {
  let from = items;
  for (let width = 1; width < items.length; width *= 2) {
    const to: T[] = [];
    for (let start = 0; start < from.length; start += 2 * width) {
      const middle = Math.min(start + width, from.length);
      const end = Math.min(middle + width, from.length);
      for (let left = start, right = middle; left < middle || right < end; ) {
        let order = left === middle ? 1 : right === end ? -1 : compare(from[left], from[right]);
        if (typeof order !== "number") order = await order;
        to.push(from[order > 0 ? right++ : left++]);
        const turn = pacer.tick(1);
        if (turn) await turn;
      }
    }
    from = to;
  }
  return from;
}
