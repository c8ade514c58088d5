import type { Steps } from "../../base/steps.ts";
import type { LineTable } from "../shared/line-table.ts";
import { STRIDE } from "../shared/strides.ts";
import { compareRows } from "./table.ts";

/** Up to so many rows are compared whole, and up to so many digests are sorted by insertion. */
export const FEW_ROWS = 4;
const FEW_DIGESTS = 48;
const LONGEST_SKIP = 64;
/** A digest holds this many bytes of a row, and in its lowest byte how many the row has left, up to one more. */
const DIGEST_BYTES = 3;
/** In place of a group's depth: its rows are equal. */
const SETTLED = -1;

/** Memory for each row: its start, its place in the order, its digest, a spare of these two, and its mark as a tie. */
export const BYTES_PER_ROW = 21;

/** Row numbers, and beside each a number that orders it. */
interface Columns {
  readonly rows: Uint32Array;
  readonly digests: Int32Array;
}

/**
 * A stable radix sort of row numbers. It can pause anywhere, which a native sort cannot. It takes a few bytes of each
 * row into a digest, sorts those without touching the rows, and goes deeper in each group whose digests are equal.
 */
export class RadixSorter {
  readonly #main: Columns;
  /** Scratch space. At the start of a group that waits its turn, it holds the group's end and depth. */
  readonly #spare: Columns;
  readonly #places = new Int32Array(256);
  /** The bits that are set in all the digests of the current group, and in any of them. */
  #inAll = 0;
  #inAny = 0;
  #groupStart = 0;

  constructor(order: Uint32Array) {
    this.#main = { rows: order, digests: new Int32Array(order.length) };
    this.#spare = { rows: new Uint32Array(order.length), digests: new Int32Array(order.length) };
  }

  /** In `ties`, it sets each place whose row equals the one before. */
  *sort(table: LineTable, from: number, to: number, ties?: Uint8Array): Steps {
    const { rows: ends, digests: depths } = this.#spare;
    ends[from] = to;
    depths[from] = 0;
    let work = 0;
    for (let start = from; start < to; ) {
      const end = ends[start];
      const depth = depths[start];
      if (depth === SETTLED) {
        if (ties) for (let at = start + 1; at < end; at++) ties[at] = 1;
        start = end;
      } else if (end - start <= FEW_ROWS) {
        work += this.sortFew(table, start, end, depth, ties);
        start = end;
      } else {
        yield* this.#divide(table, start, end, depth);
        work += 4 * (end - start);
      }
      if (++work < STRIDE) continue;
      yield work >> 5;
      work = 0;
    }
    yield 1 + (work >> 5);
  }

  /** Gives the work done. */
  sortFew(table: LineTable, from: number, to: number, depth: number, ties?: Uint8Array): number {
    const { rows } = this.#main;
    for (let next = from + 1; next < to; next++) {
      const row = rows[next];
      let at = next;
      for (; at > from && compareRows(table, rows[at - 1], row, depth) > 0; at--) rows[at] = rows[at - 1];
      rows[at] = row;
    }
    for (let at = from + 1; ties && at < to; at++) {
      if (compareRows(table, rows[at - 1], rows[at], depth) === 0) ties[at] = 1;
    }
    return (to - from) * (2 + ((table.starts[rows[from] + 1] - table.starts[rows[from]]) >> 6));
  }

  /** Sorts a group by the next bytes in which its rows differ, and so cuts it into smaller ones. */
  *#divide(table: LineTable, start: number, end: number, known: number): Steps {
    let shared = LONGEST_SKIP;
    for (let at = start; at < end && shared > 0; at += STRIDE) {
      if (at > start) yield STRIDE >> 5;
      shared = this.#sharedLength(table, this.#main.rows[start], at, Math.min(end, at + STRIDE), known, shared);
    }
    const depth = known + shared;
    this.#inAll = -1;
    this.#inAny = 0;
    for (let at = start; at < end; at += STRIDE) {
      if (at > start) yield STRIDE >> 5;
      this.#digest(table, at, Math.min(end, at + STRIDE), depth);
    }
    if (end - start <= FEW_DIGESTS) insertionSort(this.#main, start, end);
    else yield* this.#sortDigests(start, end);
    this.#groupStart = start;
    for (let at = start; at < end; at += STRIDE) {
      if (at > start) yield STRIDE >> 5;
      this.#markGroups(at, Math.min(end, at + STRIDE), end, depth + DIGEST_BYTES);
    }
  }

  /** How many bytes from `depth` on, up to `limit`, all these rows share with `model`. */
  #sharedLength(
    { data, starts }: LineTable,
    model: number,
    from: number,
    to: number,
    depth: number,
    limit: number,
  ): number {
    const { bytes, words } = data;
    const { rows } = this.#main;
    const reference = starts[model] + depth;
    let shared = limit;
    for (let at = from; at < to && shared > 0; at++) {
      const start = starts[rows[at]] + depth;
      const most = Math.min(shared, starts[rows[at] + 1] - 1 - start);
      shared = 0;
      while (shared + 4 <= most && words.getInt32(start + shared, true) === words.getInt32(reference + shared, true))
        shared += 4;
      while (shared < most && bytes[start + shared] === bytes[reference + shared]) shared++;
    }
    return shared;
  }

  #digest({ data: { words }, starts }: LineTable, from: number, to: number, depth: number): void {
    const { rows, digests } = this.#main;
    let inAll = this.#inAll;
    let inAny = this.#inAny;
    for (let at = from; at < to; at++) {
      const start = starts[rows[at]] + depth;
      const left = starts[rows[at] + 1] - 1 - start;
      const word = words.getInt32(start);
      const digest = left > DIGEST_BYTES ? (word & ~0xff) | (DIGEST_BYTES + 1) : (word & ~(-1 >>> (8 * left))) | left;
      digests[at] = digest;
      inAll &= digest;
      inAny |= digest;
    }
    this.#inAll = inAll;
    this.#inAny = inAny;
  }

  /** One pass for each byte in which the digests differ, the lowest first. */
  *#sortDigests(start: number, end: number): Steps {
    const places = this.#places;
    let source = this.#main;
    for (let shift = 0; shift < 32; shift += 8) {
      const lowest = (this.#inAll >>> shift) & 0xff;
      const highest = (this.#inAny >>> shift) & 0xff;
      if (lowest === highest) continue;
      const target = source === this.#main ? this.#spare : this.#main;
      for (let byte = lowest; byte <= highest; byte++) places[byte] = 0;
      for (let at = start; at < end; at += STRIDE) {
        if (at > start) yield STRIDE >> 6;
        count(source.digests, at, Math.min(end, at + STRIDE), shift, places);
      }
      for (let byte = lowest, place = start; byte <= highest; byte++) {
        const size = places[byte];
        places[byte] = place;
        place += size;
      }
      for (let at = start; at < end; at += STRIDE) {
        if (at > start) yield STRIDE >> 6;
        distribute(source, target, at, Math.min(end, at + STRIDE), shift, places);
      }
      source = target;
    }
    for (let at = start; at < end && source !== this.#main; at += STRIDE) {
      if (at > start) yield STRIDE >> 6;
      copy(source, this.#main, at, Math.min(end, at + STRIDE));
    }
  }

  #markGroups(from: number, to: number, end: number, depth: number): void {
    const { digests } = this.#main;
    const { rows: ends, digests: depths } = this.#spare;
    let start = this.#groupStart;
    for (let at = from; at < to; at++) {
      if (at + 1 < end && digests[at + 1] === digests[at]) continue;
      ends[start] = at + 1;
      depths[start] = at > start && (digests[at] & 0xff) > DIGEST_BYTES ? depth : SETTLED;
      start = at + 1;
    }
    this.#groupStart = start;
  }
}

function count(digests: Int32Array, from: number, to: number, shift: number, places: Int32Array): void {
  for (let at = from; at < to; at++) places[(digests[at] >>> shift) & 0xff]++;
}

function distribute(
  source: Columns,
  target: Columns,
  from: number,
  to: number,
  shift: number,
  places: Int32Array,
): void {
  const { rows, digests } = source;
  const { rows: sortedRows, digests: sortedDigests } = target;
  for (let at = from; at < to; at++) {
    const digest = digests[at];
    const place = places[(digest >>> shift) & 0xff]++;
    sortedDigests[place] = digest;
    sortedRows[place] = rows[at];
  }
}

function copy(source: Columns, target: Columns, from: number, to: number): void {
  target.rows.set(source.rows.subarray(from, to), from);
  target.digests.set(source.digests.subarray(from, to), from);
}

function insertionSort({ rows, digests }: Columns, from: number, to: number): void {
  for (let next = from + 1; next < to; next++) {
    const row = rows[next];
    const digest = digests[next];
    let at = next;
    for (; at > from && digests[at - 1] >>> 0 > digest >>> 0; at--) {
      digests[at] = digests[at - 1];
      rows[at] = rows[at - 1];
    }
    digests[at] = digest;
    rows[at] = row;
  }
}
