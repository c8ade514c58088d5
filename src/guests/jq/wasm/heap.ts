import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../../base/bytes.ts";

const PAGE = 65536;

/** The memory of an instance, by address. */
export class Heap {
  bytes: Buffer<ArrayBuffer>;
  readonly #memory: WebAssembly.Memory;

  constructor(memory: WebAssembly.Memory) {
    this.#memory = memory;
    this.bytes = Buffer.from(memory.buffer);
  }

  growBy(size: number): void {
    this.#memory.grow(Math.ceil(size / PAGE));
    this.bytes = Buffer.from(this.#memory.buffer);
  }

  int(at: number): number {
    return this.bytes.readInt32LE(at);
  }

  setInts(at: number, values: readonly number[]): void {
    for (const [index, value] of values.entries()) this.bytes.writeInt32LE(value | 0, at + 4 * index);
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
