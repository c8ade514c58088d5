import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import type { Exports } from "./exports.ts";

/** The program's memory. It stays under 2 GiB, so a pointer is never negative. */
export class Heap {
  readonly #c: Exports;
  #bytes: Buffer;

  constructor(c: Exports) {
    this.#c = c;
    this.#bytes = Buffer.from(c.memory.buffer);
  }

  /** Growing the memory empties every earlier view, so do not keep this across a call into C. */
  get bytes(): Buffer {
    if (this.#bytes.length === 0) this.#bytes = Buffer.from(this.#c.memory.buffer);
    return this.#bytes;
  }

  int(at: number): number {
    return this.bytes.readInt32LE(at);
  }

  setInts(at: number, ...values: number[]): void {
    for (const [index, value] of values.entries()) this.bytes.writeInt32LE(value | 0, at + 4 * index);
  }

  long(at: number): number {
    return Number(this.bytes.readBigInt64LE(at));
  }

  setLong(at: number, value: number | bigint): void {
    this.bytes.writeBigInt64LE(BigInt.asIntN(64, BigInt(value)), at);
  }

  read(at: number, length: number): Bytes {
    return this.bytes.toString("latin1", at, at + length);
  }

  write(at: number, data: Bytes): number {
    return this.bytes.write(data, at, "latin1");
  }

  string(at: number): Bytes {
    return this.read(at, this.bytes.indexOf(0, at) - at);
  }

  /** Copies a C string into memory from `malloc`. */
  newString(text: Bytes): number {
    const at = this.#c.malloc(text.length + 1);
    this.write(at, `${text}\0`);
    return at;
  }

  newInts(...values: number[]): number {
    const at = this.#c.malloc(4 * values.length);
    this.setInts(at, ...values);
    return at;
  }
}
