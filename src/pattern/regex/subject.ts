import { type Bytes, isAscii, type Text } from "../../base/bytes.ts";
import { type Encoding, widthOf } from "../chars.ts";

/** Bytes to search, with what has been learnt of them, as one subject is often searched many times. */
export class Subject {
  bytes: Bytes;
  /** Whether characters past ASCII occur, and matter. If so `text` is decoded, and has offsets of its own. */
  readonly wide: boolean;
  readonly #encoding: Encoding;
  #text: Text | undefined;
  // One position, as an offset and as an index. Searches move forwards, so the next one asked for is near.
  #offset = 0;
  #index = 0;

  constructor(bytes: Bytes, widthMatters: boolean, encoding: Encoding) {
    this.#encoding = encoding;
    this.bytes = bytes;
    this.wide = widthMatters && !isAscii(bytes);
  }

  get text(): string {
    if (!this.wide) return this.bytes;
    this.#text ??= this.#encoding.decode(this.bytes);
    return this.#text;
  }

  /** From an offset in `bytes` to an index in `text`. */
  indexAt(wanted: number): number {
    if (!this.wide) return wanted;
    while (this.#offset > wanted) this.#offset -= this.#bytesAt(--this.#index);
    while (this.#offset < wanted || this.#splitsPair()) this.#offset += this.#bytesAt(this.#index++);
    return this.#index;
  }

  offsetAt(index: number): number {
    if (!this.wide) return index;
    while (this.#index > index) this.#offset -= this.#bytesAt(--this.#index);
    while (this.#index < index) this.#offset += this.#bytesAt(this.#index++);
    return this.#offset;
  }

  #splitsPair(): boolean {
    return this.text.charCodeAt(this.#index - 1) >> 10 === 0xd800 >> 10;
  }

  /** The two halves of a surrogate pair count as 3 and 1. */
  #bytesAt(index: number): number {
    const unit = this.text.charCodeAt(index);
    return unit >> 10 === 0xdc00 >> 10 ? 1 : widthOf(unit);
  }
}
