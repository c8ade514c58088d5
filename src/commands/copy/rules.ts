import type { Follow } from "../shared/walk.ts";
import type { OverwriteRules } from "./overwrite.ts";

export interface CopyRules extends OverwriteRules {
  readonly follow: Follow;
  readonly recursive?: boolean;
  /** Read special files even when recursive. */
  readonly copyContents?: boolean;
  readonly oneFileSystem?: boolean;
  /** Make links in place of copies. */
  readonly link?: "hard" | "symbolic";
  readonly attributesOnly?: boolean;
  /** `default` gives new files the usual mode, whatever their source has. */
  readonly mode?: "preserve" | "default";
  readonly preserveTimes?: boolean;
  readonly preserveLinks?: boolean;
  /** When an existing destination is unlinked: first of all, or only if it cannot be opened. */
  readonly unlink?: "first" | "ifNeeded";
  /** Words the line printed for each file; none is printed without it. */
  readonly verbose?: "copy" | "move";
}
