import { heapWatch, type WatchedRun } from "./heap-watch.ts";
import type { Limits } from "./limits.ts";
import { Pacer } from "./pacer.ts";
import { limitReached } from "./unwind.ts";

/** Most runs stay within both of these, and so never pay for watching the heap. */
const UNWATCHED_SLICES = 8;
const UNWATCHED_BYTES = 4 * 2 ** 20;

/** The counters and the time slice that all the processes of one run share. */
export class Budget extends Pacer {
  readonly limits: Readonly<Limits>;
  #commands = 0;
  #iterations = 0;
  #isClosed = false;
  readonly #run: WatchedRun;

  constructor(limits: Readonly<Limits>, run: WatchedRun) {
    super();
    this.#run = run;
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

  override yield(): Promise<void> {
    const { copier } = this.#run.memory;
    return copier.needsOwnTurn ? super.yield().then(() => this.#endSlice()) : this.#endSlice();
  }

  #endSlice(): Promise<void> {
    const { memory } = this.#run;
    memory.copier.copySome();
    const isNotable = this.slices >= UNWATCHED_SLICES || memory.used - memory.offHeap > UNWATCHED_BYTES;
    if (isNotable && !this.#isClosed) heapWatch.check(this.#run);
    return super.yield();
  }

  override resume(): void {
    heapWatch.resume(this.#run);
    super.resume();
  }

  /** Called once the run has no process left. */
  close(): void {
    this.#isClosed = true;
    heapWatch.forget(this.#run);
    this.#run.memory.copier.copyAll();
  }
}
