import { type Maybe, repeat } from "../../../base/maybe.ts";
import type { Process } from "../../../kernel/process.ts";

/** How many small steps are taken between two ticks. */
export const SLICE = 2048;

/** Calls `step` for each index below `count`, and lets the event loop run if that takes long. */
export function countedLoop(process: Process, count: number, step: (index: number) => void): Maybe<void> {
  let index = 0;
  if (count <= SLICE) {
    for (; index < count; index++) step(index);
    return;
  }
  return repeat(() => {
    for (const end = Math.min(count, index + SLICE); index < end; index++) step(index);
    return index < count && (process.tick(SLICE)?.then(() => true) ?? true);
  });
}
