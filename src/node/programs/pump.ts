import { setImmediate as nextTurn } from "node:timers/promises";
import { SystemError } from "../../kernel/errno.ts";
import { CHUNK_SIZE, type OpenFile, type Waiter } from "../../kernel/open-file.ts";

/** Hears why a pump has ended early. EPIPE means only that nobody wants more. */
export type OnFailure = (error: unknown, action: "read" | "write") => void;

/** A waiter for work that goes on beside a process, and may outlast it. */
export class Pump implements Waiter {
  readonly #blocked = new Set<(reason: unknown) => void>();
  #stopped = false;

  get stopped(): boolean {
    return this.#stopped;
  }

  wait<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#blocked.add(reject);
      promise.then(resolve, reject).then(() => this.#blocked.delete(reject));
      if (this.#stopped) this.stop();
    });
  }

  /** Whatever waits, now or later, fails as on a closed pipe. */
  stop(): void {
    this.#stopped = true;
    for (const wake of this.#blocked) wake(new SystemError("EPIPE"));
  }

  /** Copies until the end, a failure or `stop`, then releases `to`. A program sees each of them as the end of its input. */
  async copy(from: OpenFile, to: OpenFile, onFailure: OnFailure): Promise<void> {
    try {
      for (let data = await from.read(CHUNK_SIZE, this); data !== ""; data = await from.read(CHUNK_SIZE, this)) {
        await to.write(data, this);
        await this.wait(nextTurn());
      }
    } catch (error) {
      onFailure(error, "read");
    } finally {
      to.release();
    }
  }
}
