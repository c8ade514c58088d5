import type { Bytes } from "../base/bytes.ts";
import type { Environment } from "../kernel/system.ts";
import type { Input, Listing } from "./effects.ts";
import type { Findings } from "./findings.ts";
import type { Operand } from "./operand.ts";
import type { Permissions } from "./permissions.ts";
import type { Places } from "./places.ts";

/** Where a command runs. */
export interface Site {
  /** Not known after a `cd "$x"`. */
  readonly cwd: Bytes | undefined;
  /** Whether the gate will see the command once it is expanded. */
  readonly gated: boolean;
}

export interface Invocation {
  readonly argv: readonly Operand[];
  readonly input: Input;
  /** Where its `listed` operands come from. */
  readonly listing?: Listing;
}

/** What one script, or one command at the gate, is judged with. */
export interface Context {
  readonly permissions: Permissions;
  readonly places: Places;
  readonly findings: Findings;
  /** Where the script starts. */
  readonly start: Bytes;
  /** The variables that the session starts with. */
  readonly env: Environment;
  /** Whether a `curl` that the shell runs, or one that a wrapper runs, is the built-in one. */
  readonly builtInCurl: { readonly direct: boolean; readonly wrapped: boolean };
  /** Only bans and `deny` count, as for a script that was approved. */
  readonly bansOnly: boolean;
  /** The script runs in a jail and can be undone, so only what neither of those covers is asked about. */
  readonly confined: boolean;
  /** Another agent's shell will run the script, perhaps on a terminal. */
  readonly foreign?: boolean;
  /** At the gate: what was vouched for when the script was judged. */
  readonly vouched?: ReadonlySet<Bytes>;
}
