import type { Signal } from "../../kernel/signals.ts";
import { KernelClient } from "../bridge/client.ts";
import type { Reply, Request } from "../bridge/protocol.ts";
import type { SystemCalls } from "../bridge/system-calls.ts";

export type BlockingExchange = (request: Request) => Reply;

/** The bridge for a guest whose calls block, so that each gives its result at once. */
export class Kernel {
  readonly #client: KernelClient;
  readonly #onSignal: (signal: Signal) => void;

  constructor(exchange: BlockingExchange, onSignal: (signal: Signal) => void) {
    this.#client = new KernelClient(exchange);
    this.#onSignal = onSignal;
  }

  call<Name extends keyof SystemCalls>(
    name: Name,
    ...args: Parameters<SystemCalls[Name]>
  ): Awaited<ReturnType<SystemCalls[Name]>> {
    try {
      return this.#client.call(name, ...args) as Awaited<ReturnType<SystemCalls[Name]>>;
    } finally {
      for (const signal of this.#client.signals.splice(0)) this.#onSignal(signal);
    }
  }

  exit(status: number, crash?: string): void {
    this.#client.exit(status, crash);
  }
}
