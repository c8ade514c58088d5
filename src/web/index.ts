import { OptionError } from "../base/shape.ts";
import { type Bash, SessionBash } from "../bash.ts";
import { openSession } from "../session/open.ts";
import type { BashOptions } from "../session/options/options.ts";
import { webHost } from "./host.ts";

export type * from "../types.ts";

export async function createBash(options: BashOptions = {}): Promise<Bash> {
  if (options?.thread === "worker")
    throw new OptionError(
      ["thread"],
      'option "thread" cannot be "worker" in a browser or an edge runtime: it needs Node',
    );
  return new SessionBash(await openSession(webHost, options));
}
