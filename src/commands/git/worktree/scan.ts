// Reading the work tree.

import type { Bytes } from "../../../base/bytes.ts";
import { hasCode } from "../../../kernel/errno.ts";
import type { Stat } from "../../../kernel/filesystem.ts";
import { type Repository, repositoryAt } from "../repository.ts";
import { ASSUME_UNCHANGED, type CachedStat, type IndexEntry, SKIP_WORKTREE } from "../store/index-file.ts";
import {
  type Entry,
  EXECUTABLE,
  type Files,
  GITLINK,
  hashObject,
  isRegular,
  REGULAR,
  SYMLINK,
  sameEntry,
} from "../store/model.ts";
import { directoriesOf } from "../store/trees.ts";
import { Ignores } from "./ignore.ts";
import type { Pathspec } from "./pathspec.ts";

function looksTheSame(cached: CachedStat, stat: Stat): boolean {
  const close = (a: number, b: number): boolean => Math.abs(a - b) < 0.01;
  return cached.size === stat.size >>> 0 && close(cached.mtimeMs, stat.mtimeMs) && close(cached.ctimeMs, stat.ctimeMs);
}

/** Looks at files of the work tree, never by way of a link. It remembers directories, so make one for each pass. */
export class Scanner {
  readonly #repo: Repository;
  readonly #directories = new Map<Bytes, boolean>([["", true]]);
  readonly #trustsMode: boolean;

  constructor(repo: Repository) {
    this.#repo = repo;
    this.#trustsMode = repo.config.flag("core.filemode", true);
  }

  async stat(path: Bytes): Promise<Stat | undefined> {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (!this.#directories.has(parent)) this.#directories.set(parent, (await this.stat(parent))?.kind === "directory");
    return this.#directories.get(parent) ? this.#repo.fs.tryLstat(this.#repo.pathOf(path)) : undefined;
  }

  /** What is at `path` now. It is `staged` itself if the file has not been touched. With `store`, it becomes an object. */
  async read(path: Bytes, staged?: IndexEntry, store = false): Promise<IndexEntry | undefined> {
    const { objects, process, fs, attributes } = this.#repo;
    if ((staged?.flags ?? 0) & (ASSUME_UNCHANGED | SKIP_WORKTREE)) return staged;
    const stat = await this.stat(path);
    const file = this.#repo.pathOf(path);
    if (stat?.kind === "directory") {
      const nested = await repositoryAt(fs, file);
      const oid = nested?.workTree && (await (await this.#repo.openOther(nested)).head());
      return oid ? { mode: GITLINK, oid } : staged?.mode === GITLINK ? staged : undefined;
    }
    if (stat?.kind !== "file" && stat?.kind !== "symlink") return undefined;
    const plain = this.#trustsMode
      ? stat.mode & 0o100
        ? EXECUTABLE
        : REGULAR
      : staged && isRegular(staged.mode)
        ? staged.mode
        : REGULAR;
    const mode = stat.kind === "symlink" ? SYMLINK : plain;
    if (staged?.stat && staged.mode === mode && looksTheSame(staged.stat, stat)) return staged;
    const raw = mode === SYMLINK ? await fs.readlink(file) : (fs.peekFile(file) ?? (await fs.readFile(file)));
    const data = mode === SYMLINK ? raw : await attributes.toStored(path, raw, () => objects.content(staged));
    const oid = await hashObject(process, "blob", data);
    if (store && oid !== staged?.oid) await attributes.requireNoFilter(path);
    // Converted content cannot be read again from the file, so it is stored too.
    if (!store && (data === raw || oid === staged?.oid))
      return data === raw ? { mode, oid, stat, file } : { mode, oid, stat };
    return { mode, oid: await objects.write("blob", data, oid), stat };
  }
}

/** The tracked files as they are in the work tree. */
export async function scanTracked(
  repo: Repository,
  pathspec?: Pathspec,
  store = false,
): Promise<Map<Bytes, IndexEntry>> {
  const index = await repo.index();
  const scanner = new Scanner(repo);
  const files = new Map<Bytes, IndexEntry>();
  for (const path of index.paths()) {
    if (pathspec && !pathspec.matches(path)) continue;
    const staged = index.entries.get(path);
    const entry = await scanner.read(path, staged, store);
    if (entry) files.set(path, entry);
    if (entry?.stat && entry !== staged && sameEntry(entry, staged) && !staged?.flags) {
      index.set(path, entry);
      index.refreshed = true;
    }
  }
  return files;
}

/** Replaces the paths of `files` that `pathspec` matches by those of `source`. */
export function overlay(files: Files, source: ReadonlyMap<Bytes, Entry>, pathspec: Pathspec): Files {
  return new Map([
    ...[...files].filter(([path]) => !pathspec.matches(path)),
    ...[...source].filter(([path]) => pathspec.matches(path)),
  ]);
}

export interface Others {
  /** A directory that stands for all that is in it ends in a slash, as another repository always does. */
  readonly untracked: Bytes[];
  readonly ignored: Bytes[];
}

interface Search {
  /** Name a directory with nothing tracked in it, in place of its files. */
  readonly collapse?: boolean;
  readonly withIgnored?: boolean;
  /** For `clean`: name a directory only if all of it may go, and name empty ones too. */
  readonly exact?: boolean;
  readonly ignores?: Ignores;
}

/** The files that the index lacks. */
export async function findOthers(repo: Repository, pathspec: Pathspec, search: Search = {}): Promise<Others> {
  const { collapse, withIgnored, exact, ignores = new Ignores(repo) } = search;
  const index = await repo.index();
  const tracked = directoriesOf(index.paths());
  const untracked: Bytes[] = [];
  const ignored: Bytes[] = [];
  /** Gives whether it met another repository. */
  const visit = async (directory: Bytes, inIgnored: boolean): Promise<boolean> => {
    const entries = await repo.fs.list(repo.pathOf(directory)).catch((error: unknown) => {
      if (hasCode(error, "EACCES", "ENOENT")) return [];
      throw error;
    });
    if (directory && !tracked.has(directory.slice(0, -1)) && entries.some(({ name }) => name === ".git")) {
      if (!exact && pathspec.matches(directory.slice(0, -1))) (inIgnored ? ignored : untracked).push(directory);
      return true;
    }
    let nests = false;
    for (const { name, kind } of entries) {
      const path = directory + name;
      const isDirectory = kind === "directory";
      if (name === ".git" || (isDirectory ? index.entries.get(path)?.mode === GITLINK : index.has(path))) continue;
      if (isDirectory ? !pathspec.reaches(path) : (kind !== "file" && kind !== "symlink") || !pathspec.matches(path))
        continue;
      const isIgnored = inIgnored || (await ignores.ruleFor(path, isDirectory))?.rule.negated === false;
      if (!isDirectory) (isIgnored ? ignored : untracked).push(path);
      else if (isIgnored && !withIgnored) ignored.push(`${path}/`);
      else {
        const before = [untracked.length, ignored.length];
        const hasRepository = await visit(`${path}/`, isIgnored);
        nests ||= hasRepository;
        if (!collapse || tracked.has(path) || (exact && hasRepository)) continue;
        const [hasUntracked, hasIgnored] = [untracked.length > before[0], ignored.length > before[1]];
        if (!pathspec.matches(path)) continue;
        if (exact ? !hasIgnored && !isIgnored : hasUntracked) untracked.splice(before[0], Infinity, `${path}/`);
        else if (!hasUntracked && (hasIgnored || (exact && isIgnored))) ignored.splice(before[1], Infinity, `${path}/`);
      }
    }
    return nests;
  };
  await visit("", false);
  return { untracked: untracked.sort(), ignored: withIgnored ? ignored.sort() : [] };
}
