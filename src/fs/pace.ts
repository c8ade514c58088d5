import { setImmediate } from "node:timers/promises";
import type { Bytes } from "../kernel/bytes.ts";
import { READ, type Store } from "../kernel/filesystem.ts";
import { CHUNK_SIZE, type Waiter } from "../kernel/open-file.ts";

const SLICE_MS = 4;

/** For work that no process can call off. */
export const UNSTOPPABLE: Waiter = { wait: (promise) => promise };

/** Keeps long work from holding up the event loop, and ends it if its waiter is stopped. */
export class Pace {
  readonly waiter: Waiter;
  #sliceEnd = performance.now() + SLICE_MS;

  constructor(waiter: Waiter = UNSTOPPABLE) {
    this.waiter = waiter;
  }

  async step(): Promise<void> {
    if (performance.now() < this.#sliceEnd) return;
    await this.waiter.wait(setImmediate());
    this.#sliceEnd = performance.now() + SLICE_MS;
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
