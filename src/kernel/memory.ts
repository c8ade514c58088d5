import { limitReached } from "./unwind.ts";

/** Counts the bytes that a session holds in files, variables and buffers, against `maxMemorySize`. */
export class MemoryMeter {
  readonly limit: number;
  #used = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  get used(): number {
    return this.#used;
  }

  /** Halts the run if `size` more bytes would not fit. Call it before building something large. */
  require(size: number): void {
    if (size > 0 && this.#used + size > this.limit) throw limitReached("maxMemorySize", this.limit);
  }

  /** Takes `size` bytes, or gives them back if it is negative. */
  charge(size: number): void {
    this.require(size);
    this.#used += size;
  }
}
