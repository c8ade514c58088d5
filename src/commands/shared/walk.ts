import type { Bytes } from "../../base/bytes.ts";
import { attempt, type Maybe } from "../../base/maybe.ts";
import { basename, joinPath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry, FileKind, FileSystem, Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";

/** A visit may read from a slow disk without ticking. */
const ENTRY_WORK = 8;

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
  /** Of a directory: where it lay when it was listed, with no link on the way. */
  #real: Bytes | undefined;
  /** Whether only the listing of its parent has shown it. */
  readonly #isListed: boolean;

  constructor(fs: FileSystem, path: Bytes, known: DirectoryEntry, parent?: Entry, stat?: Stat) {
    this.path = path;
    this.name = known.name;
    this.kind = known.kind;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.#fs = fs;
    this.#stat = stat;
    this.#isListed = stat === undefined;
  }

  /** Fetched on first use, since most walks need only names and kinds. */
  stat(): Maybe<Stat> {
    this.#stat ??= this.#fs.lstat(this.path).then((stat) => {
      this.#stat = stat;
      return stat;
    });
    return this.#stat;
  }

  /** A directory's entries. */
  list(): Maybe<DirectoryEntry[]> {
    this.#real = this.#pathFromParent();
    return (this.#real === undefined ? undefined : this.#fs.peekDirectory(this.#real)) ?? this.#listByPath();
  }

  /** All of a short regular file, if it can be had at once. */
  peek(): Bytes | undefined {
    const real = this.kind === "file" ? this.#pathFromParent() : undefined;
    return real === undefined ? undefined : this.#fs.peekFile(real);
  }

  async #listByPath(): Promise<DirectoryEntry[]> {
    const entries = await this.#fs.list(this.path);
    this.#real ??= await this.#fs.realpath(this.path);
    return entries;
  }

  #pathFromParent(): Bytes | undefined {
    const directory = this.#isListed && this.parent ? this.parent.#real : undefined;
    return directory === undefined ? undefined : joinPath(directory, this.name);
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
  /** The entries of a directory to visit, in their order. By default all, in byte order. */
  contents?(directory: Entry): Maybe<DirectoryEntry[]>;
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
        const listing = step === "skip" ? [] : list(visitor, entry);
        levels.push({ directory: entry, listing: listing instanceof Promise ? await listing : listing, next: 0 });
      }
    }
    const turn = process.tick(ENTRY_WORK);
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

function list(visitor: Visitor, directory: Entry): Maybe<DirectoryEntry[]> {
  const { path, depth, parent } = directory;
  if (visitor.contents) return visitor.contents(directory);
  return attempt(
    () => (visitor.oneFileSystem && parent ? listIfBeside(directory, parent) : directory.list()),
    async (caught) => {
      await visitor.fail({ stage: "list", path, depth, error: systemError(caught) });
      return [];
    },
  );
}

async function listIfBeside(directory: Entry, parent: Entry): Promise<DirectoryEntry[]> {
  return (await directory.stat()).dev === (await parent.stat()).dev ? directory.list() : [];
}
