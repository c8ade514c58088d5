import { encode } from "../../base/bytes.ts";
import type { Header, Transfer, TransferWishes } from "../../kernel/network.ts";
import { boundsFor, DEFAULT_LIMITS } from "../../net/bounds.ts";
import { EgressPolicy, type Resolver } from "../../net/egress.ts";
import type { NetworkLimits, NetworkOptions } from "../../net/options.ts";
import { Slots } from "../../net/slots.ts";
import { HttpTransfer } from "./transfer.ts";

/** What the transfers of one session share. */
export class Client {
  readonly #policy: EgressPolicy;
  readonly #limits: NetworkLimits;
  readonly #headers: readonly Header[];
  readonly #slots: Slots;

  constructor({ policy = {}, limits = {}, headers = {} }: NetworkOptions, resolve?: Resolver) {
    this.#policy = new EgressPolicy(policy, resolve);
    this.#limits = limits;
    this.#headers = Object.entries(headers).map(([name, value]) => [name, encode(value)]);
    this.#slots = new Slots(limits.concurrencyLimit ?? DEFAULT_LIMITS.concurrencyLimit);
  }

  begin(wishes: TransferWishes): Transfer {
    return new HttpTransfer({
      policy: this.#policy,
      headers: this.#headers,
      slots: this.#slots,
      bounds: boundsFor(this.#limits, wishes),
      family: wishes.family,
    });
  }
}
