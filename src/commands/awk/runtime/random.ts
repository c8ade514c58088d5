const DEGREE = 63;
const SHUFFLED = 512;
const RANGE = 2 ** 31;

/** The numbers of `rand`. A seed gives the sequence that it gives in gawk: an additive generator, shuffled. */
export class Random {
  #seed = 1;
  #state: Uint32Array | undefined;
  #at = 0;
  #table: number[] = [];
  #last = 0;

  /** Gives the seed that it replaces. */
  seed(seed: number): number {
    const previous = this.#seed;
    this.#seed = Math.trunc(seed);
    this.#state = undefined;
    return previous;
  }

  /** At least 0, and below 1. */
  next(): number {
    const state = this.#state ?? this.#start();
    const low = this.#shuffled(state);
    return (0.5 + (low / RANGE + this.#shuffled(state)) / RANGE - 0.5) % 1;
  }

  #start(): Uint32Array {
    const state = new Uint32Array(DEGREE);
    state[0] = this.#seed;
    for (let i = 1; i < DEGREE; i++) state[i] = (((state[i - 1] | 0 || 123459876) + RANGE - 1) * 16807) % (RANGE - 1);
    this.#state = state;
    this.#at = 0;
    this.#table = Array.from({ length: SHUFFLED }, () => this.#step(state));
    this.#last = this.#step(state);
    for (let i = 0; i < 10 * DEGREE; i++) this.#shuffled(state);
    return state;
  }

  #step(state: Uint32Array): number {
    const behind = state[this.#at];
    this.#at = (this.#at + 1) % DEGREE;
    state[this.#at] += behind;
    return state[this.#at] >>> 1;
  }

  #shuffled(state: Uint32Array): number {
    const index = this.#last % SHUFFLED;
    this.#last = this.#table[index];
    this.#table[index] = this.#step(state);
    return this.#last;
  }
}
