import type { HostPath } from "../../base/path.ts";
import { boolean, check, object } from "../../base/shape.ts";
import type { WorktreeOptions } from "../../session/options/options.ts";
import type { Worktree } from "../../session/workspace.ts";
import { applyWorktree } from "./apply.ts";
import { createWorktree } from "./index.ts";

export { findWorktree, worktreeNames } from "./index.ts";

export interface OpenWorktree {
  readonly worktree: Worktree;
  /** The counterpart of the given directory, which may lie below the repository's root. */
  readonly directory: HostPath;
  /** Removes the worktree if it holds no work. */
  close(): Promise<void>;
}

const REMOVE_OPTIONS = object({ force: boolean });

export async function openWorktree(origin: HostPath, options: WorktreeOptions): Promise<OpenWorktree> {
  const { worktree, directory } = await createWorktree(origin, options);
  return {
    directory,
    worktree: {
      path: worktree.path,
      branch: worktree.record.branch,
      diff: async () => (await worktree.diff()).toString(),
      apply: () => applyWorktree(worktree),
      remove: async (wishes = {}) => {
        check(REMOVE_OPTIONS, wishes);
        await worktree.remove(wishes.force ?? false);
      },
    },
    // One that holds work, or cannot be judged, stays for `nacre worktrees` to find.
    close: () => worktree.remove(false).catch(() => undefined),
  };
}
