import { type Bytes, fromBuffer } from "../../../base/bytes.ts";
import type { Steps } from "../../../base/steps.ts";
import type { MatchFinder } from "../match-finder.ts";
import * as lzma from "./model.ts";

/** LZMA2 bounds a chunk on both sides. Each leaves room for one more symbol. */
const MOST_PACKED = 2 ** 16 - 64;
const MOST_PLAIN = 2 ** 21 - lzma.MAX_LENGTH;
const SYMBOLS_PER_STEP = 1024;

/** Compresses from `start` on, as much as one chunk holds. It always takes the longest match that it finds. */
export function* encodeChunk(
  model: lzma.Model,
  finder: MatchFinder,
  data: Uint8Array,
  start: number,
): Steps<{ packed: Bytes; end: number }> {
  const encoder = new Encoder(model);
  const goal = Math.min(data.length, start + MOST_PLAIN);
  let at = start;
  for (let count = 1; at < goal && encoder.size < MOST_PACKED; count++) {
    at += encoder.symbol(finder, data, at);
    if (count % SYMBOLS_PER_STEP === 0) yield SYMBOLS_PER_STEP >> 2;
  }
  return { packed: encoder.finish(), end: at };
}

class Encoder {
  readonly #model: lzma.Model;
  readonly #packed = new Uint8Array(2 ** 16);
  /** The stream begins with a zero byte. */
  size = 1;
  #low = 0;
  #range = 0xffffffff;

  constructor(model: lzma.Model) {
    this.#model = model;
  }

  /** Encodes a literal or a match, and gives how many bytes it covers. */
  symbol(finder: MatchFinder, data: Uint8Array, at: number): number {
    const model = this.#model;
    const longest = Math.min(lzma.MAX_LENGTH, data.length - at);
    const length = finder.find(at, longest);
    let repeat = 0;
    let repeatLength = 0;
    for (let index = 0; index < 4 && at > 0; index++) {
      const found = finder.lengthAt(at, model.distances[index], longest);
      if (found > repeatLength) [repeat, repeatLength] = [index, found];
    }
    const phase = at & model.positionMask;
    // A distance that was used lately costs so little that a shorter match with it is the better one.
    const repeats = repeatLength >= lzma.MIN_LENGTH && repeatLength + 2 >= length;
    this.#bit(lzma.IS_MATCH + 16 * model.state + phase, repeats || length > 0 ? 1 : 0);
    if (repeats) this.#repeat(repeat, repeatLength, phase);
    else if (length > 0) this.#match(finder.distance, length, phase);
    else this.#literal(data, at);
    return repeats ? repeatLength : length || 1;
  }

  finish(): Bytes {
    for (let left = 4; left > 0; left--) this.#shift();
    return fromBuffer(this.#packed.subarray(0, this.size));
  }

  #literal(data: Uint8Array, at: number): void {
    const model = this.#model;
    const table = model.literalTable(at, at > 0 ? data[at - 1] : 0);
    let expected = model.followsMatch ? data[at - model.distances[0]] : -1;
    for (let symbol = 1, shift = 7; shift >= 0; shift--) {
      const bit = (data[at] >> shift) & 1;
      const expectedBit = (expected >> shift) & 1;
      this.#bit(table + (expected < 0 ? 0 : (1 + expectedBit) << 8) + symbol, bit);
      if (bit !== expectedBit) expected = -1;
      symbol = (symbol << 1) | bit;
    }
    model.sawLiteral();
  }

  #repeat(index: number, length: number, phase: number): void {
    const { state } = this.#model;
    this.#bit(lzma.IS_REPEAT + state, 1);
    this.#bit(lzma.IS_OLDER_THAN_0 + state, index > 0 ? 1 : 0);
    if (index === 0) this.#bit(lzma.IS_LONG_REPEAT + 16 * state + phase, 1);
    else this.#bit(lzma.IS_OLDER_THAN_1 + state, index > 1 ? 1 : 0);
    if (index > 1) this.#bit(lzma.IS_OLDER_THAN_2 + state, index - 2);
    this.#length(lzma.REPEAT_LENGTH, length, phase);
    this.#model.sawRepeat(index);
  }

  #match(distance: number, length: number, phase: number): void {
    const model = this.#model;
    this.#bit(lzma.IS_REPEAT + model.state, 0);
    this.#length(lzma.MATCH_LENGTH, length, phase);
    model.sawMatch(distance);
    const value = distance - 1;
    const bits = 30 - Math.clz32(value);
    const slot = value < 4 ? value : 2 * (bits + 1) + ((value >> bits) & 1);
    this.#tree(model.slotTable(length), 6, slot);
    if (slot < 4) return;
    const base = (2 | (slot & 1)) << bits;
    if (slot < lzma.FIRST_DIRECT_SLOT) this.#reverseTree(lzma.DISTANCE_BITS + base - slot, bits, value);
    else {
      for (let shift = bits - 1; shift >= lzma.ALIGN_BITS; shift--) {
        this.#range >>>= 1;
        this.#low += ((value >> shift) & 1) * this.#range;
        this.#normalise();
      }
      this.#reverseTree(lzma.ALIGN, lzma.ALIGN_BITS, value);
    }
  }

  #length(table: number, length: number, phase: number): void {
    this.#bit(table, length < 10 ? 0 : 1);
    if (length >= 10) this.#bit(table + 1, length < 18 ? 0 : 1);
    if (length < 10) this.#tree(table + lzma.SHORT_LENGTHS + 8 * phase, 3, length - 2);
    else if (length < 18) this.#tree(table + lzma.MEDIUM_LENGTHS + 8 * phase, 3, length - 10);
    else this.#tree(table + lzma.LONG_LENGTHS, 8, length - 18);
  }

  #tree(table: number, bits: number, value: number): void {
    for (let shift = bits - 1; shift >= 0; shift--) {
      this.#bit(table + ((value | (1 << bits)) >> (shift + 1)), (value >> shift) & 1);
    }
  }

  #reverseTree(table: number, bits: number, value: number): void {
    for (let node = 1, shift = 0; shift < bits; shift++) {
      const bit = (value >> shift) & 1;
      this.#bit(table + node, bit);
      node = (node << 1) | bit;
    }
  }

  #bit(index: number, bit: number): void {
    const { probabilities } = this.#model;
    const bound = (this.#range >>> lzma.PROBABILITY_BITS) * probabilities[index];
    this.#low += bit * bound;
    this.#range = bit ? this.#range - bound : bound;
    probabilities[index] = lzma.adapted(probabilities[index], bit);
    this.#normalise();
  }

  #normalise(): void {
    if (this.#range >= lzma.RANGE_FLOOR) return;
    this.#range *= 256;
    this.#shift();
  }

  /** Writes the top byte of `low`. A carry out of it runs back through the bytes already written. */
  #shift(): void {
    const packed = this.#packed;
    const top = Math.floor(this.#low / lzma.RANGE_FLOOR);
    for (let at = this.size - 1; top > 0xff && packed[at]++ === 0xff; ) at--;
    packed[this.size++] = top;
    this.#low = (this.#low % lzma.RANGE_FLOOR) * 256;
  }
}
