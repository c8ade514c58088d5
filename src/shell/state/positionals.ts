import type { Bytes } from "../../base/bytes.ts";

/** `$1`, `$2` and the rest. Shifting shares the list, so a loop that shifts them all takes linear time. */
export class Positionals {
  #list: readonly Bytes[];
  #from: number;

  constructor(list: readonly Bytes[], from = 0) {
    this.#list = list;
    this.#from = from;
  }

  get count(): number {
    return this.#list.length - this.#from;
  }

  get all(): readonly Bytes[] {
    if (this.#from > 0) this.#list = this.#list.slice(this.#from);
    this.#from = 0;
    return this.#list;
  }

  /** Counting from 0. */
  at(index: number): Bytes | undefined {
    return this.#list[this.#from + index];
  }

  shifted(count: number): Positionals {
    return new Positionals(this.#list, this.#from + count);
  }
}
