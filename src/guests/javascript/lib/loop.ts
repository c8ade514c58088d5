import { codeOf, wrongType } from "./errors.ts";
import { call, runJobs } from "./host.ts";

export type Task = () => void;
export type Callback = (...args: unknown[]) => void;

/** What the loop tells the process of. */
export const hooks = {
  uncaught(_error: unknown): void {},
  unhandled(_reason: unknown, _promise: unknown): void {},
  signal(_name: string): void {},
  catchesSignals: false,
};

export const rejections = new Map<unknown, unknown>();
/** The descriptors that are waited for, each with what to do once it can be read. */
export const readers = new Map<number, Task>();

let ticks: Task[] = [];
let completions: Task[] = [];
const immediates = new Set<Timeout>();
/** Sorted so that the next to fire comes last. */
const timers: Timeout[] = [];
let lastId = 0;
/** The time at which the current task began to set timers. Those of one delay then fire in order. */
let taskTime: number | undefined;

class Timeout {
  readonly id = ++lastId;
  due = 0;
  #isReferenced = true;
  readonly task: Task;
  readonly delay: number;
  readonly repeats: boolean;

  constructor(callback: Callback, delay: unknown, args: unknown[], repeats: boolean) {
    if (typeof callback !== "function") throw wrongType("callback", "of type function", callback);
    this.task = () => callback.apply(this, args);
    this.delay = Number(delay) >= 1 && Number(delay) < 2 ** 31 ? Math.trunc(Number(delay)) : 1;
    this.repeats = repeats;
  }

  refresh(): this {
    if (this.due > 0) this.close();
    const now = call("clock");
    taskTime = taskTime !== undefined && now - taskTime < 5 ? taskTime : now;
    this.due = taskTime + this.delay;
    let [low, high] = [0, timers.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (timers[middle].due > this.due) low = middle + 1;
      else high = middle;
    }
    timers.splice(low, 0, this);
    return this;
  }

  close(): void {
    const index = timers.lastIndexOf(this);
    if (index >= 0) timers.splice(index, 1);
    immediates.delete(this);
  }

  ref(): this {
    this.#isReferenced = true;
    return this;
  }

  unref(): this {
    this.#isReferenced = false;
    return this;
  }

  hasRef(): boolean {
    return this.#isReferenced;
  }

  [Symbol.toPrimitive](): number {
    return this.id;
  }
}

function clear(timer: unknown): void {
  (timer instanceof Timeout ? timer : timers.find(({ id }) => id === Number(timer)))?.close();
}

export const timerFunctions = {
  setTimeout: (callback: Callback, ms?: number, ...args: unknown[]) => new Timeout(callback, ms, args, false).refresh(),
  setInterval: (callback: Callback, ms?: number, ...args: unknown[]) => new Timeout(callback, ms, args, true).refresh(),
  setImmediate(callback: Callback, ...args: unknown[]): Timeout {
    const immediate = new Timeout(callback, 0, args, false);
    immediates.add(immediate);
    return immediate;
  },
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

export function nextTick(callback: Callback, ...args: unknown[]): void {
  ticks.push(() => callback(...args));
}

export function queueMicrotask(task: Task): void {
  void Promise.resolve().then(() => attempt(task));
}

/** Runs `task` in the loop's phase for input and output. System calls block, so such work is done in turn. */
export function later(task: Task): void {
  completions.push(task);
}

export function promised<T>(work: () => T): Promise<T> {
  return new Promise<void>(later).then(work);
}

/** The form of `work` that takes a callback as its last argument. */
export function withCallback(work: (...args: never[]) => unknown): Callback {
  return (...args) => {
    const callback = args.pop();
    if (typeof callback !== "function") throw wrongType("cb", "of type function", callback);
    later(() => {
      let result: unknown;
      try {
        result = work(...(args as never[]));
      } catch (error) {
        // Node's error from a system call that did not block has no stack.
        if (error instanceof Error && "syscall" in error) error.stack = String(error);
        return callback(error);
      }
      if (result === undefined) callback(null);
      else callback(null, result);
    });
  };
}

function attempt(task: Task): void {
  try {
    task();
  } catch (error) {
    hooks.uncaught(error);
  }
}

/** Runs a task, and then all the ticks and promise jobs that follow from it. */
export function runTask(task: Task): void {
  taskTime = undefined;
  attempt(task);
  for (;;) {
    while (ticks.length > 0) {
      const batch = ticks;
      ticks = [];
      batch.forEach(attempt);
    }
    runJobs();
    if (ticks.length > 0) continue;
    if (rejections.size === 0) return;
    const [[promise, reason]] = rejections;
    rejections.delete(promise);
    attempt(() => hooks.unhandled(reason, promise));
  }
}

export function isAlive(): boolean {
  return (
    completions.length + immediates.size + readers.size > 0 || timers.findLast((timer) => timer.hasRef()) !== undefined
  );
}

function poll(): void {
  const next = timers.at(-1);
  const isBusy = completions.length + immediates.size > 0 || !isAlive();
  const timeout = isBusy ? 0 : next ? Math.max(0, next.due - call("clock")) : null;
  try {
    const ready = readers.size > 0 || timeout !== 0 ? call("poll", [...readers.keys()], timeout) : [];
    for (const fd of ready) runTask(() => readers.get(fd)?.());
  } catch (error) {
    if (codeOf(error) !== "EINTR") throw error;
  }
  if (hooks.catchesSignals) for (const signal of call("signals")) runTask(() => hooks.signal(signal));
}

export function runLoop(): void {
  while (isAlive()) {
    const now = call("clock");
    for (let timer = timers.at(-1); timer && timer.due <= now; timer = timers.at(-1)) {
      taskTime = undefined;
      if (timer.repeats) timer.refresh();
      else timers.pop();
      runTask(timer.task);
    }
    poll();
    const batch = completions;
    completions = [];
    batch.forEach(runTask);
    for (const immediate of [...immediates]) if (immediates.delete(immediate)) runTask(immediate.task);
  }
}
