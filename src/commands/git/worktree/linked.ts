import type { Bytes } from "../../../base/bytes.ts";
import { dirname } from "../../../base/path.ts";
import { fatal } from "../errors.ts";
import type { Location, Repository } from "../repository.ts";
import { listIfPresent, readIfPresent } from "../store/files.ts";
import { HEADS } from "../store/refs.ts";
import { trimEnd } from "../text.ts";

/** The main work tree, then those that `git worktree add` has made. */
export async function allWorkTrees({ fs, commonDir, config }: Repository): Promise<Location[]> {
  const all = config.flag("core.bare") ? [] : [{ gitDir: commonDir, workTree: dirname(commonDir) }];
  for (const { name } of await listIfPresent(fs, `${commonDir}/worktrees`)) {
    const gitDir = `${commonDir}/worktrees/${name}`;
    all.push({ gitDir, workTree: dirname(trimEnd((await readIfPresent(fs, `${gitDir}/gitdir`)) ?? "")) });
  }
  return all;
}

/** The work tree that has the branch checked out, if any has. */
export async function holderOf(repo: Repository, branch: Bytes): Promise<Location | undefined> {
  for (const location of await allWorkTrees(repo)) {
    if ((await readIfPresent(repo.fs, `${location.gitDir}/HEAD`)) === `ref: ${HEADS}${branch}\n`) return location;
  }
}

export async function requireNotElsewhere(repo: Repository, branch: Bytes, own = repo.gitDir): Promise<void> {
  const holder = await holderOf(repo, branch);
  if (holder && holder.gitDir !== own) throw fatal(`'${branch}' is already checked out at '${holder.workTree}'`);
}
