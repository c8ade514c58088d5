import { Buffer } from "#runtime/buffer";
import { wordsOf } from "../../../base/byte-buffer.ts";
import type { Bytes } from "../../../base/bytes.ts";

const PAGE = 65536;

/** The memory of an instance, by address. */
export class Heap {
  bytes: Buffer<ArrayBuffer>;
  words: DataView;
  hasGrown = false;
  readonly #memory: WebAssembly.Memory;

  constructor(memory: WebAssembly.Memory) {
    this.#memory = memory;
    this.bytes = Buffer.from(memory.buffer);
    this.words = wordsOf(this.bytes);
  }

  growBy(size: number): void {
    this.#memory.grow(Math.ceil(size / PAGE));
    this.bytes = Buffer.from(this.#memory.buffer);
    this.words = wordsOf(this.bytes);
    this.hasGrown = true;
  }

  int(at: number): number {
    return this.words.getInt32(at, true);
  }

  setInts(at: number, values: readonly number[]): void {
    for (let index = 0; index < values.length; index++) this.words.setInt32(at + 4 * index, values[index], true);
  }

  /** A C string. */
  string(at: number): Bytes {
    return this.bytes.toString("latin1", at, this.bytes.indexOf(0, at));
  }

  /** Gives the address after the string's NUL. */
  setString(at: number, text: Bytes): number {
    return at + this.bytes.write(`${text}\0`, at, "latin1");
  }

  /** Lays out strings from `at` on, and their addresses at `table`. Gives the address after the last. */
  setStrings(table: number, at: number, texts: readonly Bytes[]): number {
    return texts.reduce((next, text, index) => {
      this.setInts(table + 4 * index, [next]);
      return this.setString(next, text);
    }, at);
  }
}
