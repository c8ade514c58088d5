import type { Bytes } from "../../base/bytes.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";

const SHORT = 64 * 1024;
/** The least text that a string should hold for each join, which costs V8 32 bytes. */
const BYTES_PER_JOIN = 128;

/** Watches over the strings that a script builds by joining, which V8 keeps as trees of their pieces. */
export class Ropes {
  readonly #memory: MemoryMeter;
  #joins = 0;

  constructor(memory: MemoryMeter) {
    this.#memory = memory;
  }

  /** Halts the run if `text` is too long, and now and then has its tree made flat. */
  grown(text: Bytes): Bytes {
    if (text.length < SHORT) return text;
    this.#memory.requireValue(text.length);
    if (++this.#joins * BYTES_PER_JOIN > text.length) {
      this.#joins = 0;
      // Any search flattens it in place.
      /^/.test(text);
    }
    return text;
  }
}
