import type { TransferWishes } from "../kernel/network.ts";
import type { NetworkLimits } from "./options.ts";

export const DEFAULT_LIMITS: Required<NetworkLimits> = {
  maxRedirects: 5,
  connectTimeoutMs: 10_000,
  readTimeoutMs: 60_000,
  requestTimeoutMs: Infinity,
  maxResponseBytes: 2 ** 30,
  concurrencyLimit: 16,
};

/** A limit in force. It has an `option` if it is the session's, and none if the program asked for it. */
export interface Bound {
  readonly value: number;
  readonly option?: string;
}

export type Bounds = Readonly<Record<Exclude<keyof NetworkLimits, "concurrencyLimit">, Bound>>;

export function boundsFor(limits: NetworkLimits, wishes: TransferWishes): Bounds {
  const tighter = (name: keyof Bounds, wish = Infinity): Bound => {
    const value = limits[name] ?? DEFAULT_LIMITS[name];
    return wish <= value ? { value: wish } : { value, option: `network.limits.${name} is ${value}` };
  };
  return {
    maxRedirects: tighter("maxRedirects", wishes.maxRedirects),
    connectTimeoutMs: tighter("connectTimeoutMs", wishes.connectTimeoutMs),
    readTimeoutMs: tighter("readTimeoutMs", wishes.silenceMs),
    requestTimeoutMs: tighter("requestTimeoutMs", wishes.timeoutMs),
    maxResponseBytes: tighter("maxResponseBytes", wishes.maxResponseBytes),
  };
}
