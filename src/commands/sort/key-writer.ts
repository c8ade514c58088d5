import { Buffer } from "#runtime/buffer";

/**
 * Builds sort keys whose plain byte order is the order wanted. No key that it writes is the start of another,
 * so keys can follow each other, and inverting one reverses its order.
 */
export class KeyWriter {
  #bytes = Buffer.allocUnsafe(2048);
  length = 0;

  /** Makes room; the other methods do not check. */
  reserve(size: number): void {
    if (this.length + size <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * this.length + size);
    this.#bytes.copy(larger, 0, 0, this.length);
    this.#bytes = larger;
  }

  byte(value: number): void {
    this.#bytes[this.length++] = value;
  }

  /** One byte for the usual small values, and five for the rest. */
  integer(value: number): void {
    if (Math.abs(value) < 100) {
      this.byte(0x80 + value);
      return;
    }
    this.byte(value < 0 ? 0 : 0xff);
    this.length = this.#bytes.writeInt32BE(Math.max(-(2 ** 31), Math.min(value, 2 ** 31 - 1)), this.length);
  }

  /** The bytes, then a 0. To keep that smallest, 0 and 1 are written as two bytes. */
  text(source: Uint8Array, start: number, end: number): void {
    const bytes = this.#bytes;
    let length = this.length;
    for (let at = start; at < end; at++) {
      if (source[at] < 2) bytes[length++] = 1;
      bytes[length++] = source[at];
    }
    bytes[length] = 0;
    this.length = length + 1;
  }

  invertFrom(start: number): void {
    const bytes = this.#bytes;
    for (let at = start; at < this.length; at++) bytes[at] ^= 0xff;
  }

  /** A copy of what was written, after which it starts afresh. */
  take(): Buffer {
    const written = Buffer.from(this.#bytes.subarray(0, this.length));
    this.length = 0;
    return written;
  }
}
