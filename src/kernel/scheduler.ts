import { setImmediate } from "#runtime/process";

/** How long all runs together may compute before the event loop has its turn. */
const TURN_MS = 5;
/** One turn serves at most this many tasks, so that slices do not get too short to be of use. */
const MOST_PER_TURN = 20;
/** Most calls end within this many slices. A task that has had fewer counts as short. */
const SHORT_TASK_SLICES = 32;

/** Work that waits for time to compute. */
export interface Task {
  /** What `admit` gave it. A newer task has a higher one. */
  readonly ticket: number;
  /** How many slices it has had. */
  readonly slices: number;
  resume(): void;
}

export interface Scheduler {
  /** Whether the task that is running must now let others run. */
  sliceIsOver(): boolean;
  /** Called for each new task, which starts without queueing. Gives its ticket. */
  admit(): number;
  enqueue(task: Task): void;
}

/** Shares the thread among the runs of all sessions, and between them and the app. */
class FairScheduler implements Scheduler {
  readonly #queue: Task[] = [];
  #tickets = 0;
  #picksUnderLoad = 0;
  #sliceEnd = 0;
  #isServing = false;

  sliceIsOver(): boolean {
    return performance.now() >= this.#sliceEnd;
  }

  /** All tasks that start before the event loop's next turn share one slice. */
  admit(): number {
    if (!this.#isServing) {
      this.#sliceEnd = performance.now() + TURN_MS;
      void this.#serve();
    }
    return ++this.#tickets;
  }

  enqueue(task: Task): void {
    this.#queue.push(task);
    if (!this.#isServing) void this.#serve();
  }

  async #serve(): Promise<void> {
    this.#isServing = true;
    // The first immediate may still run before the event loop gets to its timers, so no task is resumed in it.
    await new Promise(setImmediate);
    while (this.#queue.length > 0) await this.#serveTurn();
    this.#isServing = false;
  }

  async #serveTurn(): Promise<void> {
    const queue = this.#queue;
    const count = Math.min(queue.length, MOST_PER_TURN);
    // Immediates that are set together run in one turn of the event loop, each after the task before it has paused.
    const [opening, ...pauses] = Array.from({ length: count + 1 }, () => new Promise(setImmediate));
    await opening;
    const turnEnd = performance.now() + TURN_MS;
    for (const pause of pauses) {
      const now = performance.now();
      if (now < turnEnd) {
        this.#sliceEnd = now + TURN_MS / count;
        queue.splice(this.#pick(), 1)[0].resume();
      }
      await pause;
    }
  }

  /** First come, first served. Under load, the newest short task gets every other slice, so that it stays quick. */
  #pick(): number {
    const queue = this.#queue;
    if (queue.length <= MOST_PER_TURN || ++this.#picksUnderLoad % 2 === 0) return 0;
    let newest = 0;
    for (let at = 1; at < queue.length; at++) {
      if (queue[at].slices < SHORT_TASK_SLICES && queue[at].ticket > queue[newest].ticket) newest = at;
    }
    return newest;
  }
}

/** About as much work as `TURN_MS` allows. */
const CHECKS_PER_SLICE = 256;

/**
 * For workerd, which drops a request's timers when the request ends: no task may depend on a timer that another
 * has set. Its clock also stands still while code runs, so a slice is measured in work.
 */
class PerRequestScheduler implements Scheduler {
  #checks = 0;

  sliceIsOver(): boolean {
    return ++this.#checks % CHECKS_PER_SLICE === 0;
  }

  admit(): number {
    return 0;
  }

  enqueue(task: Task): void {
    setTimeout(() => task.resume());
  }
}

const isWorkerd = "WebSocketPair" in globalThis;

/** One for the thread, as the event loop is. It holds nothing while nothing waits. */
export const scheduler: Scheduler = isWorkerd ? new PerRequestScheduler() : new FairScheduler();
