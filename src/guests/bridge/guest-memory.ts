import type { Process } from "../../kernel/process.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { GuestWorker } from "./protocol.ts";

const LOOK_EVERY_MS = 25;
/** For the engine's own needs, such as compiled code and garbage that it has yet to collect. */
const ALLOWANCE = 96 * 1024 * 1024;

/**
 * The memory of one run. A guest asks before it grows, but native code that it loads need not. So where the worker is
 * a process, whatever that takes beyond what was asked for is counted too.
 */
export class GuestMemory {
  counted = 0;
  readonly #process: Process;
  readonly #worker: GuestWorker;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(process: Process, worker: GuestWorker) {
    this.#process = process;
    this.#worker = worker;
  }

  /** Notes what the guest has been granted. The first time, its worker has started, and so can be measured. */
  declare(size: number): void {
    this.counted += size;
    if (this.#timer !== undefined || !this.#worker.residentBytes) return;
    const before = this.#worker.residentBytes();
    this.#timer = setInterval(() => this.#countExcess(before), LOOK_EVERY_MS);
  }

  stopWatching(): void {
    clearInterval(this.#timer);
  }

  #countExcess(before: number): void {
    const excess = (this.#worker.residentBytes?.() ?? 0) - before - ALLOWANCE - this.counted;
    if (excess <= 0) return;
    try {
      this.#process.hold(excess);
      this.counted += excess;
    } catch (error) {
      if (!(error instanceof Halt)) throw error;
      this.#process.run.halt(error);
    }
  }
}
