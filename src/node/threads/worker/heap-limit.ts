import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from "node:perf_hooks";
import { getHeapStatistics } from "node:v8";
import { heapWatch } from "../../../kernel/heap-watch.ts";

/**
 * Holds this thread's heap to `size` bytes. After a full collection that leaves more, the run that holds the most is
 * stopped. If no run holds much, `onFull` is called.
 *
 * V8's own limit must lie well above: one large allocation that crosses it ends the whole process, and not the thread.
 */
export function limitHeap(size: number, onFull: () => void): void {
  // Node's --max-old-space-size applies to workers too, whatever they were started with.
  const limit = Math.min(size, Math.floor((getHeapStatistics().heap_size_limit * 3) / 4));
  const remedy = limit < size ? "--max-old-space-size" : "workerHeapSize";
  let mayHoldStoppedRun = false;
  const observer = new PerformanceObserver((entries) => {
    if (!entries.getEntries().some(isFullCollection)) return;
    // A collection that began before the stop keeps what the run held.
    if (mayHoldStoppedRun) mayHoldStoppedRun = false;
    else if (getHeapStatistics().used_heap_size > limit) {
      const reason = `the worker's heap of ${limit} bytes is full (raise it with ${remedy})`;
      mayHoldStoppedRun = heapWatch.stopLargest(limit, reason);
      if (!mayHoldStoppedRun) onFull();
    }
  });
  observer.observe({ type: "gc" });
}

function isFullCollection(entry: object): boolean {
  const { kind } = (entry as { detail: NodeGCPerformanceDetail }).detail;
  return kind === constants.NODE_PERFORMANCE_GC_MAJOR;
}
