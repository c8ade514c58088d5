import { encode } from "../base/bytes.ts";
import type { Header, Transfer, TransferWishes } from "../kernel/network.ts";
import { boundsFor, DEFAULT_LIMITS } from "./bounds.ts";
import { EgressPolicy } from "./egress.ts";
import type { NetworkLimits, NetworkOptions } from "./options.ts";
import { Slots } from "./slots.ts";
import { HttpTransfer } from "./transfer.ts";
import type { Transport } from "./transport.ts";

/** What the transfers of one session share. */
export class Client {
  readonly #transport: Transport;
  readonly #policy: EgressPolicy;
  readonly #limits: NetworkLimits;
  readonly #headers: readonly Header[];
  readonly #slots: Slots;

  constructor({ policy = {}, limits = {}, headers = {} }: NetworkOptions, transport: Transport) {
    this.#transport = transport;
    this.#policy = new EgressPolicy(policy, transport.resolve);
    this.#limits = limits;
    this.#headers = Object.entries(headers).map(([name, value]) => [name, encode(value)]);
    this.#slots = new Slots(limits.concurrencyLimit ?? DEFAULT_LIMITS.concurrencyLimit);
  }

  begin(wishes: TransferWishes): Transfer {
    return new HttpTransfer({
      transport: this.#transport,
      policy: this.#policy,
      headers: this.#headers,
      slots: this.#slots,
      bounds: boundsFor(this.#limits, wishes),
      family: wishes.family,
    });
  }
}
