import type { Bytes } from "../base/bytes.ts";
import type { Grant } from "./grants.ts";

export type Verdict = "allow" | "ask" | "deny";

const MOST_REASONS = 50;

/** How `vouched` notes that a command such as `xargs` was found to be fed only the names of files inside. */
export function pipeInto(name: Bytes): Bytes {
  return `| ${name}`;
}

/** What judging a script has turned up. The strictest finding decides. */
export class Findings {
  readonly commands = new Set<Bytes>();
  /** What "always" would remember. */
  readonly grants: Grant[] = [];
  /** Commands that passed on what the gate cannot see: a here-document, or the command before them in a pipeline. */
  readonly vouched = new Set<Bytes>();
  readonly #denials = new Set<Bytes>();
  readonly #questions = new Set<Bytes>();
  readonly #allowances = new Set<Bytes>();

  readonly #isConfined: boolean;

  /** In a jail, what only the jail or undo must answer for is no question. */
  constructor(isConfined = false) {
    this.#isConfined = isConfined;
  }

  deny(reason: Bytes): void {
    this.#denials.add(reason);
  }

  ask(reason: Bytes, grant?: Grant): void {
    if (!this.#isConfined) this.insist(reason, grant);
  }

  /** Asks even in a jail. */
  insist(reason: Bytes, grant?: Grant): void {
    if (grant && !this.#questions.has(reason)) this.grants.push(grant);
    this.#questions.add(reason);
  }

  allow(reason: Bytes): void {
    this.#allowances.add(reason);
  }

  get verdict(): Verdict {
    return this.#denials.size > 0 ? "deny" : this.#questions.size > 0 ? "ask" : "allow";
  }

  /** The reasons for the verdict. */
  get reasons(): Bytes[] {
    const all = [...{ deny: this.#denials, ask: this.#questions, allow: this.#allowances }[this.verdict]];
    return all.length > MOST_REASONS ? [...all.slice(0, MOST_REASONS), `and ${all.length - MOST_REASONS} more`] : all;
  }
}
