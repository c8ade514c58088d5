/** The numbers of `rand`: the same seed always gives the same sequence. */
export class Random {
  #seed = 1;
  #state = 1;

  /** Gives the seed that it replaces. */
  seed(seed: number): number {
    const previous = this.#seed;
    this.#seed = Math.trunc(seed);
    this.#state = seed | 0;
    return previous;
  }

  /** At least 0, and below 1. */
  next(): number {
    return (this.#word() * 2 ** 21 + (this.#word() >>> 11)) / 2 ** 53;
  }

  /** A counter, scrambled by multiplying and shifting. */
  #word(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let word = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return (word ^ (word >>> 16)) >>> 0;
  }
}
