import { type Disposition, isFatal, type Signal } from "./signals.ts";
import { type Halt, Killed } from "./unwind.ts";

/** The part of a process that takes signals, and that can be stopped while it waits. */
export abstract class SignalTarget {
  /** Set while the process stands for a program of the host, which then gets its signals, KILL too. */
  forwardSignal: ((signal: Signal, toGroup: boolean) => void) | undefined;
  #stopped: Halt | Killed | undefined;
  // These are made on first use.
  #dispositions: Map<Signal, Disposition> | undefined;
  #blocked: Set<(reason: unknown) => void> | undefined;
  #abort: AbortController | undefined;

  abstract get ended(): boolean;

  /** Called once, before those who wait are woken. */
  protected abstract onStop(): void;

  protected inheritIgnored(parent: SignalTarget): void {
    if (!parent.#dispositions) return;
    this.#dispositions = new Map([...parent.#dispositions].filter(([, disposition]) => disposition === "ignore"));
  }

  setDisposition(signal: Signal, disposition: Disposition | undefined): void {
    this.#dispositions ??= new Map();
    if (disposition) this.#dispositions.set(signal, disposition);
    else this.#dispositions.delete(signal);
  }

  ignores(signal: Signal): boolean {
    return this.#dispositions?.get(signal) === "ignore";
  }

  /** With `toGroup`, a program of the host gets the signal together with all its descendants. */
  kill(signal: Signal, toGroup = false): void {
    if (this.forwardSignal) return void this.forwardSignal(signal, toGroup);
    const disposition = signal === "KILL" ? undefined : this.#dispositions?.get(signal);
    if (typeof disposition === "function") disposition(signal);
    else if (!disposition && isFatal(signal)) this.stop(new Killed(signal));
  }

  /** From now on, whatever the process waits for, reads, writes or ticks throws `reason`. */
  stop(reason: Halt | Killed): void {
    if (this.#stopped || this.ended) return;
    this.#stopped = reason;
    this.onStop();
    for (const wake of this.#blocked ?? []) wake(reason);
    this.#abort?.abort(reason);
  }

  get stopped(): Halt | Killed | undefined {
    return this.#stopped;
  }

  /** Aborts when the process is stopped. */
  get signal(): AbortSignal {
    this.#abort ??= new AbortController();
    if (this.#stopped) this.#abort.abort(this.#stopped);
    return this.#abort.signal;
  }

  checkAlive(): void {
    if (this.#stopped) throw this.#stopped;
  }

  /** Settles as `promise` does, or rejects once the process is stopped. */
  protected unlessStopped<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#blocked ??= new Set();
      const blocked = this.#blocked.add(reject);
      promise.then(
        (value) => {
          blocked.delete(reject);
          resolve(value);
        },
        (error: unknown) => {
          blocked.delete(reject);
          reject(error);
        },
      );
      if (this.#stopped) reject(this.#stopped);
    });
  }
}
