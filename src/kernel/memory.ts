import { Copier } from "./copier.ts";
import { requireHeap } from "./heap-watch.ts";
import { Halt, limitReached } from "./unwind.ts";

/** Up to this length, any step on a string is short enough for the event loop. */
const SAFE_LENGTH = 32 * 2 ** 20;
/** Past that, one value may take this share of the limit, so that raising the limit still makes room. */
const VALUE_SHARE = 1 / 32;
/** The same for the elements of a list, which V8 copies each time that it grows. */
const SAFE_COUNT = 2 ** 21;
const BYTES_PER_ELEMENT = 256;

/** Counts the bytes that a session holds in files, variables and buffers, against `maxMemorySize`. */
export class MemoryMeter {
  readonly limit: number;
  readonly copier = new Copier();
  /** The part of `used` that lies outside the JavaScript heap: the contents of files. */
  offHeap = 0;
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

  /** The same for one string that a script builds, which V8 can only copy or scan without a pause. */
  requireValue(length: number): void {
    this.require(length);
    if (length <= SAFE_LENGTH) return;
    if (length > this.limit * VALUE_SHARE) throw this.#exceeded("one value may take 1/32 of it, or 32 MiB");
    requireHeap(length);
  }

  /** Halts the run if one list that a script builds, such as an array or a command's words, may not number `count`. */
  requireCount(count: number): void {
    if (count <= SAFE_COUNT || count <= this.limit / BYTES_PER_ELEMENT) return;
    throw this.#exceeded(`one list may have an element for each ${BYTES_PER_ELEMENT} bytes of it, or ${SAFE_COUNT}`);
  }

  /** Takes `size` bytes, or gives them back if it is negative. */
  charge(size: number): void {
    this.require(size);
    this.#used += size;
  }

  #exceeded(rule: string): Halt {
    return new Halt("limit", `memory limit of ${this.limit} exceeded: ${rule} (raise it with limits.maxMemorySize)`);
  }
}
