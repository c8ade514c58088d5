import type { Maybe } from "./maybe.ts";

const TURN_MS = 5;
const FIRST_SLICE_MS = 1;
const SHORTEST_SLICE_MS = 0.02;
/** Work done between two looks at the clock. A unit is about one simple command, or 256 bytes scanned. */
const WORK_PER_CHECK = 32;

/** Cuts long work into slices, between which the event loop has its turn. */
export class Pacer {
  #credit = WORK_PER_CHECK;
  #sliceMs = FIRST_SLICE_MS;
  #sliceEnd = performance.now() + FIRST_SLICE_MS;
  readonly #waiting: (() => void)[] = [];

  /** For work that nothing stops. A process has its own `tick`. */
  tick(work: number): Maybe<void> {
    if (this.spend(work)) return this.yield();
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
