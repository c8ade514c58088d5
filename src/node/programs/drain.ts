import { setImmediate as nextTurn } from "node:timers/promises";
import type { Bytes } from "../../base/bytes.ts";
import { CHUNK_SIZE, type OpenFile, type Waiter } from "../../kernel/open-file.ts";
import { type OnFailure, Pump } from "./pump.ts";

/** The most that a pipe can be made to hold. What comes after that much was written after the program's exit. */
const LARGEST_PIPE = 1024 * 1024 + CHUNK_SIZE;

/** The end of a pipe that a program writes to. */
export interface Outlet {
  /** Gives "" at the end, and undefined if nothing is there yet. */
  readNow(size: number): Bytes | undefined;
  /** Wakes whoever waits for an arrival, too. */
  unread(data: Bytes): void;
  arrival(waiter: Waiter): Promise<void>;
  release(): void;
}

/** Carries a program's output to a file that the program cannot inherit, no faster than the file takes it. */
export class Drain {
  /** Settles at the end of the output, or once it cannot be written. It never rejects. */
  readonly done: Promise<void>;
  readonly #outlet: Outlet;
  readonly #pump = new Pump();
  #open = true;
  #owed = 0;
  #onCaughtUp: (() => void) | undefined;

  /** Takes over `outlet`. */
  constructor(outlet: Outlet, file: OpenFile, onFailure: OnFailure) {
    this.#outlet = outlet;
    this.done = this.#carry(file.retain())
      .catch((error: unknown) => onFailure(error, "write"))
      .finally(() => {
        this.#open = false;
        outlet.release();
        file.release();
        this.#onCaughtUp?.();
      });
  }

  /** Whether somebody may still write. */
  get open(): boolean {
    return this.#open;
  }

  /** Settles once all that has been written so far is delivered. It does not wait for the end. */
  catchUp(): Promise<void> {
    if (!this.#open) return this.done;
    this.#owed = LARGEST_PIPE;
    return new Promise((resolve) => {
      this.#onCaughtUp = resolve;
      this.#outlet.unread("");
    });
  }

  /** Delivers what is at hand, if the file takes it at once, and ends. */
  abandon(): Promise<void> {
    this.#owed = LARGEST_PIPE;
    this.#pump.stop();
    return this.done;
  }

  async #carry(file: OpenFile): Promise<void> {
    for (;;) {
      if (this.#owed <= 0) {
        this.#onCaughtUp?.();
        if (this.#pump.stopped) return;
        await this.#outlet.arrival(this.#pump).catch(() => undefined);
      }
      const data = this.#outlet.readNow(CHUNK_SIZE);
      if (data === "") return;
      this.#owed = data === undefined ? 0 : this.#owed - data.length;
      if (data === undefined) continue;
      await file.write(data, this.#pump);
      // From a fast writer, Node would deliver two megabytes in one turn of the event loop.
      if (data.length > CHUNK_SIZE / 4) await nextTurn();
    }
  }
}
