import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Signal } from "../../kernel/signals.ts";
import type { Exchange, Reply } from "./protocol.ts";
import type { SystemCalls } from "./system-calls.ts";

type Result<Name extends keyof SystemCalls> = Awaited<ReturnType<SystemCalls[Name]>>;

export const OUTPUT_BATCH = 32 * 1024;

/** The guest's end of the bridge. It runs in the worker. */
export class KernelClient {
  readonly #exchange: Exchange;
  /** The caught signals that have come. The guest takes them from here. */
  readonly signals: Signal[] = [];
  #output: Bytes = "";

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  /** Makes a system call. A failure is a `SystemError`. */
  call<Name extends keyof SystemCalls>(name: Name, ...args: Parameters<SystemCalls[Name]>): Maybe<Result<Name>> {
    return andThen(this.#send(name, args), ({ value, error, signals }) => {
      if (signals) this.signals.push(...signals);
      if (error) throw new SystemError(error);
      return value as Result<Name>;
    });
  }

  /** Writes to stdout. Small writes wait for the next call, since each call takes a round trip. */
  print(data: Bytes): Maybe<void> {
    this.#output += data;
    if (this.#output.length >= OUTPUT_BATCH) return this.call("flush");
  }

  /** Ends the run. `crash` says why the guest could not go on. */
  exit(status: number, crash?: Bytes): void {
    void this.#send("exit", crash ? [status, crash] : [status]);
  }

  #send(name: string, args: readonly unknown[]): Maybe<Reply> {
    const output = this.#output;
    this.#output = "";
    return this.#exchange({ name, args, output });
  }
}
