import type { Maybe } from "./maybe.ts";

/** What one turn of the event loop should take, however many runs are busy. */
const TURN_MS = 12;
const FIRST_SLICE_MS = 1;
const LONGEST_SLICE_MS = 5;
const SHORTEST_SLICE_MS = 0.25;
/** However crowded the loop, a run gets this much of a turn on average. */
const LEAST_SHARE_MS = 0.005;
/** Work done between two looks at the clock. A unit is about one simple command, or 256 bytes scanned. */
const WORK_PER_CHECK = 32;

/** Cuts long work into slices, between which the event loop has its turn. */
export class Pacer {
  #credit = WORK_PER_CHECK;
  #shareMs = FIRST_SLICE_MS;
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

  #scheduleSlice(since = workedMs()): void {
    setImmediate(() => {
      // Much work since means that other runs are busy too. Each shrinks its share, until one turn of all fits TURN_MS.
      const worked = workedMs();
      const fairMs = (TURN_MS * this.#shareMs) / (this.#shareMs + worked - since);
      this.#shareMs = Math.min(LONGEST_SLICE_MS, Math.max(LEAST_SHARE_MS, this.#shareMs / 4, fairMs));
      // A share too small to be a slice is a chance of one, so that a crowd does not all come at once.
      if (Math.random() * SHORTEST_SLICE_MS < this.#shareMs) this.#beginSlice();
      if (this.#waiting.length > 0) this.#scheduleSlice(worked);
    });
  }

  #beginSlice(): void {
    this.#sliceEnd = performance.now() + Math.max(SHORTEST_SLICE_MS, this.#shareMs);
    this.#credit = WORK_PER_CHECK;
    this.#waiting.shift()?.();
  }
}

/** CPU time, since on the wall a busy machine would pass for a crowd of runs. */
function workedMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
