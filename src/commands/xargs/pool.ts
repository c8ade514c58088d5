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
  /** Set once xargs gives up with work left. As in GNU's, an earlier failure then decides the exit code. */
  aborted = false;
  readonly #process: Process;
  readonly #rules: PoolRules;
  readonly #busySlots = new Set<number>();
  readonly #ended = new Condition();
  #someFailed = false;
  /** The exit code for a command that ended in a way that stops xargs. */
  #verdict: number | undefined;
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
    this.aborted = this.#verdict !== undefined;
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
    return this.aborted && this.#someFailed ? SOME_FAILED : (this.#verdict ?? (this.#someFailed ? SOME_FAILED : 0));
  }

  async #waitBelow(count: number): Promise<void> {
    while (this.#busySlots.size >= count) await this.#process.wait(this.#ended.next());
    if (this.#unwinding) throw this.#unwinding;
  }

  #note(name: Bytes, { status, started, signal }: Outcome): void {
    if (status === 0 || this.#verdict !== undefined) return;
    if (signal !== undefined) this.#stop(125, `${name}: terminated by signal ${signal}`);
    else if (status === 255) this.#stop(124, `${name}: exited with status 255; aborting`);
    else if (started) this.#someFailed = true;
    else {
      this.#stop(status);
      this.aborted = true;
    }
  }

  #stop(verdict: number, complaint?: Bytes): void {
    this.#verdict = verdict;
    this.#complaint = complaint;
  }
}
