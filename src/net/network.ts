import { encode } from "../base/bytes.ts";
import { lazy } from "../base/maybe.ts";
import type { Network } from "../kernel/network.ts";
import type { NetworkOptions } from "./options.ts";
import type { Transport } from "./transport.ts";

/** Rejects if a rule is no valid pattern, which would otherwise show only at the first request. */
export async function checkUrlRules({ policy }: NetworkOptions = {}): Promise<void> {
  if (policy?.allow?.length) (await import("./url-rules.ts")).compileRules(policy.allow);
}

/** The HTTP client and the policy load with the first request. */
export function createNetwork(options: NetworkOptions, loadTransport: () => Promise<Transport>): Network {
  const client = lazy(async () => new (await import("./client.ts")).Client(options, await loadTransport()));
  return {
    userAgent: options.userAgent === undefined ? undefined : encode(options.userAgent),
    begin: async (wishes) => (await client()).begin(wishes),
  };
}
