import type { Steps } from "../../base/steps.ts";
import type { LineTable } from "../shared/line-table.ts";
import { inStrides } from "../shared/strides.ts";

/** Only this much of a line is hashed, so that hashing is a short step. */
const LONGEST_HASHED = 64 * 1024;
const BYTES_PER_STEP = 64 * 1024;

/** Gives lines numbers from 0 up, which are equal where the lines are. */
export class Numbering {
  /** How many different lines it has seen. */
  size = 0;
  readonly #tables: LineTable[] = [];
  /** A hash table of numbers plus one, where 0 is a free slot. */
  readonly #slots: Int32Array;
  /** For each number: its hash, and the table and the index of its first line. */
  readonly #hashes: Int32Array;
  readonly #owners: Uint8Array;
  readonly #firsts: Int32Array;
  /** Random, so that no input is known to make lines collide. */
  readonly #seed = (Math.random() * 2 ** 32) | 0;

  /** It takes at most `capacity` lines. */
  constructor(capacity: number) {
    this.#slots = new Int32Array(4 << (31 - Math.clz32(capacity + 1)));
    this.#hashes = new Int32Array(capacity);
    this.#owners = new Uint8Array(capacity);
    this.#firsts = new Int32Array(capacity);
  }

  /** The numbers of the lines from `first` up to `end`. */
  *add(table: LineTable, first: number, end: number): Steps<Int32Array> {
    const numbers = new Int32Array(end - first);
    this.#tables.push(table);
    for (let index = first; index < end; ) {
      index = this.#addSome(table, index, end, numbers.subarray(index - first));
      yield BYTES_PER_STEP >> 8;
    }
    return numbers;
  }

  /** The number of a line, or -1 if none like it was added. */
  find(table: LineTable, index: number): number {
    return this.#slots[this.#slotOf(table, index, this.#hash(table, index))] - 1;
  }

  /** Gives where it stopped. */
  #addSome(table: LineTable, first: number, end: number, numbers: Int32Array): number {
    const limit = table.starts[first] + BYTES_PER_STEP;
    let index = first;
    for (; index < end && table.starts[index] < limit && index - first < BYTES_PER_STEP; index++) {
      // A line mostly follows the one that it followed before, which saves the look-up.
      const guess = index > first ? numbers[index - first - 1] + 1 : this.size;
      if (guess < this.size && this.#isLike(guess, table, index)) {
        numbers[index - first] = guess;
        continue;
      }
      const hash = this.#hash(table, index);
      const slot = this.#slotOf(table, index, hash);
      if (this.#slots[slot] === 0) {
        this.#hashes[this.size] = hash;
        this.#owners[this.size] = this.#tables.length - 1;
        this.#firsts[this.size] = index;
        this.#slots[slot] = ++this.size;
      }
      numbers[index - first] = this.#slots[slot] - 1;
    }
    return index;
  }

  #hash({ data: { words, bytes }, starts }: LineTable, index: number): number {
    const length = starts[index + 1] - starts[index];
    const end = starts[index] + Math.min(length, LONGEST_HASHED);
    let hash = this.#seed ^ length;
    let at = starts[index];
    for (; at + 4 <= end; at += 4) hash = mix(hash, words.getInt32(at, true));
    let rest = 0;
    for (; at < end; at++) rest = (rest << 8) | bytes[at];
    return mix(mix(hash, rest), 0);
  }

  #slotOf(table: LineTable, index: number, hash: number): number {
    const mask = this.#slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const number = this.#slots[slot] - 1;
      if (number < 0 || (this.#hashes[number] === hash && this.#isLike(number, table, index))) return slot;
    }
  }

  #isLike(number: number, table: LineTable, index: number): boolean {
    return table.equals(index, this.#tables[this.#owners[number]], this.#firsts[number]);
  }
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Where each number occurs in a list. Those of `n` are `places[starts[n]]` up to `places[starts[n + 1]]`, in order. */
export interface Occurrences {
  readonly starts: Int32Array;
  readonly places: Int32Array;
}

/** All the numbers are less than `kinds`. */
export function* occurrencesIn(numbers: Int32Array, kinds: number): Steps<Occurrences> {
  const starts = new Int32Array(kinds + 2);
  const places = new Int32Array(numbers.length);
  yield* inStrides(numbers.length, (from, to) => {
    for (let at = from; at < to; at++) starts[numbers[at] + 2]++;
  });
  yield* inStrides(kinds, (from, to) => {
    for (let at = from; at < to; at++) starts[at + 2] += starts[at + 1];
  });
  yield* inStrides(numbers.length, (from, to) => {
    for (let at = from; at < to; at++) places[starts[numbers[at] + 1]++] = at;
  });
  return { starts, places };
}

/** In a stretch of an ascending list, the index of the first value that is not less than `least`, or `end`. */
export function lowerBound(values: Int32Array, start: number, end: number, least: number): number {
  let low = start;
  for (let high = end; low < high; ) {
    const middle = (low + high) >>> 1;
    if (values[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}
