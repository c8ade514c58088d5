import type { Timer } from "../../base/timers.ts";
import type { Process } from "../../kernel/process.ts";
import type { GuestWorker } from "./protocol.ts";

/** So many workers are started without waiting for a busy one. */
const EAGER = 2;
const MOST_IDLE = 4;
/** A worker takes about this long to start and warm up, so it is worth waiting as long for one that is busy. */
const PATIENCE_MS = 100;

/** Where a run gets its worker. Each that is borrowed is either given back or discarded. */
export interface Workers {
  borrow(process: Process): Promise<GuestWorker>;
  giveBack(worker: GuestWorker): void;
  discard(worker: GuestWorker): void;
}

/**
 * Lends the workers of one guest to all sessions. A burst of short runs shares a few. Runs may wait on each other,
 * as in `jq | jq`, so there is no cap: whenever none has come back for a while, another is started.
 */
export class WorkerPool implements Workers {
  readonly #start: () => Promise<GuestWorker>;
  readonly #idle: GuestWorker[] = [];
  /** Each is handed a worker, or nothing if it should start its own. */
  readonly #waiting = new Set<(worker?: GuestWorker) => void>();
  #count = 0;
  #timer: Timer | undefined;

  constructor(start: () => Promise<GuestWorker>) {
    this.#start = start;
  }

  async borrow(process: Process): Promise<GuestWorker> {
    while (this.#idle.at(-1)?.hasEnded) this.discard(this.#idle.pop() as GuestWorker);
    const ready = this.#idle.pop() ?? (this.#count < EAGER ? undefined : await this.#queue(process));
    if (ready) return ready;
    this.#count++;
    const starting = this.#start();
    starting.catch(() => this.#count--);
    return process.wait(starting).catch((error: unknown) => {
      starting.then((worker) => this.giveBack(worker)).catch(() => undefined);
      throw error;
    });
  }

  giveBack(worker: GuestWorker): void {
    worker.idle();
    if (this.#waiting.size > 0) this.#serveNext(worker);
    else if (this.#idle.length < MOST_IDLE) this.#idle.push(worker);
    else this.discard(worker);
  }

  discard(worker: GuestWorker): void {
    this.#count--;
    worker.terminate();
  }

  async #queue(process: Process): Promise<GuestWorker | undefined> {
    let lent: GuestWorker | undefined;
    let receive = (_?: GuestWorker): void => {};
    const turn = new Promise<GuestWorker | undefined>((resolve) => {
      receive = (worker) => {
        lent = worker;
        resolve(worker);
      };
    });
    this.#waiting.add(receive);
    this.#timer ??= setTimeout(() => this.#serveNext(), PATIENCE_MS);
    try {
      return await process.wait(turn);
    } catch (stopped) {
      this.#waiting.delete(receive);
      if (lent) this.giveBack(lent);
      throw stopped;
    }
  }

  #serveNext(worker?: GuestWorker): void {
    const [next] = this.#waiting;
    this.#waiting.delete(next);
    next?.(worker);
    clearTimeout(this.#timer);
    this.#timer = this.#waiting.size > 0 ? setTimeout(() => this.#serveNext(), PATIENCE_MS) : undefined;
  }
}
