import { HeapWatch } from "./heap-watch.ts";
import type { Limits } from "./limits.ts";
import { Pacer } from "./pacer.ts";
import { limitReached } from "./unwind.ts";

/** Most runs end within these, and so never pay for watching the heap. */
const UNWATCHED_SLICES = 8;

/** The counters and the time slice that all the processes of one run share. */
export class Budget extends Pacer {
  readonly limits: Readonly<Limits>;
  #commands = 0;
  #iterations = 0;
  #heap: HeapWatch | undefined;

  constructor(limits: Readonly<Limits>) {
    super();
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
    if (this.slices >= UNWATCHED_SLICES) this.#heap ??= new HeapWatch();
    this.#heap?.check();
    return super.yield();
  }
}
