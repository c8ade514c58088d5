import type { Steps } from "../../../base/steps.ts";
import { Corrupt } from "../deflate.ts";
import * as lzma from "./model.ts";

export const CORRUPT = "Compressed data is corrupt";
const BYTES_PER_STEP = 16 * 1024;

/** The output so far, as far back as matches may reach. */
export interface Window {
  bytes: Uint8Array;
  end: number;
  /** The position of `bytes[0]` in the whole output, of which only the lowest bits matter. */
  offset: number;
}

/** Expands one LZMA chunk of `size` bytes onto the end of the window, which has room for it. */
export function* decodeChunk(model: lzma.Model, packed: Uint8Array, window: Window, size: number): Steps {
  const decoder = new Decoder(model, packed);
  const end = window.end + size;
  while (window.end < end) {
    decoder.fill(window, Math.min(end, window.end + BYTES_PER_STEP), end);
    yield BYTES_PER_STEP >> 6;
  }
  if (!decoder.isFinished) throw new Corrupt(CORRUPT);
}

class Decoder {
  readonly #model: lzma.Model;
  readonly #probabilities: Uint16Array;
  readonly #packed: Uint8Array;
  #at = 5;
  /** These two are unsigned, but kept as signed integers, which need no memory of their own. */
  #range = -1;
  #code: number;

  constructor(model: lzma.Model, packed: Uint8Array) {
    this.#model = model;
    this.#probabilities = model.probabilities;
    this.#packed = packed;
    this.#code = (packed[1] << 24) | (packed[2] << 16) | (packed[3] << 8) | packed[4];
  }

  get isFinished(): boolean {
    return this.#at === this.#packed.length && this.#code === 0;
  }

  /** Decodes until the window's end has passed `goal`. No match may pass `limit`. */
  fill(window: Window, goal: number, limit: number): void {
    const model = this.#model;
    const { bytes, offset } = window;
    let { end } = window;
    while (end < goal) {
      const phase = (offset + end) & model.positionMask;
      if (this.#bit(lzma.IS_MATCH + 16 * model.state + phase) === 0) {
        const table = model.literalTable(offset + end, end > 0 ? bytes[end - 1] : 0);
        bytes[end] = this.#literal(table, model.followsMatch ? bytes[end - model.distances[0]] : -1);
        end++;
        model.sawLiteral();
        continue;
      }
      const stop = end + this.#match(phase);
      const distance = model.distances[0];
      if (distance > end || stop > limit) throw new Corrupt(CORRUPT);
      for (; end < stop; end++) bytes[end] = bytes[end - distance];
    }
    window.end = end;
  }

  /** `expected` is the byte that would have continued the last match, or -1. */
  #literal(table: number, expected: number): number {
    let symbol = 1;
    for (let shift = 7; expected >= 0 && shift >= 0; shift--) {
      const expectedBit = (expected >> shift) & 1;
      symbol = (symbol << 1) | this.#bit(table + ((1 + expectedBit) << 8) + symbol);
      if ((symbol & 1) !== expectedBit) break;
    }
    return this.#descend(table, symbol, 0x100);
  }

  /** Gives the length, and leaves the distance first in the model's. */
  #match(phase: number): number {
    const model = this.#model;
    const { state } = model;
    if (this.#bit(lzma.IS_REPEAT + state) === 0) {
      const length = this.#length(lzma.MATCH_LENGTH, phase);
      model.sawMatch(this.#distance(length) + 1);
      return length;
    }
    if (this.#bit(lzma.IS_OLDER_THAN_0 + state)) {
      model.sawRepeat(this.#bit(lzma.IS_OLDER_THAN_1 + state) ? 2 + this.#bit(lzma.IS_OLDER_THAN_2 + state) : 1);
    } else if (this.#bit(lzma.IS_LONG_REPEAT + 16 * state + phase)) model.sawRepeat(0);
    else {
      model.sawRepeatedByte();
      return 1;
    }
    return this.#length(lzma.REPEAT_LENGTH, phase);
  }

  #length(table: number, phase: number): number {
    if (this.#bit(table) === 0) return 2 + this.#tree(table + lzma.SHORT_LENGTHS + 8 * phase, 3);
    if (this.#bit(table + 1) === 0) return 10 + this.#tree(table + lzma.MEDIUM_LENGTHS + 8 * phase, 3);
    return 18 + this.#tree(table + lzma.LONG_LENGTHS, 8);
  }

  #distance(length: number): number {
    const slot = this.#tree(this.#model.slotTable(length), 6);
    if (slot < 4) return slot;
    const bits = (slot >> 1) - 1;
    const base = ((2 | (slot & 1)) << bits) >>> 0;
    if (slot < lzma.FIRST_DIRECT_SLOT) return base + this.#reverseTree(lzma.DISTANCE_BITS + base - slot, bits);
    const high = this.#direct(bits - lzma.ALIGN_BITS) << lzma.ALIGN_BITS;
    return base + high + this.#reverseTree(lzma.ALIGN, lzma.ALIGN_BITS);
  }

  #bit(index: number): number {
    return this.#tree(index - 1, 1);
  }

  #tree(table: number, bits: number): number {
    return this.#descend(table, 1, 1 << bits) - (1 << bits);
  }

  #reverseTree(table: number, bits: number): number {
    let value = 0;
    for (let node = this.#tree(table, bits), left = bits; left > 0; left--, node >>= 1)
      value = (value << 1) | (node & 1);
    return value;
  }

  #direct(bits: number): number {
    let value = 0;
    for (let left = bits; left > 0; left--) {
      const range = this.#range >>> 1;
      const rest = (this.#code - range) | 0;
      const borrow = rest >> 31;
      this.#range = range;
      this.#code = (rest + (range & borrow)) | 0;
      value = (value << 1) + 1 + borrow;
      if (range >= lzma.RANGE_FLOOR) continue;
      this.#range <<= 8;
      this.#code = (this.#code << 8) | this.#packed[this.#at++];
    }
    return value;
  }

  /** Decodes bits down a tree from `first`, and gives the leaf. It has no branch on a bit, which could not be predicted. */
  #descend(table: number, first: number, firstLeaf: number): number {
    const probabilities = this.#probabilities;
    let range = this.#range | 0;
    let code = this.#code | 0;
    let node = first;
    while (node < firstLeaf) {
      const probability = probabilities[table + node];
      const bound = Math.imul(range >>> lzma.PROBABILITY_BITS, probability);
      const bit = notBelow(code, bound);
      range = (bound + ((range - bound - bound) & (0 - bit))) | 0;
      code = (code - (bound & (0 - bit))) | 0;
      probabilities[table + node] = lzma.adapted(probability, bit);
      node = (node << 1) | bit;
      if (range >>> 0 >= lzma.RANGE_FLOOR) continue;
      range <<= 8;
      code = (code << 8) | this.#packed[this.#at++];
    }
    this.#range = range;
    this.#code = code;
    return node;
  }
}

/** 1 if `a` is at least `b` as unsigned numbers, and otherwise 0. */
function notBelow(a: number, b: number): number {
  return +(a >>> 0 >= b >>> 0);
}
