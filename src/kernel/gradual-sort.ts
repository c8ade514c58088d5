import type { Maybe } from "../base/maybe.ts";
import type { Process } from "./process.ts";

/** A stable merge sort that lets the event loop run. Its comparison may block. */
export async function sortGradually<T>(
  process: Pick<Process, "tick">,
  items: T[],
  compare: (a: T, b: T) => Maybe<number>,
): Promise<T[]> {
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
        const turn = process.tick();
        if (turn) await turn;
      }
    }
    from = to;
  }
  return from;
}
