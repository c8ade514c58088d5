import type { Timer } from "../base/timers.ts";

const INTERVAL_MS = 100;

/** Passes output on at once, then at most ten times a second. Of a flood, only the end of each interval is kept. */
export class LiveText {
  readonly #most: number;
  readonly #send: (text: string) => void;
  #pending = "";
  #resting: Timer | undefined;

  constructor(most: number, send: (text: string) => void) {
    this.#most = most;
    this.#send = send;
  }

  add(text: string): void {
    this.#pending += text;
    if (this.#pending.length > 2 * this.#most) this.#pending = this.#pending.slice(-this.#most);
    if (!this.#resting) this.#sendAndRest();
  }

  /** Sends what is pending, and leaves no timer. */
  flush(): void {
    clearTimeout(this.#resting);
    this.#resting = undefined;
    if (this.#pending !== "") this.#send(this.#pending.slice(-this.#most).toWellFormed());
    this.#pending = "";
  }

  #sendAndRest(): void {
    const hadNews = this.#pending !== "";
    this.flush();
    if (hadNews) this.#resting = setTimeout(() => this.#sendAndRest(), INTERVAL_MS);
  }
}
