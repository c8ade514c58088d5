import { Buffer } from "#runtime/buffer";
import type { Bytes } from "./bytes.ts";
import { completeNow, type Steps } from "./steps.ts";

/** Room after the last byte, so that loops can take four bytes at a time with no special case for the end. */
const SLACK = 4;
/** From this length on, a native call is quicker than a loop. */
const LONG_COPY = 512;
const LONG_TEXT = 24;
const PIECE_SIZE = 64 * 1024;
const MOVED_PER_STEP = 1024 * 1024;
const EVERY_BYTE = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;

/**
 * A growing array of bytes, for loops that work on many small pieces. Strings suit large pieces better, but each small
 * one costs an object, and more when they are joined.
 */
export class ByteBuffer {
  bytes: Buffer;
  /** The same memory, for taking four bytes at a time. */
  words: DataView;
  length = 0;

  constructor(capacity = 256) {
    this.bytes = Buffer.allocUnsafe(capacity + SLACK);
    this.words = wordsOf(this.bytes);
  }

  /** Makes room for `size` more bytes. Only code that writes to `bytes` itself has to call it. */
  reserve(size: number): void {
    if (this.length + size + SLACK > this.bytes.length) this.#grow(size);
  }

  /** The same for a buffer that may be too large to move in one step. */
  *makeRoom(size: number): Steps {
    if (this.length + size + SLACK > this.bytes.length) yield* this.#move(size);
  }

  #grow(size: number): void {
    completeNow(this.#move(size));
  }

  *#move(size: number): Steps {
    const larger = Buffer.allocUnsafe(2 * this.length + size + SLACK);
    for (let at = 0; at < this.length; at += MOVED_PER_STEP) {
      yield this.bytes.copy(larger, at, at, Math.min(this.length, at + MOVED_PER_STEP)) >> 10;
    }
    this.bytes = larger;
    this.words = wordsOf(larger);
  }

  /** Replaces the contents. */
  load(text: Bytes): this {
    this.length = 0;
    this.add(text);
    return this;
  }

  addByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  add(text: Bytes): void {
    const size = text.length;
    this.reserve(size);
    const { bytes, length } = this;
    if (size >= LONG_TEXT) bytes.write(text, length, "latin1");
    else for (let at = 0; at < size; at++) bytes[length + at] = text.charCodeAt(at);
    this.length = length + size;
  }

  /** A safe integer in decimal, with spaces before it up to `width`. */
  addInteger(value: number, width = 0): void {
    if (value < 0 || value > 0x7fffffff) {
      this.add(String(value).padStart(width));
      return;
    }
    let digits = 1;
    for (let power = 10; power <= value; power *= 10) digits++;
    this.addRepeated(0x20, Math.max(digits, width));
    const { bytes, length } = this;
    for (let at = length - 1, rest = value | 0; at >= length - digits; at--) {
      const tens = (rest / 10) | 0;
      bytes[at] = 0x30 + rest - 10 * tens;
      rest = tens;
    }
  }

  addRepeated(byte: number, count: number): void {
    this.reserve(count);
    const { words, length } = this;
    const word = Math.imul(byte, EVERY_BYTE);
    for (let at = 0; at < count; at += 4) words.setInt32(length + at, word, true);
    this.length = length + count;
  }

  /** Adds the bytes from `start` up to `end` of `source`, which must have three more bytes after those. */
  addRange(source: Pick<ByteBuffer, "bytes" | "words">, start: number, end: number): void {
    const size = end - start;
    this.reserve(size);
    const { words, length } = this;
    const from = source.words;
    if (size >= LONG_COPY) source.bytes.copy(this.bytes, length, start, end);
    else for (let at = 0; at < size; at += 4) words.setInt32(length + at, from.getInt32(start + at, true), true);
    this.length = length + size;
  }

  addSpan({ source, start, end }: Span): void {
    this.addRange(source, start, end);
  }

  /** Where `byte` or `other` first comes from `start` on, or `end` if neither comes before that. */
  find(start: number, end: number, byte: number, other = byte): number {
    const { words } = this;
    const first = Math.imul(byte, EVERY_BYTE);
    const second = Math.imul(other, EVERY_BYTE);
    for (let at = start; at < end; at += 4) {
      const word = words.getInt32(at, true);
      const found = bytesBelow(word ^ first, EVERY_BYTE) | bytesBelow(word ^ second, EVERY_BYTE);
      if (found !== 0) return Math.min(end, at + lowestByte(found));
    }
    return end;
  }

  /** The same for a byte that is less than `limit`, which is at most 128. */
  findBelow(start: number, end: number, limit: number): number {
    const { words } = this;
    const limits = Math.imul(limit, EVERY_BYTE);
    for (let at = start; at < end; at += 4) {
      const found = bytesBelow(words.getInt32(at, true), limits);
      if (found !== 0) return Math.min(end, at + lowestByte(found));
    }
    return end;
  }

  text(start = 0, end = this.length): Bytes {
    return this.bytes.toString("latin1", start, end);
  }

  /** The same in pieces of a bounded size. */
  *pieces(start = 0, end = this.length): Generator<Bytes> {
    for (let at = start; at < end; at += PIECE_SIZE) yield this.text(at, Math.min(end, at + PIECE_SIZE));
  }

  /** Gives the contents, and empties the buffer. */
  take(): Bytes {
    const text = this.text();
    this.length = 0;
    return text;
  }
}

/** The bytes of a buffer from `start` up to `end`. */
export interface Span {
  readonly source: ByteBuffer;
  readonly start: number;
  readonly end: number;
}

export function spanOf(text: Bytes): Span {
  return { source: new ByteBuffer(text.length).load(text), start: 0, end: text.length };
}

/** Byte order, as a number below, at or above zero. */
export function compareSpans(a: Span, b: Span): number {
  return compareRanges(a.source, a.start, a.end, b.source, b.start, b.end);
}

export function compareRanges(
  a: ByteBuffer,
  startA: number,
  endA: number,
  b: ByteBuffer,
  startB: number,
  endB: number,
): number {
  const shared = Math.min(endA - startA, endB - startB);
  if (shared >= LONG_COPY) return a.bytes.compare(b.bytes, startB, endB, startA, endA);
  for (let at = 0; at < shared; at += 4) {
    const differing = a.words.getInt32(startA + at, true) ^ b.words.getInt32(startB + at, true);
    if (differing === 0) continue;
    const first = at + lowestByte(differing);
    if (first < shared) return a.bytes[startA + first] - b.bytes[startB + first];
  }
  return endA - startA - (endB - startB);
}

export function wordsOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The place of the lowest byte that is not 0. */
function lowestByte(word: number): number {
  return (31 - Math.clz32(word & -word)) >> 3;
}

/** Sets the high bit of the lowest byte that is less than its limit. Bits above that one mean nothing. */
function bytesBelow(word: number, limits: number): number {
  return (word - limits) & ~word & HIGH_BITS;
}
