import type { Maybe } from "../../base/maybe.ts";
import { startTimer, type Timer } from "../../base/timers.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Waiter } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Signal } from "../../kernel/signals.ts";

/** The signals that a guest has asked to catch. Each goes out with the next reply, and cuts a blocking call short. */
export class Interrupts {
  readonly #process: Process;
  readonly #pending = new Set<Signal>();
  #interrupt: (() => void) | undefined;
  #alarm: Timer | undefined;

  constructor(process: Process) {
    this.#process = process;
  }

  deliver(signal: Signal): void {
    this.#pending.add(signal);
    this.#interrupt?.();
  }

  take(): Signal[] | undefined {
    if (this.#pending.size === 0) return undefined;
    const signals = [...this.#pending];
    this.#pending.clear();
    return signals;
  }

  /** Sends the process SIGALRM after `ms`, in place of any earlier alarm. Null only cancels that. */
  setAlarm(ms: number | null): void {
    clearTimeout(this.#alarm);
    if (ms !== null) this.#alarm = startTimer(ms, () => this.#process.kill("ALRM"));
  }

  /**
   * Runs a call that blocks through `waiter`. A caught signal fails it with EINTR, and at `timeoutMs` it gives
   * undefined. Whatever still waits afterwards is called off, and so consumes nothing.
   */
  during<T>(block: (waiter: Waiter) => Maybe<T>): Promise<T>;
  during<T>(block: (waiter: Waiter) => Maybe<T>, timeoutMs: number | null): Promise<T | undefined>;
  async during<T>(block: (waiter: Waiter) => Maybe<T>, timeoutMs: number | null = null): Promise<T | undefined> {
    if (this.#pending.size > 0) throw new SystemError("EINTR");
    const waiting = new Set<(reason: unknown) => void>();
    const callOff = (reason: unknown): void => {
      for (const reject of waiting) reject(reason);
    };
    const wait = <Value>(promise: Promise<Value>): Promise<Value> =>
      new Promise((resolve, reject) => {
        waiting.add(reject);
        promise.then(resolve, reject);
      });
    const timedOut = Symbol();
    const timer = startTimer(timeoutMs ?? Infinity, () => callOff(timedOut));
    this.#interrupt = () => callOff(new SystemError("EINTR"));
    try {
      return await this.#process.wait(Promise.resolve(block({ wait })));
    } catch (error) {
      if (error === timedOut) return undefined;
      throw error;
    } finally {
      clearTimeout(timer);
      this.#interrupt = undefined;
      callOff(timedOut);
    }
  }
}
