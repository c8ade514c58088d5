import type { BitReader } from "./bits.ts";
import { damaged, LONGEST_CODE } from "./format.ts";

/** The length of each symbol's code. Every symbol gets one. */
export function codeLengths(counts: Uint32Array): Uint8Array {
  // Evening out the counts shortens the longest codes.
  for (let divisor = 1; ; divisor *= 2) {
    const lengths = new Uint8Array(counts.length);
    const trees = Array.from(counts, (count, symbol) => ({
      weight: Math.ceil(count / divisor) || 1,
      symbols: [symbol],
    }));
    trees.sort((a, b) => b.weight - a.weight);
    while (trees.length > 1) {
      const [a, b] = trees.splice(-2);
      const joined = { weight: a.weight + b.weight, symbols: a.symbols.concat(b.symbols) };
      for (const symbol of joined.symbols) lengths[symbol]++;
      trees.splice(trees.findLastIndex(({ weight }) => weight > joined.weight) + 1, 0, joined);
    }
    if (Math.max(...lengths) <= LONGEST_CODE) return lengths;
  }
}

/** Codes are dealt out by length, and then by symbol. */
function inCodeOrder(lengths: Uint8Array): number[] {
  return [...lengths.keys()].sort((a, b) => lengths[a] - lengths[b]);
}

export function codesFor(lengths: Uint8Array): Uint32Array {
  const codes = new Uint32Array(lengths.length);
  let next = 0;
  for (const symbol of inCodeOrder(lengths)) {
    const unused = LONGEST_CODE - lengths[symbol];
    codes[symbol] = next >> unused;
    next += 1 << unused;
  }
  return codes;
}

/** Codes up to this long are found in one look-up. */
const SHORT_CODE = 9;

export class Decoder {
  readonly #symbols: readonly number[];
  /** How many codes have each length. */
  readonly #counts = new Uint16Array(LONGEST_CODE + 1);
  /** By the next bits: a symbol above the length of its code, or 0 if that is longer. */
  readonly #short = new Uint16Array(1 << SHORT_CODE);

  constructor(lengths: Uint8Array) {
    this.#symbols = inCodeOrder(lengths);
    for (const length of lengths) this.#counts[length]++;
    let start = 0;
    for (const symbol of this.#symbols.filter((each) => lengths[each] <= SHORT_CODE)) {
      const end = start + (1 << (SHORT_CODE - lengths[symbol]));
      this.#short.fill((symbol << 4) | lengths[symbol], start, end);
      start = end;
    }
  }

  read(bits: BitReader): number {
    const entry = this.#short[bits.peek(SHORT_CODE)];
    if (entry === 0) return this.#readLong(bits);
    bits.get(entry & 0xf);
    return entry >> 4;
  }

  #readLong(bits: BitReader): number {
    for (let length = 1, rank = 0, shorter = 0; length <= LONGEST_CODE; length++) {
      const count = this.#counts[length];
      rank = (rank << 1) | bits.get(1);
      if (rank < count) return this.#symbols[shorter + rank];
      rank -= count;
      shorter += count;
    }
    throw damaged();
  }
}
