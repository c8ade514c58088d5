import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import { basename, joinPath } from "../../base/path.ts";
import { hasCode, SystemError, systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry, FileKind, FileSystem, Stat } from "../../kernel/filesystem.ts";
import { CHUNK_SIZE, Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Input } from "../../kernel/streams.ts";
import { type Below, branch, traverse } from "./traverse.ts";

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
  #listing: Maybe<readonly DirectoryEntry[]> | undefined;
  /** Where it lay when it was met, with no link on the way. For one that a listing has shown, it is found on first use. */
  #real: Bytes | undefined;

  /** `found` is given if its own path has been followed. */
  constructor(fs: FileSystem, path: Bytes, known: DirectoryEntry, parent?: Entry, found?: Found) {
    this.path = path;
    this.name = known.name;
    this.kind = known.kind;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.#fs = fs;
    this.#stat = found?.stat;
    this.#real = found?.real;
  }

  /** Looks a path up. It may throw at once. */
  static at(fs: FileSystem, path: Bytes, follow: boolean, parent?: Entry): Maybe<Entry> {
    const entryOf = (found: Found): Entry =>
      new Entry(fs, path, { name: basename(path), kind: found.stat.kind }, parent, found);
    return andThen(fs.locate(path, follow), entryOf);
  }

  /** One of a directory's entries. */
  child(known: DirectoryEntry): Entry {
    return new Entry(this.#fs, joinPath(this.path, known.name), known, this);
  }

  /** Fetched on first use, since most walks need only names and kinds. */
  stat(): Maybe<Stat> {
    const real = this.#stat ? undefined : this.#realPath();
    if (real !== undefined) this.#stat = this.#fs.peekStat(real);
    this.#stat ??= this.#fs.lstat(this.path).then((stat) => {
      this.#stat = stat;
      return stat;
    });
    return this.#stat;
  }

  /** A directory's entries, as they were when it was first asked. */
  list(): Maybe<readonly DirectoryEntry[]> {
    const real = this.#listing ? undefined : this.#realPath();
    this.#listing ??= (real === undefined ? undefined : this.#fs.peekDirectory(real)) ?? this.#fs.list(this.path);
    return this.#listing;
  }

  /** All of a short regular file, if it can be had at once. */
  peek(): Bytes | undefined {
    const isLong = this.#stat !== undefined && "size" in this.#stat && this.#stat.size >= CHUNK_SIZE;
    const real = this.kind === "file" && !isLong ? this.#realPath() : undefined;
    return real === undefined ? undefined : this.#fs.peekFile(real);
  }

  #realPath(): Bytes | undefined {
    const directory = this.parent ? this.parent.#real : undefined;
    if (directory !== undefined) this.#real ??= joinPath(directory, this.name);
    return this.#real;
  }
}

type Found = Awaited<ReturnType<FileSystem["locate"]>>;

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

/** Visits `root` and all below it, depth first and in byte order. Gives false if the visitor stopped it. */
export function walk(process: Process, root: Bytes, visitor: Visitor): Promise<boolean> {
  const { fs } = process;
  const follow = visitor.follow ?? "never";
  const enter = (entry: Entry | undefined): Maybe<Below> =>
    entry &&
    andThen(visitor.enter(entry), (step) => {
      if (step === "stop" || entry.kind !== "directory") return step === "stop" ? step : undefined;
      return andThen(step === "skip" ? [] : list(visitor, entry), (items) =>
        branch({ items, visit: (known) => visit(entry, known), leave: () => visitor.leave?.(entry) }),
      );
    });
  const visit = (directory: Entry, known: DirectoryEntry): Maybe<Below> =>
    follow === "always" && (known.kind === "symlink" || known.kind === "directory")
      ? examine(fs, visitor, joinPath(directory.path, known.name), true, directory).then(enter)
      : enter(directory.child(known));
  return traverse(process, examine(fs, visitor, root, follow !== "never").then(enter));
}

/** Opens a file for reading. A short one is read at once. */
export function openEntry(process: Process, entry: Entry): Maybe<Input> {
  const text = entry.peek();
  return text === undefined ? process.openInput(entry.path) : new Input(process, new Source(text));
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
  let entry: Entry;
  try {
    entry = await attempt(
      () => Entry.at(fs, path, follow, parent),
      (caught) => (follow && hasCode(caught, "ENOENT") ? Entry.at(fs, path, false, parent) : Promise.reject(caught)),
    );
  } catch (caught) {
    await visitor.fail({ stage: "stat", path, depth, error: systemError(caught) });
    return undefined;
  }
  for (let ancestor = parent; ancestor && entry.kind === "directory"; ancestor = ancestor.parent) {
    if (!isSameFile(await ancestor.stat(), await entry.stat())) continue;
    await visitor.fail({ stage: "loop", path, depth, error: new SystemError("ELOOP", path), ancestor });
    return undefined;
  }
  return entry;
}

function list(visitor: Visitor, directory: Entry): Maybe<readonly DirectoryEntry[]> {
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

async function listIfBeside(directory: Entry, parent: Entry): Promise<readonly DirectoryEntry[]> {
  return (await directory.stat()).dev === (await parent.stat()).dev ? directory.list() : [];
}
