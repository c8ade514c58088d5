import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from "node:perf_hooks";
import { getHeapStatistics } from "node:v8";
import { measureMemory } from "node:vm";
import { heapWatch } from "../../../kernel/heap-watch.ts";

/** How far the heap may grow past its limit before a full collection shows how much of that is garbage. */
const GARBAGE_SHARE = 1 / 2;

/**
 * Holds this thread's heap to `size` bytes. When full collections leave more, the run that holds the most is
 * stopped. If no run holds much, `onFull` is called.
 *
 * V8's own limit must lie well above: one large allocation that crosses it ends the whole process, and not the thread.
 */
export function limitHeap(size: number, onFull: () => void): void {
  // Node's --max-old-space-size applies to workers too, whatever they were started with.
  const limit = Math.min(size, Math.floor((getHeapStatistics().heap_size_limit * 3) / 4));
  const remedy = limit < size ? "--max-old-space-size" : "workerHeapSize";
  const reason = `the worker's heap of ${limit} bytes is full (raise it with ${remedy})`;
  let isSuspect = false;
  let collecting: Promise<unknown> | undefined;
  const observer = new PerformanceObserver((entries) => {
    const used = getHeapStatistics().used_heap_size;
    if (entries.getEntries().some(isFullCollection)) {
      // A collection keeps what was in use when it began, so only a second one is proof.
      if (isSuspect && used > limit && !heapWatch.stopLargest(limit, reason)) onFull();
      isSuspect = !isSuspect && used > limit;
    }
    // V8 plans its collections by its own limit. Measuring is the way to start one that needs no flag.
    if (isSuspect || used > limit * (1 + GARBAGE_SHARE))
      collecting ??= measureMemory({ execution: "eager" }).finally(() => (collecting = undefined));
  });
  observer.observe({ type: "gc" });
}

function isFullCollection(entry: object): boolean {
  const { kind } = (entry as { detail: NodeGCPerformanceDetail }).detail;
  return kind === constants.NODE_PERFORMANCE_GC_MAJOR;
}
