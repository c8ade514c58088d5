import type { Bytes } from "../../../base/bytes.ts";
import { basename, isWithin, joinPath, resolvePath } from "../../../base/path.ts";
import { command, type Options, type Subcommand, usage } from "../command.ts";
import { byPath, changeOf, compareFiles, compareTrees, type FileChange, unmerged } from "../diff/changes.ts";
import { formatCombined } from "../diff/combined.ts";
import { DIFF_OPTIONS, hasFormat, lineKey } from "../diff/options.ts";
import { printChanges, refine } from "../diff/output.ts";
import { countLines } from "../diff/stat.ts";
import { failure } from "../errors.ts";
import { splitOperands } from "../history/ranges.ts";
import { resolve } from "../history/revisions.ts";
import { mergeBases } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import { listBelow } from "../store/files.ts";
import { type Entry, EXECUTABLE, type Files, hashObject, type Oid, REGULAR, sameEntry } from "../store/model.ts";
import { readFiles } from "../store/trees.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { scanTracked } from "../worktree/scan.ts";
import { stagedChanges } from "../worktree/status.ts";

const OPTIONS = {
  ...DIFF_OPTIONS,
  cached: "--cached, --staged",
  noIndex: "--no-index",
  mergeBase: "--merge-base",
  exitCode: "--exit-code",
  quiet: "--quiet",
  base: "-1, --base",
  ours: "-2, --ours",
  theirs: "-3, --theirs",
} as const;

async function looseEntry(repo: Repository, file: Bytes): Promise<Entry | undefined> {
  if (file === "/dev/null") return undefined;
  const stat = await repo.fs.tryStat(file);
  if (!stat) throw failure(`Could not access '${file}'`);
  return {
    mode: stat.mode & 0o100 ? EXECUTABLE : REGULAR,
    oid: await hashObject(repo.process, "blob", await repo.fs.readFile(file)),
    file,
  };
}

/** Compares two files or directories that need not be in any repository. */
async function compareLoose(repo: Repository, operands: readonly Bytes[]): Promise<FileChange[]> {
  if (operands.length !== 2) throw usage("diff --no-index [<options>] <path> <path>");
  const isDirectory = await Promise.all(
    operands.map(async (path) => (await repo.fs.tryStat(path))?.kind === "directory"),
  );
  let pairs = [operands.map((path, side) => (isDirectory[side] ? joinPath(path, basename(operands[1 - side])) : path))];
  if (isDirectory.every(Boolean)) {
    const lists = [new Set(await listBelow(repo.fs, operands[0])), new Set(await listBelow(repo.fs, operands[1]))];
    const names = [...new Set([...lists[0], ...lists[1]])].sort();
    pairs = names.map((name) =>
      operands.map((top, side) => (lists[side].has(name) ? joinPath(top, name) : "/dev/null")),
    );
  }
  const changes: FileChange[] = [];
  for (const [from, to] of pairs) {
    const [old, next] = [await looseEntry(repo, from), await looseEntry(repo, to)];
    if (!sameEntry(old, next)) changes.push({ ...changeOf(next ? to : from, old, next), oldPath: old ? from : to });
  }
  return changes;
}

/** A file in conflict is shown against both sides in a patch, which is printed here, and otherwise against ours. */
async function unstagedChanges(
  repo: Repository,
  pathspec: Pathspec,
  options: Options<typeof OPTIONS>,
): Promise<FileChange[]> {
  const index = await repo.index();
  const working: Files = await scanTracked(repo, pathspec);
  const changes = compareFiles(index.files(), working, pathspec).filter(({ path }) => !index.conflicts.has(path));
  const stage = [options.base, options.ours, options.theirs].indexOf(true);
  for (const [path, stages] of index.conflicts) {
    if (!pathspec.matches(path)) continue;
    const [old, next] = [stages[stage < 0 ? 1 : stage], working.get(path)];
    if (options.patch && !options.quiet && stage < 0 && old && stages[2])
      await repo.print(await formatCombined(repo, path, [old, stages[2]], next));
    else changes.push(unmerged(path), ...(old && !sameEntry(old, next) ? [changeOf(path, old, next)] : []));
  }
  return changes.sort(byPath);
}

async function compareObjects(
  repo: Repository,
  ends: { name: Bytes; oid: Oid }[],
  pathspec: Pathspec,
): Promise<FileChange[]> {
  const [old, next] = [await repo.objects.peel(ends[0].oid, "tree"), await repo.objects.peel(ends[1].oid, "tree")];
  if (old && next) return compareTrees(repo.objects, old, next, pathspec);
  const [oldPath, path] = ends.map(({ name }) => name.slice(name.indexOf(":") + 1));
  const [before, after] = ends.map(({ oid }) => ({ mode: REGULAR, oid }));
  return before.oid === after.oid ? [] : [{ ...changeOf(path, before, after), oldPath }];
}

export const diff = command("nothing", OPTIONS, async (repo, args) => {
  const { options, operands } = args;
  options.patch ||= !hasFormat(options);
  const isOutside = (path: Bytes): boolean =>
    repo.workTree !== "" && !isWithin(repo.workTree, resolvePath(repo.process.cwd, path));
  const isLoose = options.noIndex || !repo.gitDir || (operands.length === 2 && operands.some(isOutside));
  if (!repo.gitDir && operands.length !== 2)
    await repo.warn("warning: Not a git repository. Use --no-index to compare two paths outside a working tree");
  let changes: FileChange[];
  if (isLoose) changes = await compareLoose(repo, operands);
  else {
    const { revisions, paths } = await splitOperands(repo, args);
    const pathspec = new Pathspec(repo, paths);
    const ends = revisions.flat().filter(({ left }) => !left);
    if (options.mergeBase && ends[0]) {
      const [base] = await mergeBases(
        repo.objects,
        [await resolve(repo, ends[0].oid, "commit")],
        await resolve(repo, ends[1]?.oid ?? "HEAD", "commit"),
      );
      ends[0] = { name: base, oid: base };
    }
    if (ends.length > 1) changes = await compareObjects(repo, [ends[0], ends[ends.length - 1]], pathspec);
    else if (options.cached)
      changes = await stagedChanges(repo, await readFiles(repo.objects, ends[0]?.oid ?? (await repo.head())), pathspec);
    else {
      repo.requireWorkTree();
      if (!ends[0]) changes = await unstagedChanges(repo, pathspec, options);
      else
        changes = compareFiles(await readFiles(repo.objects, ends[0].oid), await scanTracked(repo, pathspec), pathspec);
    }
  }
  changes = await refine(repo, changes, options);
  const status = options.quiet ? 0 : await printChanges(repo, changes, options);
  if (!options.quiet && !options.exitCode && !isLoose) return status;
  return status | Number((lineKey(options) ? await countLines(repo, changes, options) : changes).length > 0);
});

/** `diff-index` and `diff-files`, which differ from `diff` in their defaults. */
export const rawDiff: Subcommand = (repo, words, name) => {
  const hasForm = words.some((word) => /^-(p|u|-patch|-(num|short)?stat|-name-|-check)/.test(word));
  return diff(repo, ["--no-renames", ...(hasForm ? [] : ["--raw", "--abbrev=40"]), ...words], name);
};
