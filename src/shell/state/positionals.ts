import type { Bytes } from "../../base/bytes.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import { adopt, weighAll } from "./arrays.ts";

/** The memory of one list, which is counted for as long as a shell or a function call uses it. */
interface Charge {
  readonly memory: MemoryMeter;
  readonly weight: number;
  users: number;
}

/** `$1`, `$2` and the rest. Shifting shares the list, so a loop that shifts them all takes linear time. */
export class Positionals {
  static readonly NONE = new Positionals([], 0, undefined);
  #list: readonly Bytes[];
  #from: number;
  readonly #charge: Charge | undefined;

  /** Takes over `list`. The caller must `release` what it gets. */
  static of(memory: MemoryMeter, list: Bytes[]): Positionals {
    const weight = weighAll(list);
    memory.charge(weight);
    adopt(list);
    return new Positionals(list, 0, { memory, weight, users: 1 });
  }

  private constructor(list: readonly Bytes[], from: number, charge: Charge | undefined) {
    this.#list = list;
    this.#from = from;
    this.#charge = charge;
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

  /** What it gives takes this one's place, and is released in its stead. */
  shifted(count: number): Positionals {
    return new Positionals(this.#list, this.#from + count, this.#charge);
  }

  retain(): this {
    if (this.#charge) this.#charge.users++;
    return this;
  }

  release(): void {
    if (this.#charge && --this.#charge.users === 0) this.#charge.memory.charge(-this.#charge.weight);
  }
}
