import { heapUsage } from "#runtime/process";
import type { MemoryMeter } from "./memory.ts";
import { Halt } from "./unwind.ts";

const NEARLY_FULL = 3 / 4;
/** A run that holds less than this share of the heap is never stopped for it. */
const NOTABLE_SHARE = 1 / 16;
/** After a stop, the heap must grow by this share before the next: what the stopped run held is freed only later. */
const GROWTH_BETWEEN_STOPS = 1 / 32;

export interface WatchedRun {
  readonly memory: MemoryMeter;
  halt(reason: Halt): void;
}

/**
 * All sessions share one heap with the app, and when it runs out the whole process dies. So when it is nearly full,
 * the run that holds the most of it is stopped, whichever run happens to notice.
 */
class HeapWatch {
  /** How much the heap has grown during each run's own time slices. It shows memory that no meter counts. */
  readonly #growth = new Map<WatchedRun, number>();
  #lastSize = 0;
  #lowestSinceStop = 0;

  /** Called as a run's time slice begins. */
  resume(run: WatchedRun): void {
    if (this.#growth.has(run)) this.#measure();
  }

  /** Called as a run's time slice ends. The first call starts to watch it. */
  check(run: WatchedRun): void {
    const heap = this.#measure();
    if (!heap) return;
    const { used, limit, grown } = heap;
    const before = this.#growth.get(run);
    this.#growth.set(run, before === undefined ? 0 : before + grown);
    if (used < limit * NEARLY_FULL || used - this.#lowestSinceStop < limit * GROWTH_BETWEEN_STOPS) return;
    if (this.stopLargest(limit, nearlyFull(limit))) this.#lowestSinceStop = used;
  }

  /** Says whether any run held enough of a heap of `limit` bytes to be stopped. */
  stopLargest(limit: number, reason: string): boolean {
    const [largest] = [...this.#growth.keys()].sort((a, b) => this.#heldBy(b) - this.#heldBy(a));
    if (!largest || this.#heldBy(largest) < limit * NOTABLE_SHARE) return false;
    this.forget(largest);
    for (const other of this.#growth.keys()) this.#growth.set(other, 0);
    largest.halt(new Halt("limit", reason));
    return true;
  }

  forget(run: WatchedRun): void {
    this.#growth.delete(run);
  }

  /** Growth counts half, since it includes garbage, and others' objects that a collection moved meanwhile. */
  #heldBy(run: WatchedRun): number {
    return run.memory.used - run.memory.offHeap + (this.#growth.get(run) ?? 0) / 2;
  }

  #measure(): { used: number; limit: number; grown: number } | undefined {
    const heap = heapUsage();
    if (!heap) return undefined;
    const change = heap.used - this.#lastSize;
    this.#lastSize = heap.used;
    this.#lowestSinceStop = Math.min(this.#lowestSinceStop, heap.used);
    if (change < 0) this.#shareOut(-change);
    return { ...heap, grown: Math.max(0, change) };
  }

  /** Nothing tells whose garbage a collection freed, so each run's growth shrinks in proportion. */
  #shareOut(freed: number): void {
    const total = [...this.#growth.values()].reduce((sum, growth) => sum + growth, 0);
    const left = total > freed ? 1 - freed / total : 0;
    for (const [run, growth] of this.#growth) this.#growth.set(run, growth * left);
  }
}

/** Halts the run if a string of `length` bytes would nearly fill the heap. It is made in one step, between two checks. */
export function requireHeap(length: number): void {
  const heap = heapUsage();
  if (heap && heap.used + length > heap.limit * NEARLY_FULL) throw new Halt("limit", nearlyFull(heap.limit));
}

function nearlyFull(limit: number): string {
  return `Node's heap of ${limit} bytes is nearly full (raise it with --max-old-space-size)`;
}

/** One for the thread, as the heap is. It holds only runs that are under way. */
export const heapWatch = new HeapWatch();
