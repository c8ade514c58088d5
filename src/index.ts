import { type Bash, SessionBash } from "./bash.ts";
import { nodeHost } from "./node/host.ts";
import { openSession } from "./session/open.ts";
import type { BashOptions } from "./session/options/options.ts";

export type * from "./types.ts";

export async function createBash(options: BashOptions = {}): Promise<Bash> {
  if (options?.thread === "worker") return (await import("./node/threads/index.ts")).openOnWorker(options);
  return new SessionBash(await openSession(nodeHost, options));
}
