import { type Maybe, repeat } from "../../../../kernel/maybe.ts";
import type { Process } from "../../../../kernel/process.ts";

/** How many small steps are taken between two ticks. */
export const SLICE = 2048;

/** Calls `step` for each index below `count`, and lets the event loop run if that takes long. */
export function countedLoop(process: Process, count: number, step: (index: number) => void): Maybe<void> {
  let index = 0;
  return repeat(() => {
    for (const end = Math.min(count, index + SLICE); index < end; index++) step(index);
    return index < count && (process.tick(SLICE)?.then(() => true) ?? true);
  });
}

/** A stable merge sort whose comparison may block. */
export async function sortGradually<T>(
  process: Process,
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
