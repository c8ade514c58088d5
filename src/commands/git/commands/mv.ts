import type { Bytes } from "../../../base/bytes.ts";
import { basename, isWithin, joinPath } from "../../../base/path.ts";
import { command, usage } from "../command.ts";
import { fatal } from "../errors.ts";
import { requireSafePath } from "../store/index-file.ts";
import { parentsOf } from "../store/trees.ts";
import { fromTop } from "../worktree/pathspec.ts";
import { Scanner } from "../worktree/scan.ts";

const OPTIONS = { force: "-f, --force", skipErrors: "-k", dryRun: "-n, --dry-run", verbose: "-v, --verbose" } as const;

export const mv = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  if (operands.length < 2) throw usage("mv [<options>] <source>... <destination>");
  const index = await repo.index();
  const scanner = new Scanner(repo);
  const sources = operands.map((path) => fromTop(repo, path));
  const destination = sources.pop() ?? "";
  const isDirectory = (await scanner.stat(destination))?.kind === "directory";
  if (!isDirectory && sources.length > 1) throw fatal(`destination '${destination}' is not a directory`);
  const moves = new Map<Bytes, { from: Bytes; paths: Bytes[] }>();
  for (const from of sources) {
    const to = isDirectory ? joinPath(destination, basename(from)) : destination;
    const [source, target] = [await scanner.stat(from), await scanner.stat(to)];
    const paths = index.paths().filter((path) => isWithin(from, path));
    const lacksDirectory = !isDirectory && source?.kind !== "directory" && operands.at(-1)?.endsWith("/");
    const problem = [
      !source && "bad source",
      isWithin(from, to) && "can not move directory into itself",
      paths.length === 0 && (source?.kind === "directory" ? "source directory is empty" : "not under version control"),
      paths.some((path) => index.conflicts.has(path)) && "conflicted",
      target && (!options.force || target.kind === "directory" || source?.kind === "directory") && "destination exists",
      moves.has(to) && "multiple sources for the same target",
      lacksDirectory && "destination directory does not exist",
    ].find(Boolean);
    if (problem && !options.skipErrors)
      throw fatal(`${problem}, source=${from}, destination=${to}${lacksDirectory ? "/" : ""}`);
    if (problem) continue;
    requireSafePath(to);
    const parent = parentsOf(to).at(-1) ?? "";
    if ((await scanner.stat(parent))?.kind !== "directory")
      throw fatal(`renaming '${from}' failed: No such file or directory`);
    moves.set(to, { from, paths });
  }
  await index.requireUnchanged();
  for (const [to, { from, paths }] of moves) {
    if (options.dryRun) await repo.print(`Checking rename of '${from}' to '${to}'\n`);
    if (options.dryRun || options.verbose) await repo.print(`Renaming ${from} to ${to}\n`);
    if (options.dryRun) continue;
    await repo.fs.rename(repo.pathOf(from), repo.pathOf(to));
    for (const path of paths) {
      index.set(to + path.slice(from.length), index.entries.get(path));
      index.set(path, undefined);
    }
  }
  await index.save();
});
