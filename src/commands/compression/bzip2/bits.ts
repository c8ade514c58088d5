import { Buffer } from "#runtime/buffer";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import type { Input } from "../../../kernel/streams.ts";
import { Corrupt, TRUNCATED } from "../deflate.ts";

// bzip2 packs its fields with no regard to bytes, the highest bit first. One field has at most 24 bits.

export class BitWriter {
  #bytes = Buffer.allocUnsafe(1024);
  #length = 0;
  #bits = 0;
  #held = 0;

  put(count: number, value: number): void {
    if (this.#length + 4 > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * this.#bytes.length);
    this.#bits = (this.#bits << count) | value;
    for (this.#held += count; this.#held >= 8; this.#held -= 8)
      this.#bytes[this.#length++] = this.#bits >>> (this.#held - 8);
  }

  putWord(value: number): void {
    this.put(16, value >>> 16);
    this.put(16, value & 0xffff);
  }

  /** The whole bytes written since the last call. */
  take(): Bytes {
    const text = this.#bytes.toString("latin1", 0, this.#length);
    this.#length = 0;
    return text;
  }
}

export class BitReader {
  readonly #input: Input;
  #bytes: Buffer = Buffer.alloc(0);
  #ended = false;
  #at = 0;
  #bits = 0;
  #held = 0;

  constructor(input: Input) {
    this.#input = input;
  }

  /** Reads ahead, so that the next `size` bytes can be taken without waiting. Gives how many are at hand. */
  async prepare(size: number): Promise<number> {
    if (!this.#ended && this.#bytes.length - this.#at < size) {
      const pieces = [this.#bytes.subarray(this.#at)];
      for (let added = 0; added < size && !this.#ended; ) {
        const chunk = await this.#input.read();
        pieces.push(toBuffer(chunk));
        added += chunk.length;
        this.#ended = chunk === "";
      }
      this.#bytes = Buffer.concat(pieces);
      this.#at = 0;
    }
    return this.#bytes.length - this.#at;
  }

  get(count: number): number {
    for (; this.#held < count; this.#held += 8) {
      if (this.#at === this.#bytes.length) throw new Corrupt(TRUNCATED);
      this.#bits = (this.#bits << 8) | this.#bytes[this.#at++];
    }
    this.#held -= count;
    return (this.#bits >>> this.#held) & ((1 << count) - 1);
  }

  /** The next bits, without taking them. Those past the end of the input mean nothing. */
  peek(count: number): number {
    for (; this.#held < count && this.#at < this.#bytes.length; this.#held += 8) {
      this.#bits = (this.#bits << 8) | this.#bytes[this.#at++];
    }
    return (this.#bits << (32 - this.#held)) >>> (32 - count);
  }

  getWord(): number {
    return (this.get(16) << 16) | this.get(16);
  }

  skipToByte(): void {
    this.#held = 0;
  }
}
