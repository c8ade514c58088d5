import { lazy } from "../../base/maybe.ts";

// Imported, so that an app's fake timers cannot swallow the turn that every run waits for.
export { setImmediate } from "node:timers";

const loadV8 = lazy(() => import("node:v8"));

/** The size of the JavaScript heap and its limit in bytes, or undefined while they are not known. */
export function heapUsage(): { used: number; limit: number } | undefined {
  const v8 = loadV8();
  if (v8 instanceof Promise) return undefined;
  const { total_heap_size: used, heap_size_limit: limit } = v8.getHeapStatistics();
  return { used, limit };
}

/** What the whole process has used so far: processor time in microseconds. */
export function cpuUsage(since?: { user: number; system: number }): { user: number; system: number } {
  return process.cpuUsage(since);
}

export function residentSize(): number {
  return process.memoryUsage.rss();
}
