import type { Request } from "./protocol.ts";

/** Turns a worker's events into the promise of its next request. */
export class Mailbox {
  #waiting: { resolve(request: Request): void; reject(error: Error): void } | undefined;
  #crash: Error | undefined;

  next(): Promise<Request> {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      if (this.#crash) reject(this.#crash);
    });
  }

  deliver(request: Request): void {
    this.#waiting?.resolve(request);
    this.#waiting = undefined;
  }

  fail(error: Error): void {
    this.#crash ??= error;
    this.#waiting?.reject(this.#crash);
  }
}
