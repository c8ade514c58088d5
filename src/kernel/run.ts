import { Condition, type Maybe } from "../base/maybe.ts";
import { Budget } from "./budget.ts";
import type { Limits } from "./limits.ts";
import type { OpenFile } from "./open-file.ts";
import type { Process } from "./process.ts";
import type { Signal } from "./signals.ts";
import type { System } from "./system.ts";
import type { Terminal } from "./terminal.ts";
import type { Halt } from "./unwind.ts";

/** One call of a script: the processes that it started, and the budget that they share. */
export class Run {
  readonly system: System;
  readonly budget: Budget;
  readonly processes = new Set<Process>();
  /** The stderr that the caller reads. */
  stderr: OpenFile | undefined;
  /** The stdout that the caller reads, if it wants the order of both streams more than it wants them apart. */
  mergedOutput: OpenFile | undefined;
  /** The stdout of a run that was started as a job, which is read while it runs. */
  jobOutput: OpenFile | undefined;
  /** Present in a `tty` job. */
  terminal: Terminal | undefined;
  readonly #emptied = new Condition();
  readonly #halting = new Condition();
  #halted: Halt | undefined;
  /** Of the processes, those that count against `maxProcesses`. */
  #counted = 0;

  constructor(system: System, limits: Readonly<Limits>) {
    this.system = system;
    this.budget = new Budget(limits, { memory: system.memory, halt: (reason) => this.halt(reason) });
  }

  get halted(): Halt | undefined {
    return this.#halted;
  }

  /** Stops every process. No trap can catch this. The first reason is the one that is reported. */
  halt(reason: Halt): void {
    if (this.#halted) return;
    this.#halted = reason;
    for (const process of [...this.processes]) process.stop(reason);
    this.#halting.notify();
  }

  whenHalted(): Maybe<void> {
    if (!this.#halted) return this.#halting.next();
  }

  /** Two pipes cannot tell the order of a host program's writes. So where the caller wants that, it gets just one. */
  mergeStreams({ fds }: Process): void {
    const { mergedOutput: stdout, stderr } = this;
    if (stdout && fds.find(1) === stdout && fds.find(2) === stderr) fds.set(2, stdout.retain());
  }

  signalAll(signal: Signal): void {
    for (const process of [...this.processes]) process.kill(signal, true);
  }

  /** Settles once no process is left. */
  finished(): Maybe<void> {
    if (this.processes.size > 0) return this.#emptied.next();
  }

  addProcess(process: Process): void {
    if (this.#halted) throw this.#halted;
    if (!replacesSubshell(process)) {
      if (this.#counted >= this.budget.limits.maxProcesses) this.budget.exceed("maxProcesses");
      this.#counted++;
    }
    this.processes.add(process);
  }

  removeProcess(process: Process): void {
    if (this.processes.delete(process) && !replacesSubshell(process)) this.#counted--;
    if (this.processes.size > 0) return;
    this.budget.close();
    this.#emptied.notify();
  }
}

/** A subshell and the program that it waits for are one process in bash: `sleep 1 &`, or a stage of a pipeline. */
function replacesSubshell({ argv, parent }: Process): boolean {
  return parent !== undefined && argv !== parent.argv && parent.argv === parent.parent?.argv;
}
