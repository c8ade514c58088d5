import { type Bytes, decode } from "../../base/bytes.ts";
import type { Run } from "../../kernel/run.ts";
import type { Caller, CallerHandle } from "../../session/programs/host-programs.ts";
import type { ProxyClient } from "../http/egress-proxy.ts";
import type { Guard } from "./guard.ts";

const POLL_MS = 250;
const MOST_NOTICES = 20;
const NOBODY: ProxyClient = { notice: () => undefined };

export interface CallersOptions {
  readonly guard: Guard | undefined;
  /** Whether anything runs in the jail that no call accounts for. */
  hasStrays(): boolean;
  /** Called now and then while the jail is busy. */
  onPoll(): void;
}

/** The calls and jobs that are using a jail: who is asked and told, and when the guard has to look. */
export class Callers {
  readonly #options: CallersOptions;
  readonly #clients = new Map<Run, ProxyClient>();
  #timer: NodeJS.Timeout | undefined;

  constructor(options: CallersOptions) {
    this.#options = options;
    if (options.guard) options.guard.onNotice = (text: Bytes) => this.clientOf(undefined).notice(decode(text));
  }

  get count(): number {
    return this.#clients.size;
  }

  enter({ run, ask, notice, onRequest, outside }: Caller): Omit<CallerHandle, "explain"> {
    const { guard, hasStrays } = this.#options;
    guard?.begin();
    const resume = outside ? guard?.suspend() : undefined;
    const said = new Set<string>();
    this.#clients.set(run, {
      ask,
      onRequest,
      notice(text) {
        if (!said.has(text) && said.size < MOST_NOTICES) notice(text);
        said.add(text);
      },
    });
    this.#timer ??= setInterval(() => void this.#poll(), POLL_MS).unref();
    return {
      settle: () => guard?.sweep("inside"),
      leave: () => {
        resume?.();
        // Asked first, so that a leftover process cannot write after the sweep and then exit.
        const isLast = this.count === 1 && !hasStrays();
        guard?.sweep("inside");
        this.#clients.delete(run);
        if (isLast) guard?.end();
      },
    };
  }

  /** Where the run is not known, the newest call stands in. */
  clientOf(run: Run | undefined): ProxyClient {
    return (run && this.#clients.get(run)) ?? [...this.#clients.values()].at(-1) ?? NOBODY;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  async #poll(): Promise<void> {
    const { guard, hasStrays, onPoll } = this.#options;
    const isBusy = (): boolean => this.count > 0 || hasStrays();
    const wasBusy = isBusy();
    await guard?.refresh();
    if (!this.#timer) return;
    guard?.sweep();
    onPoll();
    if (wasBusy || isBusy()) return;
    guard?.idle();
    this.close();
  }
}
