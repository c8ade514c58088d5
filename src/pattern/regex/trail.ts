import type { Instruction } from "./program.ts";

/** An array of millions would hold the event loop each time that it was copied to grow. */
const PAGE_LENGTH = 8192;

interface Page {
  readonly targets: (Instruction | number)[];
  readonly values: number[];
}

/** A stack of what to do on failure: go on from an instruction and a position, or give a slot its old value. */
export class Trail {
  length = 0;
  /** The position or old value that goes with what `pop` gave last. */
  value = 0;
  readonly #pages: Page[] = [{ targets: [], values: [] }];

  push(target: Instruction | number, value: number): void {
    const index = Math.floor(this.length++ / PAGE_LENGTH);
    if (index === this.#pages.length) this.#pages.push({ targets: [], values: [] });
    const page = this.#pages[index];
    page.targets.push(target);
    page.values.push(value);
  }

  pop(): Instruction | number | undefined {
    if (this.length === 0) return undefined;
    const page = this.#pages[Math.floor(--this.length / PAGE_LENGTH)];
    this.value = page.values.pop() ?? 0;
    return page.targets.pop();
  }

  /** Gives every choice that is left the same position. */
  redirectChoices(position: number): void {
    for (const { targets, values } of this.#pages) {
      for (const [index, target] of targets.entries()) if (typeof target !== "number") values[index] = position;
    }
  }
}
