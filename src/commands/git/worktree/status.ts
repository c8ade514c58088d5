import type { Bytes } from "../../../base/bytes.ts";
import { byPath, compareFiles, type FileChange, unmerged } from "../diff/changes.ts";
import { detectRenames } from "../diff/renames.ts";
import { GitError, hint } from "../errors.ts";
import type { Repository } from "../repository.ts";
import type { Stages } from "../store/index-file.ts";
import type { Files } from "../store/model.ts";
import { Pathspec } from "./pathspec.ts";
import { findOthers, type Others, scanTracked } from "./scan.ts";

export interface Status extends Others {
  readonly staged: FileChange[];
  readonly unstaged: FileChange[];
  readonly conflicts: [Bytes, Stages][];
  /** Untracked files were not looked for. */
  readonly hidesUntracked: boolean;
}

/** How the index differs from `base`. */
export async function stagedChanges(repo: Repository, base: Files, pathspec?: Pathspec): Promise<FileChange[]> {
  const index = await repo.index();
  const changes = compareFiles(base, index.files(), pathspec).filter(({ path }) => !index.conflicts.has(path));
  const conflicts = [...index.conflicts.keys()].filter((path) => pathspec?.matches(path) ?? true);
  return changes.concat(conflicts.map(unmerged)).sort(byPath);
}

export async function readStatus(
  repo: Repository,
  { pathspec = new Pathspec(repo), untracked = "normal", withIgnored = false, renames = true } = {},
): Promise<Status> {
  const index = await repo.index();
  const staged = (await stagedChanges(repo, await repo.headFiles(), pathspec)).filter(({ status }) => status !== "U");
  const working = await scanTracked(repo, pathspec);
  const hidesUntracked = untracked === "no";
  return {
    staged: renames ? await detectRenames(repo.objects, staged) : staged,
    unstaged: compareFiles(index.files(), working, pathspec).filter(({ path }) => !index.conflicts.has(path)),
    conflicts: [...index.conflicts].filter(([path]) => pathspec.matches(path)),
    hidesUntracked,
    ...(hidesUntracked
      ? { untracked: [], ignored: [] }
      : await findOthers(repo, pathspec, { collapse: untracked !== "all", withIgnored })),
  };
}

/** `action` is such as "Merging". */
export async function requireNoConflicts(
  repo: Repository,
  action: string,
  last = "Exiting because of an unresolved conflict.",
): Promise<void> {
  if ((await repo.index()).conflicts.size === 0) return;
  const advice = hint(
    "Fix them up in the work tree, and then use 'git add/rm <file>'\nas appropriate to mark resolution and make a commit.",
  );
  throw new GitError(
    `error: ${action} is not possible because you have unmerged files.\n${advice}\nfatal: ${last}`,
    128,
  );
}
