import { encode } from "../base/bytes.ts";
import { lazy } from "../base/maybe.ts";
import type { Network } from "../kernel/network.ts";
import type { Resolver } from "./egress.ts";
import type { NetworkOptions } from "./options.ts";

/** Rejects if a rule is no valid pattern, which would otherwise show only at the first request. */
export async function checkUrlRules({ policy }: NetworkOptions = {}): Promise<void> {
  if (policy?.allow?.length) (await import("./url-rules.ts")).compileRules(policy.allow);
}

/** The HTTP client and the policy load with the first request. `resolve` stands in for DNS. */
export function createNetwork(options: NetworkOptions, resolve?: Resolver): Network {
  const client = lazy(async () => new (await import("../node/http/client.ts")).Client(options, resolve));
  return {
    userAgent: options.userAgent === undefined ? undefined : encode(options.userAgent),
    begin: async (wishes) => (await client()).begin(wishes),
  };
}
