import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { decode, isUtf8 } from "../../base/bytes.ts";
import { WorkspaceCheckpoints } from "../checkpoints/index.ts";
import { isSameInBoth } from "./copies.ts";
import { GitError, git, gitList } from "./git.ts";
import type { GitWorktree } from "./worktree.ts";

/**
 * Brings a worktree's changes into the files of the checkout that it was made from: all of them, or none.
 * The checkout's index and branch stay as they are, and `nacre undo` there takes it back.
 */
export async function applyWorktree(worktree: GitWorktree): Promise<void> {
  const { repository } = worktree.record;
  const input = await worktree.diff();
  if (input.length === 0) return;
  const command = ["-C", repository, "apply", "--whitespace=nowarn", "--no-ignore-whitespace"];
  // What the checkout already has, from `copy` or from an earlier apply, is no conflict.
  for (const row of existsSync(worktree.path) ? await gitList([...command, "--numstat", "-z"], { input }) : []) {
    const path = row.replace(/^\S+\t\S+\t/, "");
    if (isUtf8(path) && (await isSameInBoth(worktree.path, repository, decode(path))))
      command.push(`--exclude=${decode(path).replace(/[\\*?[]/g, "\\$&")}`);
  }
  const refuse = (error: unknown): never => {
    if (!(error instanceof GitError)) throw error;
    const reasons = error.message.replace(/^(error: )?/gm, "  ");
    throw new Error(`the worktree ${worktree.name} conflicts with ${repository}, so nothing was applied:\n${reasons}`);
  };
  await git([...command, "--check"], { input }).catch(refuse);

  const checkpoints = new WorkspaceCheckpoints(await realpath(repository));
  try {
    const recording = await checkpoints.record(`apply the worktree ${worktree.name}`);
    const failure = await git(command, { input }).then(
      () => undefined,
      (error: unknown) => error,
    );
    const changes = await recording.end();
    if (!failure) return;
    // git checks first, and can still fail halfway, as where a directory has the name of a new file.
    if (changes.length > 0) await checkpoints.rollback(recording.id, {});
    refuse(failure);
  } finally {
    await checkpoints.close();
  }
}
