import type { Bytes } from "../base/bytes.ts";
import type { HostPath } from "../base/path.ts";

export interface Workspace {
  /** The directory that is worked in, with no link in it: the one given, or its worktree. */
  readonly hostPath: HostPath;
  /** The same, as scripts know it. */
  readonly path: Bytes;
  /** The directory that was given. It differs from `path` only where there is a worktree. */
  readonly origin: Bytes;
  /** The user's home, for when no HOME comes in. Programs obey what they find there, so the workspace will not do. */
  readonly home: Bytes;
  readonly worktree: Worktree | undefined;
}

export interface Worktree {
  readonly path: string;
  readonly branch: string;
  /** Every change against the base, as a patch: committed, uncommitted and untracked. */
  diff(): Promise<string>;
  /** Brings those changes into the files of the user's checkout: all of them, or on a conflict none. */
  apply(): Promise<void>;
  /** Removes it and its branch. Refuses to lose work, unless forced. */
  remove(options?: { force?: boolean }): Promise<void>;
}
