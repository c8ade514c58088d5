import { HeapWatch } from "./heap-watch.ts";
import type { Limits } from "./limits.ts";
import { limitReached } from "./unwind.ts";

const TURN_MS = 5;
const FIRST_SLICE_MS = 1;
const SHORTEST_SLICE_MS = 0.02;
/** Work done between two looks at the clock. A unit is about one simple command, or 256 bytes scanned. */
const WORK_PER_CHECK = 32;
/** Most runs end within these, and so never pay for watching the heap. */
const UNWATCHED_SLICES = 8;

/** The counters and the time slice that all the processes of one run share. */
export class Budget {
  readonly limits: Readonly<Limits>;
  #commands = 0;
  #iterations = 0;
  #credit = WORK_PER_CHECK;
  #sliceMs = FIRST_SLICE_MS;
  #sliceEnd = performance.now() + FIRST_SLICE_MS;
  #slices = 0;
  #heap: HeapWatch | undefined;
  readonly #waiting: (() => void)[] = [];

  constructor(limits: Readonly<Limits>) {
    this.limits = limits;
  }

  countCommand(): void {
    if (++this.#commands > this.limits.maxCommandCount) this.exceed("maxCommandCount");
  }

  countIteration(): void {
    if (++this.#iterations > this.limits.maxLoopIterations) this.exceed("maxLoopIterations");
  }

  checkDepth(depth: number): void {
    if (depth > this.limits.maxDepth) this.exceed("maxDepth");
  }

  exceed(name: keyof Limits): never {
    throw limitReached(name, this.limits[name]);
  }

  /** Notes some work, and says whether the event loop is due its turn. */
  spend(work: number): boolean {
    this.#credit -= work;
    if (this.#credit > 0) return false;
    if (performance.now() >= this.#sliceEnd) return true;
    this.#credit = WORK_PER_CHECK;
    return false;
  }

  /** Lets timers and I/O run, which `await` alone never does. Busy processes get a slice each in turn. */
  yield(): Promise<void> {
    if (++this.#slices === UNWATCHED_SLICES) this.#heap = new HeapWatch();
    this.#heap?.check();
    return new Promise((resume) => {
      if (this.#waiting.push(resume) === 1) this.#scheduleSlice();
    });
  }

  #scheduleSlice(): void {
    const yieldedAt = performance.now();
    setImmediate(() => {
      // A long wait means that other runs are busy too. Each shrinks its slice, until one turn of all fits TURN_MS.
      const now = performance.now();
      const share = this.#sliceMs / (this.#sliceMs + now - yieldedAt);
      this.#sliceMs = Math.max(SHORTEST_SLICE_MS, TURN_MS * share);
      this.#sliceEnd = now + this.#sliceMs;
      this.#credit = WORK_PER_CHECK;
      this.#waiting.shift()?.();
      if (this.#waiting.length > 0) this.#scheduleSlice();
    });
  }
}
