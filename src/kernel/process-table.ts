import type { Process } from "./process.ts";
import type { Signal } from "./signals.ts";

/** Above every pid that Linux or macOS hands out, so that one of ours never names a process of the host. */
const FIRST_PID = 5_000_000;

/** Signals a process of the host, or with no signal tests for it. Throws a `SystemError`. */
export type HostSignaller = (pid: number, signal: Signal | undefined) => void;

/** The live processes of a session, by pid. */
export class ProcessTable {
  /** Oldest first. A Map that lives long keeps its outgrown tables, and so ended processes, until a full collection. */
  readonly #processes: Process[] = [];
  #nextPid = FIRST_PID;
  /** Present only where scripts may reach the host's processes. */
  readonly signalHost: HostSignaller | undefined;

  constructor(signalHost?: HostSignaller) {
    this.signalHost = signalHost;
  }

  add(process: Process): number {
    this.#processes.push(process);
    return this.#nextPid++;
  }

  remove(process: Process): void {
    const index = this.#processes.lastIndexOf(process);
    if (index >= 0) this.#processes.splice(index, 1);
  }

  find(pid: number): Process | undefined {
    return this.#processes.find((process) => process.pid === pid);
  }

  all(): Process[] {
    return [...this.#processes];
  }
}
