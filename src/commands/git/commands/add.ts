import type { Bytes } from "../../../base/bytes.ts";
import { command } from "../command.ts";
import { failure, fatal, hint } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { INTENT_TO_ADD, type IndexEntry } from "../store/index-file.ts";
import { EMPTY_BLOB, EXECUTABLE, GITLINK, isRegular, REGULAR, sameEntry } from "../store/model.ts";
import { parentsOf } from "../store/trees.ts";
import { joinLines } from "../text.ts";
import { Ignores } from "../worktree/ignore.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { findOthers, Scanner, scanTracked } from "../worktree/scan.ts";
import { addHunks } from "./add-patch.ts";

const OPTIONS = {
  all: "-A, --all",
  update: "-u, --update",
  force: "-f, --force",
  dryRun: "-n, --dry-run",
  verbose: "-v, --verbose",
  patch: "-p, --patch",
  intent: "-N, --intent-to-add",
  keepRemoved: "--no-all, --ignore-removal",
  chmod: "--chmod=+x|-x",
} as const;

/** Stages the tracked files as they are, without saving the index. Gives the lines of `add -v`. */
export async function stageTracked(
  repo: Repository,
  pathspec: Pathspec,
  store = true,
  keepRemoved = false,
): Promise<Bytes[]> {
  const index = await repo.index();
  const working = await scanTracked(repo, pathspec, store);
  const report: Bytes[] = [];
  for (const path of index.paths()) {
    const entry = working.get(path);
    if (!pathspec.matches(path) || (!entry && keepRemoved)) continue;
    if (!entry || !sameEntry(entry, index.entries.get(path))) report.push(`${entry ? "add" : "remove"} '${path}'`);
    index.set(path, entry);
  }
  return report;
}

export function withExecutableBit(entry: IndexEntry, chmod: Bytes): IndexEntry {
  if (!/^[-+]x$/.test(chmod)) throw fatal(`--chmod param '${chmod}' must be either -x or +x`);
  return isRegular(entry.mode) ? { oid: entry.oid, mode: chmod === "+x" ? EXECUTABLE : REGULAR } : entry;
}

export const add = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  if (options.patch) return addHunks(repo, new Pathspec(repo, operands));
  if (operands.length === 0 && !options.all && !options.update) {
    const advice = `Maybe you wanted to say 'git add .'?\nTurn this message off by running\n"git config advice.addEmptyPathspec false"`;
    return repo.warn(`Nothing specified, nothing added.\n${hint(advice)}`);
  }
  const index = await repo.index();
  const pathspec = new Pathspec(repo, operands);
  const ignores = new Ignores(repo, [], !options.force);
  const scanner = new Scanner(repo);
  const untracked = options.update ? [] : (await findOthers(repo, pathspec, { ignores })).untracked;
  const ignored = new Set<Bytes>();
  for (const { source, path } of pathspec.unmatched([...index.paths(), ...untracked])) {
    const stat = await scanner.stat(path);
    if (!stat) throw fatal(`pathspec '${source}' did not match any files`);
    const reason = await ignores.explain(path, stat.kind === "directory");
    if (reason && !reason.rule.negated && !options.update) ignored.add(reason.path);
  }
  const report = options.intent ? [] : await stageTracked(repo, pathspec, !options.dryRun, options.keepRemoved);
  for (const name of untracked) {
    const path = name.replace(/\/$/, "");
    const entry = await scanner.read(path, undefined, !options.dryRun && !options.intent);
    if (!entry) throw failure(`'${name}' does not have a commit checked out\nfatal: adding files failed`, 128);
    if (entry.mode === GITLINK) await repo.warn(`warning: adding embedded git repository: ${path}`);
    for (const parent of parentsOf(path)) index.set(parent, undefined);
    index.set(path, options.intent ? { mode: entry.mode, oid: EMPTY_BLOB, flags: INTENT_TO_ADD } : entry);
    report.push(`add '${path}'`);
  }
  if (options.intent) await repo.objects.write("blob", "");
  for (const [path, entry] of options.chmod ? index.entries : []) {
    if (pathspec.matches(path)) index.set(path, withExecutableBit(entry, options.chmod ?? ""));
  }
  if (!options.dryRun) await index.save();
  if (ignored.size > 0) {
    const advice =
      'Use -f if you really want to add them.\nTurn this message off by running\n"git config advice.addIgnoredFile false"';
    await repo.warn(
      `The following paths are ignored by one of your .gitignore files:\n${joinLines([...ignored].sort())}${hint(advice)}`,
    );
  }
  if (options.dryRun || options.verbose) await repo.print(joinLines(report));
  return ignored.size > 0 ? 1 : 0;
});
