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

  enter({ run, ask, notice, outside }: Caller): Omit<CallerHandle, "explain"> {
    const { guard, hasStrays } = this.#options;
    guard?.begin();
    const endExcuse = outside ? guard?.excuse() : undefined;
    const said = new Set<string>();
    this.#clients.set(run, {
      ask,
      notice(text) {
        if (!said.has(text) && said.size < MOST_NOTICES) notice(text);
        said.add(text);
      },
    });
    this.#timer ??= setInterval(() => this.#poll(), POLL_MS).unref();
    return {
      settle: () => guard?.sweep("inside"),
      leave: () => {
        endExcuse?.();
        // Asked first, so that a stray cannot act after the sweep and then exit.
        const isLast = this.count === 1 && !hasStrays();
        guard?.sweep("inside");
        this.#clients.delete(run);
        if (isLast) guard?.rest();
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

  #poll(): void {
    const { guard, hasStrays, onPoll } = this.#options;
    const isBusy = this.count > 0 || hasStrays();
    guard?.sweep();
    onPoll();
    if (isBusy) return;
    guard?.rest();
    this.close();
  }
}
