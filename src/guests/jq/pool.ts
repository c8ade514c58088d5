import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { encode } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Job, Reply, Request } from "./protocol.ts";

/** So many threads are started without waiting. */
const EAGER = 2;
const MOST_IDLE = 4;
/** A thread takes about this long to start and warm up, so it is worth waiting as long for one that is busy. */
const PATIENCE_MS = 100;
const CRASH_STATUS = 134;

/** A worker that runs one job at a time. It keeps the host alive only while it is in use. */
export class Thread {
  readonly #answered = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker: Worker;
  #receive: ((request: Request) => void) | undefined;
  #failure: Request | undefined;

  constructor() {
    const entry = createRequire(import.meta.url).resolve("#jq-worker");
    this.#worker = new Worker(entry, { workerData: this.#answered, execArgv: [], env: {} });
    this.#worker.on("message", (request: Request) => this.#receive?.(request));
    this.#worker.on("error", (error: Error) => {
      this.#failure = { output: "", call: { name: "exit", status: CRASH_STATUS, crash: encode(error.message) } };
      this.#receive?.(this.#failure);
    });
    this.#worker.unref();
  }

  get usable(): boolean {
    return !this.#failure;
  }

  start(job: Job): Promise<Request> {
    this.#worker.ref();
    return this.#send(job);
  }

  answer(reply: Reply): Promise<Request> {
    const next = this.#send(reply);
    Atomics.store(this.#answered, 0, 1);
    Atomics.notify(this.#answered, 0);
    return next;
  }

  rest(): void {
    this.#receive = undefined;
    this.#worker.unref();
  }

  terminate(): void {
    this.#worker.terminate();
  }

  #send(message: Job | Reply): Promise<Request> {
    this.#worker.postMessage(message);
    return new Promise((resolve) => {
      this.#receive = resolve;
      if (this.#failure) resolve(this.#failure);
    });
  }
}

/**
 * Lends threads. A burst of short jobs shares a few. Jobs may wait on each other, as in `jq | jq`,
 * so there is no cap: whenever none has come back for a while, another is started.
 */
export class ThreadPool {
  readonly #idle: Thread[] = [];
  readonly #waiting = new Set<(thread: Thread) => void>();
  #count = 0;
  #timer: NodeJS.Timeout | undefined;

  async borrow(process: Process): Promise<Thread> {
    const ready = this.#idle.pop() ?? (this.#count < EAGER ? this.#create() : undefined);
    if (ready) return ready;
    let lent: Thread | undefined;
    let receive = (_: Thread): void => {};
    const turn = new Promise<Thread>((resolve) => {
      receive = (thread) => {
        lent = thread;
        resolve(thread);
      };
    });
    this.#waiting.add(receive);
    if (!this.#timer) this.#restartTimer();
    try {
      return await process.wait(turn);
    } catch (stopped) {
      this.#waiting.delete(receive);
      if (lent) this.giveBack(lent);
      throw stopped;
    }
  }

  giveBack(thread: Thread): void {
    const [next] = this.#waiting;
    this.#waiting.delete(next);
    thread.rest();
    if (next) next(thread);
    else if (this.#idle.length < MOST_IDLE) this.#idle.push(thread);
    else this.discard(thread);
    this.#restartTimer();
  }

  discard(thread: Thread): void {
    this.#count--;
    thread.terminate();
  }

  #create(): Thread {
    const thread = new Thread();
    this.#count++;
    return thread;
  }

  #restartTimer(): void {
    clearTimeout(this.#timer);
    const grow = (): void => (this.#waiting.size > 0 ? this.giveBack(this.#create()) : this.#restartTimer());
    this.#timer = this.#waiting.size > 0 ? setTimeout(grow, PATIENCE_MS) : undefined;
  }
}
