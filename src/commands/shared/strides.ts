import type { Steps } from "../../base/steps.ts";

/** So many small steps are taken between two chances to pause. */
export const STRIDE = 16 * 1024;

/** Runs `body` on one stretch of the numbers below `count` after another. */
export function* inStrides(count: number, body: (from: number, to: number) => void): Steps {
  for (let from = 0; from < count; from += STRIDE) {
    const to = Math.min(count, from + STRIDE);
    body(from, to);
    yield (to - from) >> 6;
  }
}
