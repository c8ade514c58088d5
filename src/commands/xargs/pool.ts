import type { Bytes } from "../../base/bytes.ts";
import { Condition } from "../../base/maybe.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { type Outcome, start } from "../shared/batch.ts";
import { QUOTING_STYLES } from "../shared/quoting-styles.ts";

interface PoolRules {
  readonly size: number;
  readonly verbose: boolean;
  readonly stdin: OpenFile | undefined;
  readonly slotVariable: Bytes | undefined;
}

const SOME_FAILED = 123;

/** Runs commands, some at a time, and sums up how they ended. */
export class Pool {
  /** Set once a command has ended in a way that stops xargs. */
  aborted = false;
  readonly #process: Process;
  readonly #rules: PoolRules;
  readonly #busySlots = new Set<number>();
  readonly #ended = new Condition();
  #status = 0;
  #complaint: Bytes | undefined;
  #unwinding: unknown;

  constructor(process: Process, rules: PoolRules) {
    this.#process = process;
    this.#rules = rules;
  }

  /** Starts a command, then waits until there is room for another. */
  async run(argv: readonly Bytes[]): Promise<void> {
    const process = this.#process;
    const { size, verbose, stdin, slotVariable } = this.#rules;
    if (this.aborted) return;
    if (verbose) await process.printError(`${argv.map(QUOTING_STYLES["shell-escape"]).join(" ")}\n`);
    let slot = 0;
    while (this.#busySlots.has(slot)) slot++;
    this.#busySlots.add(slot);
    const env = slotVariable === undefined ? undefined : new Map(process.env).set(slotVariable, String(slot));
    start(process, argv, argv[0], { stdin, env })
      .then(
        (outcome) => this.#note(argv[0], outcome),
        (reason: unknown) => {
          this.#unwinding = reason;
        },
      )
      .then(() => {
        this.#busySlots.delete(slot);
        this.#ended.notify();
      });
    await this.#waitBelow(size);
  }

  /** Waits for every command, and gives the exit code of xargs. */
  async finish(): Promise<number> {
    await this.#waitBelow(1);
    if (this.#complaint) await this.#process.warn(this.#complaint);
    return this.#status;
  }

  async #waitBelow(count: number): Promise<void> {
    while (this.#busySlots.size >= count) await this.#process.wait(this.#ended.next());
    if (this.#unwinding) throw this.#unwinding;
  }

  #note(name: Bytes, { status, started, signal }: Outcome): void {
    if (status === 0 || this.aborted) return;
    if (signal !== undefined) this.#abort(125, `${name}: terminated by signal ${signal}`);
    else if (status === 255) this.#abort(124, `${name}: exited with status 255; aborting`);
    else if (!started) this.#abort(status);
    else this.#status = SOME_FAILED;
  }

  #abort(status: number, complaint?: Bytes): void {
    this.aborted = true;
    this.#status = status;
    this.#complaint = complaint;
  }
}
