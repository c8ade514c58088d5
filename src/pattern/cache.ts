import { type Bytes, detach } from "../base/bytes.ts";

const CAPACITY = 64;
const LONGEST_KEY = 4096;

/** Keeps the latest compiled patterns of one caller, for one set of options. */
export class PatternCache<Pattern> {
  readonly #compile: (source: Bytes) => Pattern;
  readonly #patterns = new Map<Bytes, Pattern>();

  constructor(compile: (source: Bytes) => Pattern) {
    this.#compile = compile;
  }

  get(source: Bytes): Pattern {
    let pattern = this.#patterns.get(source);
    if (pattern !== undefined) return pattern;
    if (source.length > LONGEST_KEY) return this.#compile(source);
    const key = detach(source);
    pattern = this.#compile(key);
    if (this.#patterns.size >= CAPACITY) this.#patterns.clear();
    this.#patterns.set(key, pattern);
    return pattern;
  }
}
