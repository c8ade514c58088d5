import type { HostPath } from "../kernel/path.ts";
import type { WorktreeOptions } from "./options.ts";

export interface Worktree {
  readonly path: string;
  readonly branch: string;
  /** Every change against the base: committed, uncommitted and untracked. */
  diff(): Promise<string>;
  /** Refuses to lose work, unless forced. */
  remove(options?: { force?: boolean }): Promise<void>;
}

export interface OpenWorktree {
  readonly worktree: Worktree;
  /** The counterpart of the given directory, which may lie below the repository's root. */
  readonly directory: HostPath;
  /** Removes the worktree if it holds no work. */
  close(): Promise<void>;
}

export async function openWorktree(_directory: HostPath, _options: WorktreeOptions): Promise<OpenWorktree> {
  throw new Error("worktrees are not available");
}
