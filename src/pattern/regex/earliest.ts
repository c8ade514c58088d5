import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";

export interface Finder {
  /** The start of the first line of a chunk that matches, from `from` on, which must start a line. -1 if there is none. */
  find(process: Process, chunk: Bytes, from: number): Maybe<number>;
}

/** Finds the lines that any of several finders does. Each one's next line is kept, so that none scans a stretch twice. */
export class EarliestFinder implements Finder {
  readonly #finders: readonly Finder[];
  /** Infinite where no line is left, and negative where it is not known. */
  readonly #next: number[];
  #chunk: Bytes = "";
  #from = 0;

  constructor(finders: readonly Finder[]) {
    this.#finders = finders;
    this.#next = finders.map(() => -1);
  }

  find(process: Process, chunk: Bytes, from: number): Maybe<number> {
    const next = this.#next;
    if (from < this.#from || chunk !== this.#chunk) next.fill(-1);
    this.#chunk = chunk;
    this.#from = from;
    let earliest = Infinity;
    for (let index = 0; index < next.length; index++) {
      if (next[index] < from) {
        const found = this.#finders[index].find(process, chunk, from);
        if (typeof found !== "number") return this.#findAfter(found, index, process);
        next[index] = found < 0 ? Infinity : found;
      }
      earliest = Math.min(earliest, next[index]);
    }
    return earliest < Infinity ? earliest : -1;
  }

  async #findAfter(blocked: Promise<number>, index: number, process: Process): Promise<number> {
    const found = await blocked;
    this.#next[index] = found < 0 ? Infinity : found;
    return this.find(process, this.#chunk, this.#from);
  }
}
