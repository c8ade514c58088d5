import { encode, type Text } from "../../base/bytes.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";

const CANNOT_RUN_STATUS = 126;

export function notAvailable(reason: Text): Failure {
  return new Failure(`not available here: ${encode(reason)}`, CANNOT_RUN_STATUS);
}

/**
 * Stands in for a guest that a build leaves out. Import the guest as `#runtime/NAME`, and export this from
 * `web/runtime/NAME.ts`: the builds for browsers and edge runtimes then hold none of its code.
 */
export function unavailable(reason: Text): Command {
  return () => {
    throw notAvailable(reason);
  };
}
