const HASH_BITS = 17;
/** Shorter matches rarely pay for their distance. */
export const SHORTEST_MATCH = 4;

/** Finds earlier copies of the bytes at a position, through chains of positions with the same hash. xz and zstd share it. */
export class MatchFinder {
  /** How far back the last match that `find` gave lies. */
  distance = 0;
  readonly #data: Uint8Array;
  readonly #depth: number;
  /** For each hash the latest position, and for each position the one before it. Both count from 1. */
  readonly #latest = new Int32Array(1 << HASH_BITS);
  readonly #earlier: Int32Array;
  #indexed = 0;

  /** `depth` is how many candidates are tried for each position. */
  constructor(data: Uint8Array, depth: number) {
    this.#data = data;
    this.#depth = depth;
    this.#earlier = new Int32Array(data.length);
  }

  /** The length of the longest match at `at`, of at most `longest` bytes, or 0. Positions must not go back. */
  find(at: number, longest: number): number {
    if (longest < SHORTEST_MATCH) return 0;
    const data = this.#data;
    for (; this.#indexed <= at; this.#indexed++) {
      const from = this.#indexed;
      const word = data[from] | (data[from + 1] << 8) | (data[from + 2] << 16) | (data[from + 3] << 24);
      const hash = Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
      this.#earlier[from] = this.#latest[hash];
      this.#latest[hash] = from + 1;
    }
    let best = SHORTEST_MATCH - 1;
    let candidate = this.#earlier[at] - 1;
    for (let tries = this.#depth; tries > 0 && candidate >= 0 && best < longest; tries--) {
      const length = data[candidate + best] === data[at + best] ? this.lengthAt(at, at - candidate, longest) : 0;
      if (length > best) {
        best = length;
        this.distance = at - candidate;
      }
      candidate = this.#earlier[candidate] - 1;
    }
    return best < SHORTEST_MATCH ? 0 : best;
  }

  /** How many bytes at `at` equal those that lie `distance` before them. */
  lengthAt(at: number, distance: number, longest: number): number {
    const data = this.#data;
    let length = 0;
    while (length < longest && data[at + length] === data[at + length - distance]) length++;
    return length;
  }
}
