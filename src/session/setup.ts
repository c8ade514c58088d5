import type { Platform } from "../host/platform.ts";
import type { TemporaryDirectory } from "../host/temporary.ts";
import type { Bytes } from "../kernel/bytes.ts";
import type { Maybe } from "../kernel/maybe.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import type { HostPath } from "../kernel/path.ts";
import type { Settings } from "./settings.ts";
import type { Worktree } from "./worktree.ts";

/** What each part of a session is built from. */
export interface Setup {
  readonly settings: Settings;
  readonly platform: Platform;
  readonly memory: MemoryMeter;
  readonly workspace: Workspace | undefined;
  /** The session's private directory on the host. Nothing is made, or even loaded, until it is needed. */
  temporary(): Maybe<TemporaryDirectory>;
  /** Runs at `close`, or if the session fails to open, after all processes have ended. The last added runs first. */
  onClose(cleanUp: () => Maybe<void>): void;
}

export interface Workspace {
  /** The directory that is worked in, with no link in it: the one given, or its worktree. */
  readonly hostPath: HostPath;
  /** The same, as scripts know it. */
  readonly path: Bytes;
  /** The directory that was given. It differs from `path` only where there is a worktree. */
  readonly origin: Bytes;
  readonly worktree: Worktree | undefined;
}
