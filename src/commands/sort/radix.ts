import type { Steps } from "../../base/steps.ts";
import { compareRows, rowLength, type Table } from "./table.ts";

/** Rows handled between two pauses. */
const STRIDE = 8192;
const FEW_ROWS = 12;
const LONGEST_SKIP = 64;

/** Memory for each row: its start, its place in the order, a spare place, its bucket, and its mark as a tie. */
export const BYTES_PER_ROW = 15;

/** A stable radix sort of row numbers, from the first byte on. It can pause anywhere, which a native sort cannot. */
export class RadixSorter {
  readonly order: Uint32Array;
  readonly #spare: Uint32Array;
  /** A row's byte at the current depth, plus one; 0 where the row has ended. */
  readonly #buckets: Uint16Array;
  readonly #places = new Uint32Array(257);
  #lowest = 0;
  #highest = 0;

  constructor(order: Uint32Array) {
    this.order = order;
    this.#spare = new Uint32Array(order.length);
    this.#buckets = new Uint16Array(order.length);
  }

  /** In `ties`, it sets each place whose row equals the one before. */
  *sort(table: Table, from: number, to: number, ties?: Uint8Array): Steps {
    const pending = [{ start: from, end: to, depth: 0 }];
    let work = 0;
    for (let range = pending.pop(); range; range = pending.pop()) {
      const { start, end } = range;
      if (work > STRIDE) {
        yield work >> 5;
        work = 0;
      }
      if (end - start <= FEW_ROWS) {
        work += this.#insertionSort(table, start, end, range.depth);
        for (let at = start + 1; ties && at < end; at++) {
          if (compareRows(table, this.order[at - 1], this.order[at], range.depth) === 0) ties[at] = 1;
        }
        continue;
      }
      let shared = LONGEST_SKIP;
      for (let at = start; at < end && shared > 0; at += STRIDE) {
        if (at > start) yield STRIDE >> 5;
        shared = this.#sharedLength(table, this.order[start], at, Math.min(end, at + STRIDE), range.depth, shared);
      }
      const depth = range.depth + shared;
      work += (end - start) * (1 + (shared >> 2));
      this.#lowest = 256;
      this.#highest = 0;
      for (let at = start; at < end; at += STRIDE) {
        if (at > start) yield STRIDE >> 5;
        this.#count(table, at, Math.min(end, at + STRIDE), depth);
      }
      for (let bucket = this.#lowest, place = start; bucket <= this.#highest; bucket++) {
        const size = this.#places[bucket];
        if (size > 1 && bucket > 0) pending.push({ start: place, end: place + size, depth: depth + 1 });
        else if (size > 1) ties?.fill(1, place + 1, place + size);
        this.#places[bucket] = place;
        place += size;
      }
      for (let at = start; at < end; at += STRIDE) {
        if (at > start) yield STRIDE >> 5;
        this.#distribute(at, Math.min(end, at + STRIDE));
      }
      this.order.set(this.#spare.subarray(start, end), start);
      this.#places.fill(0, this.#lowest, this.#highest + 1);
    }
    yield 1 + (work >> 5);
  }

  /** How many bytes from `depth` on, up to `limit`, all these rows share with `model`. */
  #sharedLength(
    { bytes, words, starts }: Table,
    model: number,
    from: number,
    to: number,
    depth: number,
    limit: number,
  ): number {
    const reference = starts[model] + depth;
    let shared = limit;
    for (let at = from; at < to && shared > 0; at++) {
      const start = starts[this.order[at]] + depth;
      const most = Math.min(shared, starts[this.order[at] + 1] - 1 - start);
      shared = 0;
      while (shared + 4 <= most && words.getInt32(start + shared, true) === words.getInt32(reference + shared, true))
        shared += 4;
      while (shared < most && bytes[start + shared] === bytes[reference + shared]) shared++;
    }
    return shared;
  }

  #count({ bytes, starts }: Table, from: number, to: number, depth: number): void {
    const { order } = this;
    for (let at = from; at < to; at++) {
      const position = starts[order[at]] + depth;
      const bucket = position + 1 < starts[order[at] + 1] ? bytes[position] + 1 : 0;
      this.#buckets[at] = bucket;
      if (this.#places[bucket]++ > 0) continue;
      this.#lowest = Math.min(this.#lowest, bucket);
      this.#highest = Math.max(this.#highest, bucket);
    }
  }

  #distribute(from: number, to: number): void {
    for (let at = from; at < to; at++) this.#spare[this.#places[this.#buckets[at]]++] = this.order[at];
  }

  /** Gives the work done. */
  #insertionSort(table: Table, from: number, to: number, depth: number): number {
    const { order } = this;
    for (let next = from + 1; next < to; next++) {
      const row = order[next];
      let at = next;
      for (; at > from && compareRows(table, order[at - 1], row, depth) > 0; at--) order[at] = order[at - 1];
      order[at] = row;
    }
    return to > from ? (to - from) * (2 + (rowLength(table, order[from]) >> 6)) : 0;
  }
}
