import type { Maybe } from "../base/maybe.ts";
import { scheduler, type Task } from "./scheduler.ts";

/** Work done between two looks at the clock. A unit is about one simple command, or 256 bytes scanned. */
export const WORK_PER_CHECK = 32;

/** Cuts long work into slices, between which the event loop and other work have their turn. */
export class Pacer implements Task {
  readonly ticket = scheduler.admit();
  slices = 0;
  #credit = WORK_PER_CHECK;
  readonly #waiting: (() => void)[] = [];

  /** For work that nothing stops. A process has its own `tick`. */
  tick(work: number): Maybe<void> {
    if (this.spend(work)) return this.yield();
  }

  /** Notes work that is about to be done, so that the next tick looks at the clock after it. */
  expect(work: number): void {
    this.#credit -= work;
  }

  /** Notes some work, and says whether its slice is over. */
  spend(work: number): boolean {
    this.#credit -= work;
    if (this.#credit > 0) return false;
    if (scheduler.sliceIsOver()) return true;
    this.#credit = WORK_PER_CHECK;
    return false;
  }

  /** Lets timers and I/O run, which `await` alone never does. Busy processes get a slice each in turn. */
  yield(): Promise<void> {
    return new Promise((resume) => {
      if (this.#waiting.push(resume) === 1) scheduler.enqueue(this);
    });
  }

  resume(): void {
    this.slices++;
    this.#credit = WORK_PER_CHECK;
    this.#waiting.shift()?.();
    if (this.#waiting.length > 0) scheduler.enqueue(this);
  }
}
