import { heapUsage } from "#runtime/process";
import { Halt } from "./unwind.ts";

const NEARLY_FULL = 3 / 4;
/** A run is not blamed for a heap that has grown by less than this share while it computed. */
const NOTABLE_GROWTH = 1 / 16;

/**
 * The last defence of the host. The memory meter knows one session, and only what it is told. When the heap that
 * all sessions share with the app runs out, the whole process dies: so a run that is filling it is halted first.
 */
export class HeapWatch {
  #lowest = Infinity;

  check(): void {
    const heap = heapUsage();
    if (!heap) return;
    const { used, limit } = heap;
    this.#lowest = Math.min(this.#lowest, used);
    if (used > limit * NEARLY_FULL && used - this.#lowest > limit * NOTABLE_GROWTH) {
      throw new Halt("limit", `Node's heap of ${limit} bytes is nearly full (raise it with --max-old-space-size)`);
    }
  }
}
