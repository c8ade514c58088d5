import type { Bytes } from "../base/bytes.ts";
import { dirname, isWithin, joinPath, resolvePath } from "../base/path.ts";
import { systemError } from "../kernel/errno.ts";
import type { DirectoryEntry, FileSystem, Stat } from "../kernel/filesystem.ts";
import { compileGlob } from "../pattern/glob.ts";
import type { Listing } from "./effects.ts";

/** The directories that the policy knows. All are absolute, with no link in them. */
export interface Territory {
  /** The workspace, and the session's own directories. */
  inside(): readonly Bytes[];
  readonly trusted: readonly Bytes[];
  /** Turns the platform's own spellings of a path, such as `C:/x` and `nul`, into POSIX ones. */
  spelling(path: Bytes): Bytes;
}

/** The standard streams, and the descriptors that process substitution uses. */
const STREAMS = /^\/dev\/(?:null|stdin|stdout|stderr|fd\/\d+)$/;
/** Opening any other descriptor by name could write to a file that was opened for reading. */
const SINKS = /^\/dev\/(?:null|stdout|stderr|fd\/(?:[12]|[4-6]\d))$/;
/** These name something else for each process that opens them. */
const RELATIVE_TO_PROCESS = /^[/.]+(?:proc|dev[/.]+fd)\//;
const MOST_ENTRIES = 100_000;
/** Larger than any file of settings or keys. */
const LARGEST_TEXT = 16 << 20;
/** A name that a command would take for an option, or that xargs would split into a path which leads elsewhere. */
const MISLEADING_NAME = /(?:^|\s)['"\\]*-\S|\s['"\\]*$|(?:^|\s)['"\\]*\.['"\\]*\.['"\\]*(?:\s|$)/;
export const DEPENDENCIES = new Set(["node_modules", ".venv", "venv"]);

export function isSink(path: Bytes): boolean {
  return SINKS.test(path);
}

export function isInGit(path: Bytes): boolean {
  return /\/\.git(?:\/|$)/i.test(path);
}

/** Resolves the links in an absolute path, which need not exist. */
export async function realOrTidy(files: FileSystem, path: Bytes): Promise<Bytes> {
  try {
    return await files.realpath(path, "any");
  } catch (caught) {
    systemError(caught);
    return resolvePath("/", path);
  }
}

/** Answers where paths lead. It keeps its answers, so it lives for one judgement. */
export class Places {
  readonly #files: FileSystem;
  readonly #territory: Territory;
  readonly #real = new Map<Bytes, Bytes>();

  constructor(files: FileSystem, territory: Territory) {
    this.#files = files;
    this.#territory = territory;
  }

  /** The absolute path, untidied since `..` after a link is not what it seems. Without a cwd, a relative one has none. */
  absolute(cwd: Bytes | undefined, given: Bytes): Bytes | undefined {
    const path = this.#territory.spelling(given);
    return path.startsWith("/") ? path : cwd && joinPath(cwd, path);
  }

  async real(path: Bytes): Promise<Bytes> {
    if (STREAMS.test(path) || RELATIVE_TO_PROCESS.test(path)) return path;
    let real = this.#real.get(path);
    if (real === undefined) {
      real = await realOrTidy(this.#files, path);
      this.#real.set(path, real);
    }
    return real;
  }

  isInside(real: Bytes): boolean {
    return STREAMS.test(real) || this.isTrusted(real) || this.isInWorkspace(real);
  }

  isInWorkspace(real: Bytes): boolean {
    return this.#territory.inside().some((root) => isWithin(root, real));
  }

  async exists(path: Bytes): Promise<boolean> {
    return (await this.#files.tryLstat(path)) !== undefined;
  }

  async stat(path: Bytes): Promise<Stat | undefined> {
    return this.#files.tryStat(path);
  }

  async isFile(path: Bytes): Promise<boolean> {
    return (await this.#files.tryStat(path))?.kind === "file";
  }

  /** What a small regular file holds, if it can be read. */
  async text(path: Bytes, largest = LARGEST_TEXT): Promise<Bytes | undefined> {
    const stat = await this.#files.tryStat(path);
    if (stat?.kind !== "file" || stat.size > largest) return undefined;
    return this.#files.readFile(path).catch((caught: unknown) => void systemError(caught));
  }

  isTrusted(real: Bytes): boolean {
    return this.#territory.trusted.some((root) => isWithin(root, real));
  }

  async isDirectory(path: Bytes): Promise<boolean> {
    return (await this.#files.tryStat(path))?.kind === "directory";
  }

  /** Tells `/etc/x` from a word such as `/api/users`, whose first name does not exist. */
  async isPlausible(real: Bytes): Promise<boolean> {
    return real === "/" || (await this.#files.tryLstat(`/${real.split("/", 2)[1]}`)) !== undefined;
  }

  async list(directory: Bytes): Promise<DirectoryEntry[]> {
    try {
      return await this.#files.list(directory);
    } catch (caught) {
      systemError(caught);
      return [];
    }
  }

  /** A bare repository at or above `real`. Its configuration is an ordinary file, and can make git run anything. */
  async bareRepository(real: Bytes): Promise<Bytes | undefined> {
    for (let directory = real; this.isInside(directory) && !isInGit(directory); directory = dirname(directory)) {
      const has = (name: Bytes): unknown => this.#files.tryLstat(joinPath(directory, name));
      if (await has(".git")) return undefined;
      if ((await has("HEAD")) && ((await has("objects")) || (await has("commondir")))) return directory;
      if (directory === "/") break;
    }
    return undefined;
  }

  /**
   * Looks through the files below `root` that a command would be led to, and says what is wrong with one of them.
   * Without a listing, the command follows links on its own.
   */
  async surprise(root: Bytes, listing?: Listing, writes = false): Promise<Bytes | undefined> {
    const names = listing?.names?.map((name) => compileGlob(name, { ignoreCase: true }));
    const pending = new Set([root]);
    let seen = 0;
    for (const directory of pending) {
      for (const { name, kind } of await this.list(directory)) {
        if (++seen > MOST_ENTRIES) return "too many files to check for links";
        const path = joinPath(directory, name);
        const matches = names?.some((glob) => glob.matches(name)) ?? true;
        if (listing && name === ".git" && !(writes && listing.hidden)) continue;
        if (listing && matches && writes && isInGit(path)) return `${path}, which is git's own`;
        if (listing && MISLEADING_NAME.test(name)) return `${path}, whose name could be misread`;
        if (kind === "directory" && !listing?.shallow && !(listing && DEPENDENCIES.has(name))) pending.add(path);
        if (kind !== "symlink" || !matches || listing?.links === false) continue;
        const real = await this.real(path);
        if (!this.isInside(real)) return `${path}, a link to ${real}`;
        if (!listing) pending.add(real);
      }
    }
    return undefined;
  }
}
