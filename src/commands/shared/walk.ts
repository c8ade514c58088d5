import type { Bytes } from "../../kernel/bytes.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry, FileKind, FileSystem, Stat } from "../../kernel/filesystem.ts";
import type { Maybe } from "../../kernel/maybe.ts";
import { basename, joinPath } from "../../kernel/path.ts";
import type { Process } from "../../kernel/process.ts";

/** Which symbolic links stand for their targets: -P, -H and -L. */
export type Follow = "never" | "roots" | "always";

/** A file met on a walk. */
export class Entry {
  /** The root as it was given, and the names below it. */
  readonly path: Bytes;
  readonly name: Bytes;
  /** For a link that is followed, the kind of its target. A dangling one stays a link. */
  readonly kind: FileKind;
  readonly parent: Entry | undefined;
  /** 0 for the root. */
  readonly depth: number;
  readonly #fs: FileSystem;
  #stat: Maybe<Stat> | undefined;

  constructor(fs: FileSystem, path: Bytes, known: DirectoryEntry, parent?: Entry, stat?: Stat) {
    this.path = path;
    this.name = known.name;
    this.kind = known.kind;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.#fs = fs;
    this.#stat = stat;
  }

  /** Fetched on first use, since most walks need only names and kinds. */
  stat(): Maybe<Stat> {
    this.#stat ??= this.#fs.lstat(this.path).then((stat) => {
      this.#stat = stat;
      return stat;
    });
    return this.#stat;
  }
}

export type Problem = { readonly path: Bytes; readonly depth: number; readonly error: SystemError } & (
  | { readonly stage: "stat" | "list" }
  | { readonly stage: "loop"; readonly ancestor: Entry }
);

/** `skip` leaves out the contents of a directory; `stop` ends the walk. */
export type Step = "continue" | "skip" | "stop";

export interface Visitor {
  /** `never` by default. */
  readonly follow?: Follow;
  /** Keeps out of directories that lie on another mount than the root. */
  readonly oneFileSystem?: boolean;
  /** Called for every entry, a directory before its contents. */
  enter(entry: Entry): Maybe<Step>;
  /** Called for every directory after its contents, also if those were skipped or could not be listed. */
  leave?(entry: Entry): Maybe<Step>;
  /** The walk goes on afterwards. An entry that fails at `stat`, or is a loop, is not entered. */
  fail(problem: Problem): Maybe<unknown>;
}

interface Level {
  readonly directory: Entry;
  readonly listing: readonly DirectoryEntry[];
  next: number;
}

/** Visits `root` and all below it, depth first and in byte order. Gives false if the visitor stopped it. */
export async function walk(process: Process, root: Bytes, visitor: Visitor): Promise<boolean> {
  const { fs } = process;
  const follow = visitor.follow ?? "never";
  const levels: Level[] = [];
  let entry = await examine(fs, visitor, root, follow !== "never");
  for (;;) {
    if (entry) {
      const entering = visitor.enter(entry);
      const step = entering instanceof Promise ? await entering : entering;
      if (step === "stop") return false;
      if (entry.kind === "directory") {
        levels.push({ directory: entry, listing: step === "skip" ? [] : await list(fs, visitor, entry), next: 0 });
      }
    }
    const turn = process.tick();
    if (turn) await turn;

    const level = levels.at(-1);
    if (!level) return true;
    if (level.next === level.listing.length) {
      levels.pop();
      entry = undefined;
      if (visitor.leave && (await visitor.leave(level.directory)) === "stop") return false;
      continue;
    }
    const known = level.listing[level.next++];
    const path = joinPath(level.directory.path, known.name);
    entry =
      follow === "always" && (known.kind === "symlink" || known.kind === "directory")
        ? await examine(fs, visitor, path, true, level.directory)
        : new Entry(fs, path, known, level.directory);
  }
}

export function isSameFile(a: Stat, b: Stat): boolean {
  return a.ino === b.ino && a.dev === b.dev;
}

/** Describes what a link leads to, or the link itself if it dangles. */
export async function statOrDangling(fs: FileSystem, path: Bytes): Promise<Stat> {
  try {
    return await fs.stat(path);
  } catch (caught) {
    if (systemError(caught).code !== "ENOENT") throw caught;
    return fs.lstat(path);
  }
}

async function examine(
  fs: FileSystem,
  visitor: Visitor,
  path: Bytes,
  follow: boolean,
  parent?: Entry,
): Promise<Entry | undefined> {
  const depth = parent ? parent.depth + 1 : 0;
  let stat: Stat;
  try {
    stat = await (follow ? statOrDangling(fs, path) : fs.lstat(path));
  } catch (caught) {
    await visitor.fail({ stage: "stat", path, depth, error: systemError(caught) });
    return undefined;
  }
  for (let ancestor = parent; ancestor && stat.kind === "directory"; ancestor = ancestor.parent) {
    if (!isSameFile(await ancestor.stat(), stat)) continue;
    await visitor.fail({ stage: "loop", path, depth, error: new SystemError("ELOOP", path), ancestor });
    return undefined;
  }
  return new Entry(fs, path, { name: basename(path), kind: stat.kind }, parent, stat);
}

async function list(fs: FileSystem, visitor: Visitor, directory: Entry): Promise<DirectoryEntry[]> {
  const { path, depth, parent } = directory;
  try {
    if (visitor.oneFileSystem && parent && (await directory.stat()).dev !== (await parent.stat()).dev) return [];
    return await fs.list(path);
  } catch (caught) {
    await visitor.fail({ stage: "list", path, depth, error: systemError(caught) });
    return [];
  }
}
