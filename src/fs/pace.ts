import type { Bytes } from "../base/bytes.ts";
import { READ, type Store } from "../kernel/filesystem.ts";
import { CHUNK_SIZE, type Waiter } from "../kernel/open-file.ts";
import { Pacer } from "../kernel/pacer.ts";

/** A step is a call to a store, or a chunk. */
const STEP_WORK = 32;

/** For work that no process can call off. */
export const UNSTOPPABLE: Waiter = { wait: (promise) => promise };

/** Keeps long work from holding up the event loop, and ends it if its waiter is stopped. */
export class Pace {
  readonly waiter: Waiter;
  readonly #pacer = new Pacer();

  constructor(waiter: Waiter = UNSTOPPABLE) {
    this.waiter = waiter;
  }

  async step(): Promise<void> {
    if (this.#pacer.spend(STEP_WORK)) await this.waiter.wait(this.#pacer.yield());
  }

  async *chunksOf(store: Store, path: Bytes): AsyncGenerator<Bytes> {
    const file = await store.open(path, READ, this.waiter);
    try {
      for (;;) {
        const chunk = await file.read(CHUNK_SIZE, this.waiter);
        if (chunk === "") return;
        yield chunk;
        await this.step();
      }
    } finally {
      file.release();
    }
  }
}
