// Changing the work tree. Every write goes through `Writer`, which keeps it inside.

import type { Bytes } from "../../../base/bytes.ts";
import { GitError } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { listBelow, removeAll, removeEmptyParents, writeWhole } from "../store/files.ts";
import { type IndexEntry, requireSafePath, SKIP_WORKTREE } from "../store/index-file.ts";
import { type Entry, EXECUTABLE, type Files, GITLINK, SYMLINK, sameEntry } from "../store/model.ts";
import { allPaths, parentsOf } from "../store/trees.ts";
import { joinLines } from "../text.ts";
import { Ignores } from "./ignore.ts";
import type { Pathspec } from "./pathspec.ts";
import { Scanner } from "./scan.ts";

export class Writer {
  readonly #repo: Repository;
  /** Those known to be real directories, and no links. */
  readonly #directories = new Set<Bytes>();

  constructor(repo: Repository) {
    this.#repo = repo;
  }

  async write(path: Bytes, mode: number, data: Bytes): Promise<void> {
    const { fs, attributes } = this.#repo;
    requireSafePath(path);
    for (const parent of mode === GITLINK ? [...parentsOf(path), path] : parentsOf(path)) {
      if (this.#directories.has(parent)) continue;
      const directory = this.#repo.pathOf(parent);
      const kind = (await fs.tryLstat(directory))?.kind;
      if (kind && kind !== "directory") await fs.unlink(directory);
      if (kind !== "directory") await fs.mkdir(directory);
      this.#directories.add(parent);
    }
    if (mode === GITLINK) return;
    const file = this.#repo.pathOf(path);
    if ((await fs.tryLstat(file))?.kind === "directory") {
      await removeAll(fs, file);
      this.#directories.clear();
    }
    if (mode !== SYMLINK) {
      await writeWhole(fs, file, await attributes.toWorking(path, data), mode === EXECUTABLE ? 0o777 : 0o666);
      if (path.endsWith(".gitattributes")) attributes.forget();
      return;
    }
    await fs.withTemporaryName(file, async (draft) => {
      await fs.symlink(data, draft);
      await fs.rename(draft, file);
      return true;
    });
  }

  /** Gives the entry for the index. */
  async checkOut(path: Bytes, entry: Entry): Promise<IndexEntry> {
    await this.write(path, entry.mode, await this.#repo.objects.content(entry));
    const stat = entry.mode === GITLINK ? undefined : await this.#repo.fs.lstat(this.#repo.pathOf(path));
    return { mode: entry.mode, oid: entry.oid, stat };
  }

  async remove(path: Bytes): Promise<void> {
    const { fs, workTree, process } = this.#repo;
    requireSafePath(path);
    const file = this.#repo.pathOf(path);
    const kind = (await new Scanner(this.#repo).stat(path))?.kind;
    if (!kind) return;
    if (kind !== "directory") await fs.unlink(file);
    await removeEmptyParents(fs, kind === "directory" ? `${file}/.` : file, workTree, process.cwd);
    this.#directories.clear();
  }
}

/** The new version of each path that changes, or nothing for one that goes. */
export type Updates = Map<Bytes, Entry | undefined>;

/** Changes the work tree, and the index unless `stage` is false. The caller saves the index. */
export async function applyUpdates(repo: Repository, updates: Updates, stage = true): Promise<void> {
  const index = await repo.index();
  for (const path of updates.keys()) requireSafePath(path);
  await index.requireUnchanged();
  const writer = new Writer(repo);
  for (const [path, entry] of updates) {
    if (entry) continue;
    await writer.remove(path);
    if (stage) index.set(path, undefined);
  }
  for (const [path, entry] of updates) {
    if (!entry) continue;
    const flags = (index.entries.get(path)?.flags ?? 0) & SKIP_WORKTREE;
    const isLeftOut = flags && !(await new Scanner(repo).stat(path));
    const written = isLeftOut ? { ...entry, flags } : await writer.checkOut(path, entry);
    if (stage) index.set(path, written);
  }
}

/** Refuses updates that would destroy uncommitted work. `base` is what the index is expected to hold. */
export async function requireNoLoss(
  repo: Repository,
  base: Files,
  updates: Updates,
  action: "checkout" | "merge",
): Promise<void> {
  const index = await repo.index();
  const scanner = new Scanner(repo);
  const ignores = new Ignores(repo);
  const changed: Bytes[] = [];
  const untracked = new Set<Bytes>();
  const checkInTheWay = async (path: Bytes): Promise<void> => {
    if (updates.has(path) && index.has(path)) return;
    if (index.has(path)) changed.push(path);
    else if (!(await ignores.ignores(path, false))) untracked.add(path);
  };
  for (const [path, entry] of updates) {
    requireSafePath(path);
    const staged = index.entries.get(path);
    const kind = (await scanner.stat(path))?.kind;
    if (!sameEntry(staged, base.get(path))) changed.push(path);
    else if (kind === "directory") {
      if (!entry || entry.mode === GITLINK) continue;
      for (const inner of await listBelow(repo.fs, repo.pathOf(path), true)) await checkInTheWay(`${path}/${inner}`);
    } else if (kind && staged) {
      if (!sameEntry(await scanner.read(path, { ...staged, flags: 0 }), staged)) changed.push(path);
    } else if (kind) await checkInTheWay(path);
    else if (entry) {
      for (const parent of parentsOf(path)) {
        if (((await scanner.stat(parent))?.kind ?? "directory") !== "directory") await checkInTheWay(parent);
      }
    }
  }
  const before = action === "merge" ? "merge" : "switch branches";
  const complain = (what: string, paths: Bytes[], remedy: string): Bytes =>
    paths.length === 0
      ? ""
      : `error: ${what} would be overwritten by ${action}:\n${joinLines(paths, "\t")}Please ${remedy} them before you ${before}.\n`;
  const message =
    complain("Your local changes to the following files", changed, "commit your changes or stash") +
    complain("The following untracked working tree files", [...untracked], "move or remove");
  if (message) throw new GitError(`${message}Aborting`);
}

export function updatesBetween(from: Files, to: Files): Updates {
  const paths = allPaths(from, to).filter((path) => !sameEntry(from.get(path), to.get(path)));
  return new Map(paths.map((path) => [path, to.get(path)]));
}

/** Goes from one commit's files to another's, and carries uncommitted changes along. */
export async function switchFiles(
  repo: Repository,
  from: Files,
  to: Files,
  action: "checkout" | "merge",
): Promise<void> {
  const index = await repo.index();
  const updates = updatesBetween(from, to);
  for (const [path, entry] of updates) if (sameEntry(index.entries.get(path), entry)) updates.delete(path);
  await requireNoLoss(repo, from, updates, action);
  await applyUpdates(repo, updates);
  await index.save();
}

/** Makes the index and the tracked files just like `target`. */
export async function resetFiles(repo: Repository, target: Files, pathspec?: Pathspec): Promise<void> {
  const index = await repo.index();
  const scanner = new Scanner(repo);
  const updates: Updates = new Map();
  for (const path of allPaths(index.entries, index.conflicts, target)) {
    if (pathspec && !pathspec.matches(path)) continue;
    const [staged, wanted] = [index.entries.get(path), target.get(path)];
    if (!wanted || !sameEntry(staged, wanted) || !sameEntry(await scanner.read(path, staged), wanted))
      updates.set(path, wanted);
  }
  await applyUpdates(repo, updates);
  await index.save();
}

/** Undoes a merge: what it staged or left in conflict goes back to `target`, and other changes stay. */
export async function resetMerge(repo: Repository, target: Files): Promise<void> {
  const index = await repo.index();
  const staged = index.files();
  const updates = updatesBetween(staged, target);
  for (const path of index.conflicts.keys()) updates.delete(path);
  await requireNoLoss(repo, staged, updates, "merge");
  for (const path of index.conflicts.keys()) updates.set(path, target.get(path));
  await applyUpdates(repo, updates);
  await index.save();
}

/** Makes the index like `target`, and leaves the work tree alone. */
export async function resetIndex(repo: Repository, target: Files, pathspec?: Pathspec): Promise<void> {
  const index = await repo.index();
  for (const path of allPaths(index.entries, index.conflicts, target)) {
    const entry = target.get(path);
    if ((pathspec?.matches(path) ?? true) && !(entry && sameEntry(index.entries.get(path), entry))) {
      index.set(path, entry && { mode: entry.mode, oid: entry.oid });
    }
  }
  await index.save();
}
