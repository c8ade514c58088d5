import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { HostPath } from "../base/path.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import type { TemporaryDirectory } from "../node/files/temporary.ts";
import type { Platform } from "../node/os/platform.ts";
import type { Worktree } from "../node/worktrees/open.ts";
import type { Settings } from "./options/settings.ts";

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
