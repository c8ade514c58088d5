import type { Bytes } from "../../../base/bytes.ts";
import { command } from "../command.ts";
import { fatal, GitError } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { sameEntry } from "../store/model.ts";
import { joinLines } from "../text.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { Scanner } from "../worktree/scan.ts";
import { applyUpdates } from "../worktree/update.ts";

async function requireCommitted(repo: Repository, paths: readonly Bytes[], cached: boolean): Promise<void> {
  const [index, head, scanner] = [await repo.index(), await repo.headFiles(), new Scanner(repo)];
  const [both, staged, local]: Bytes[][] = [[], [], []];
  for (const path of paths) {
    const entry = index.entries.get(path);
    const working = entry && (await scanner.read(path, entry));
    if (!working) continue;
    const [isStaged, isChanged] = [!sameEntry(entry, head.get(path)), !sameEntry(entry, working)];
    if (isStaged && isChanged && !(cached && entry.flags)) both.push(path);
    else if (!cached && (isStaged || isChanged)) (isStaged ? staged : local).push(path);
  }
  const complain = (files: Bytes[], what: string, remedy = "--cached to keep the file, or -f"): Bytes[] =>
    files.length === 0
      ? []
      : [
          `error: the following ${files.length > 1 ? "files have" : "file has"} ${what}:\n${joinLines(files, "    ")}(use ${remedy} to force removal)`,
        ];
  const errors = [
    ...complain(both, "staged content different from both the\nfile and the HEAD", "-f"),
    ...complain(staged, "changes staged in the index"),
    ...complain(local, "local modifications"),
  ];
  if (errors.length > 0) throw new GitError(errors.join("\n"));
}

const OPTIONS = {
  force: "-f, --force",
  recursive: "-r",
  cached: "--cached",
  quiet: "-q, --quiet",
  dryRun: "-n, --dry-run",
  ignoreUnmatch: "--ignore-unmatch",
} as const;

export const rm = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  if (operands.length === 0) throw fatal("No pathspec was given. Which files should I remove?");
  const index = await repo.index();
  const pathspec = new Pathspec(repo, operands);
  const paths = index.paths().filter((path) => pathspec.matches(path));
  const [missing] = pathspec.unmatched(paths);
  if (missing && !options.ignoreUnmatch) throw fatal(`pathspec '${missing.source}' did not match any files`);
  for (const { source, path } of options.recursive ? [] : pathspec.patterns) {
    if (!index.has(path) && paths.some((other) => !path || other.startsWith(`${path}/`)))
      throw fatal(`not removing '${source}' recursively without -r`);
  }
  if (!options.force) await requireCommitted(repo, paths, options.cached);
  if (!options.quiet) await repo.print(joinLines(paths.map((path) => `rm '${path}'`)));
  if (options.dryRun) return;
  if (options.cached) for (const path of paths) index.set(path, undefined);
  else await applyUpdates(repo, new Map(paths.map((path) => [path, undefined])));
  await index.save();
});
