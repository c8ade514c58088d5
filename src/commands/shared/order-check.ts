import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { flag } from "./options.ts";

export const ORDER_OPTIONS = {
  check: flag("--check-order", "fail at the first line that is out of order"),
  noCheck: flag("--nocheck-order", "do not check the order"),
};

/** What comm and join do about unsorted input. By default it matters only once a line has found no partner. */
export class OrderCheck {
  sawUnpaired = false;
  readonly #process: Process;
  readonly #mode: keyof typeof ORDER_OPTIONS | undefined;
  readonly #reported = new Set<number>();

  constructor(process: Process, mode: keyof typeof ORDER_OPTIONS | undefined) {
    this.#process = process;
    this.#mode = mode;
  }

  /** Whether a line of this file that is out of order would be reported now. */
  minds(file: number): boolean {
    return this.#mode === "check" || (this.#mode === undefined && this.sawUnpaired && !this.#reported.has(file));
  }

  disorder(file: number, message: Bytes): Maybe<void> {
    if (this.#mode === "check") throw new Failure(message);
    this.#reported.add(file);
    return this.#process.warn(message);
  }

  finish(): void {
    if (this.#reported.size > 0) throw new Failure("input is not in sorted order");
  }
}
