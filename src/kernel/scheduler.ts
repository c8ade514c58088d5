// Imported, so that an app's fake timers cannot swallow the turn that every run waits for.
import { setImmediate } from "node:timers";

/** How long all runs together may compute before the event loop has its turn. */
const TURN_MS = 5;
/** With more waiting than this, slices get no shorter, and a round of them all takes several turns. */
const CROWD = 20;
/** Most calls end within this many slices, even of the shortest. */
const YOUTH = 32;

/** Work that waits for time to compute. */
export interface Claimant {
  /** What `admit` gave it. */
  readonly ticket: number;
  /** How many slices it has had. */
  readonly slices: number;
  resume(): void;
}

/** Shares the thread among the runs of all sessions, and between them and the app. */
class Scheduler {
  readonly #queue: Claimant[] = [];
  #tickets = 0;
  #crowdedPicks = 0;
  #sliceEnd = 0;
  #isServing = false;

  get sliceIsOver(): boolean {
    return performance.now() >= this.#sliceEnd;
  }

  /** New work need not queue. All that starts before the event loop's next turn shares one slice. */
  admit(): number {
    if (!this.#isServing) {
      this.#sliceEnd = performance.now() + TURN_MS;
      void this.#serve();
    }
    return ++this.#tickets;
  }

  enqueue(claimant: Claimant): void {
    this.#queue.push(claimant);
    if (!this.#isServing) void this.#serve();
  }

  async #serve(): Promise<void> {
    this.#isServing = true;
    // What asked may run in this turn of the event loop, which has yet to come round to its timers.
    await new Promise(setImmediate);
    while (this.#queue.length > 0) await this.#serveTurn();
    this.#isServing = false;
  }

  async #serveTurn(): Promise<void> {
    const queue = this.#queue;
    const count = Math.min(queue.length, CROWD);
    // Asked for together, these come in one turn of the event loop, each once the work before it has paused.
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

  /** First come, first served. In a crowd the newest gets every other slice, so that a short call stays quick. */
  #pick(): number {
    const queue = this.#queue;
    if (queue.length <= CROWD || ++this.#crowdedPicks % 2 === 0) return 0;
    let newest = 0;
    for (let at = 1; at < queue.length; at++) {
      if (queue[at].slices < YOUTH && queue[at].ticket > queue[newest].ticket) newest = at;
    }
    return newest;
  }
}

/** One for the thread, as the event loop is. It holds nothing while nothing waits. */
export const scheduler = new Scheduler();
