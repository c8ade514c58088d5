import type { Bytes } from "../../../base/bytes.ts";
import { command } from "../command.ts";
import { failure, fatal, GitError } from "../errors.ts";
import { resolve } from "../history/revisions.ts";
import type { Repository } from "../repository.ts";
import { type Files, sameEntry } from "../store/model.ts";
import { allPaths, readFiles } from "../store/trees.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { Scanner } from "../worktree/scan.ts";
import { applyUpdates, resetIndex, type Updates } from "../worktree/update.ts";

export function requireKnown(pathspec: Pathspec, paths: readonly Bytes[]): void {
  const errors = pathspec
    .unmatched(paths)
    .map(({ source }) => `error: pathspec '${source}' did not match any file(s) known to git`);
  if (errors.length > 0) throw new GitError(errors.join("\n"));
}

interface Restoring {
  /** By default, the index. */
  readonly source: Files | undefined;
  readonly stage: boolean;
  /** Tracked files that the source lacks go. */
  readonly removes: boolean;
  readonly ours: boolean;
  readonly theirs: boolean;
}

/** Overwrites files of the work tree, and gives how many it had to. */
export async function restoreFiles(repo: Repository, pathspec: Pathspec, how: Restoring): Promise<number> {
  const index = await repo.index();
  const source = how.source ?? index.files();
  const known = how.source && !how.removes ? allPaths(source) : allPaths(source, index.entries, index.conflicts);
  requireKnown(pathspec, known);
  const scanner = new Scanner(repo);
  const updates: Updates = new Map();
  for (const path of known.filter((other) => pathspec.matches(other))) {
    const stages = how.source ? undefined : index.conflicts.get(path);
    if (stages && !how.ours && !how.theirs) throw failure(`path '${path}' is unmerged`);
    const entry = stages ? stages[how.ours ? 1 : 2] : source.get(path);
    if (stages && !entry && !how.removes)
      throw failure(`path '${path}' does not have ${how.ours ? "our" : "their"} version`);
    if (!entry && !stages && !how.source) continue;
    const staged = index.entries.get(path);
    if (!entry || !sameEntry(staged, entry) || !sameEntry(await scanner.read(path, staged), entry))
      updates.set(path, entry);
  }
  await applyUpdates(repo, updates, how.stage && how.source !== undefined);
  await index.save();
  return updates.size;
}

const OPTIONS = {
  source: "-s, --source=TREE",
  staged: "-S, --staged",
  worktree: "-W, --worktree",
  ours: "--ours",
  theirs: "--theirs",
  quiet: "-q, --quiet",
} as const;

export const restore = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  if (operands.length === 0) throw fatal("you must specify path(s) to restore");
  const name = options.source ?? (options.staged ? "HEAD" : undefined);
  const source = name
    ? await readFiles(repo.objects, await resolve(repo, name, "tree", fatal(`could not resolve ${name}`)))
    : undefined;
  const pathspec = new Pathspec(repo, operands);
  if (source && options.staged && !options.worktree) {
    requireKnown(pathspec, [...source.keys(), ...(await repo.index()).paths()]);
    await resetIndex(repo, source, pathspec);
  } else await restoreFiles(repo, pathspec, { ...options, source, stage: options.staged, removes: true });
});
