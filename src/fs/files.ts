import { type Bytes, compareBytes } from "../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../base/maybe.ts";
import { basename, dirname, isWithin, joinPath, trimTrailingSlashes } from "../base/path.ts";
import { hasCode, SystemError, systemError } from "../kernel/errno.ts";
import {
  type Access,
  CREATE_NEW,
  type DirectoryEntry,
  type FileSystem,
  type OpenFlags,
  OVERWRITE,
  READ,
  type Stat,
  type Store,
} from "../kernel/filesystem.ts";
import { sortGradually } from "../kernel/gradual-sort.ts";
import { CHUNK_SIZE, type OpenFile } from "../kernel/open-file.ts";
import { MAX_PATH, type MountTable, type Place, type WalkMode } from "./mount-table.ts";
import { openPlace } from "./opening.ts";
import {
  DESCRIPTORS,
  existing,
  type FileUser,
  type PathSpelling,
  present,
  Resolver,
  refuseNonDirectory,
  withPath,
} from "./resolver.ts";

/** More are too many to sort in one step. */
const MANY_ENTRIES = 10_000;

/** The mount table as one user sees it. */
export class Files implements FileSystem {
  readonly #table: MountTable;
  readonly #user: FileUser;
  readonly #resolver: Resolver;

  constructor(table: MountTable, user: FileUser, spelling?: PathSpelling) {
    this.#table = table;
    this.#user = user;
    this.#resolver = new Resolver(table, user, spelling);
  }

  async open(path: Bytes, flags: OpenFlags): Promise<OpenFile> {
    return this.openPromptly(path, flags);
  }

  openPromptly(path: Bytes, flags: OpenFlags): Maybe<OpenFile> {
    let opening: Maybe<OpenFile> | undefined;
    const file = this.#resolver.reach(path, flags.exclusive ? "stay" : "follow", (place) => {
      opening = openPlace(this.#user, place, path, flags);
      return opening;
    });
    if (!(file instanceof Promise)) return file;
    return file.catch((error: unknown) => {
      // A user who was stopped meanwhile will not be there to release it.
      if (opening instanceof Promise) opening.then(release, () => undefined);
      throw error;
    });
  }

  async readFile(path: Bytes): Promise<Bytes> {
    const file = await this.open(path, READ);
    try {
      let all = "";
      for (;;) {
        const chunk = await file.front.read(CHUNK_SIZE, this.#user);
        if (chunk === "") return all;
        all += chunk;
        this.#user.system.memory.require(all.length);
        await this.#user.tick(chunk.length >> 8);
      }
    } finally {
      file.release();
    }
  }

  async writeFile(path: Bytes, data: Bytes, flags: OpenFlags = OVERWRITE): Promise<void> {
    const file = await this.open(path, flags);
    try {
      for (let at = 0; at < data.length; at += CHUNK_SIZE) {
        await file.write(data.slice(at, at + CHUNK_SIZE), this.#user, at + CHUNK_SIZE < data.length);
        await this.#user.tick(CHUNK_SIZE >> 8);
      }
    } catch (error) {
      throw withPath(error, path);
    } finally {
      file.release();
    }
  }

  replace(path: Bytes, mode: number, fill: (file: OpenFile) => Promise<unknown>): Promise<void> {
    return this.withTemporaryName(path, async (draft) => {
      const file = await this.open(draft, { ...CREATE_NEW, mode: 0o600 });
      const filled = await fill(file).finally(() => file.release());
      await file.save(this.#user);
      if (filled === false) return false;
      await this.chmod(draft, mode);
      await this.rename(draft, path);
      return true;
    });
  }

  async withTemporaryName(path: Bytes, use: (name: Bytes) => Promise<unknown>): Promise<void> {
    const name = joinPath(dirname(path), `.nacre${Math.random().toString(36).slice(2, 10)}`);
    const { store, inner } = await this.#at(name, "stay", (place) => place, path);
    let isGone = false;
    try {
      isGone = (await use(name)) === true;
    } catch (error) {
      throw error instanceof SystemError && error.path === name ? withPath(error, path) : error;
    } finally {
      // Straight to the store: a stopped user can make no more calls.
      const removing = isGone ? undefined : attempt(() => store.unlink(inner), noAnswer);
      if (removing) await this.#user.wait(removing);
    }
  }

  stat(path: Bytes): Promise<Stat> {
    return this.#at(path, "follow", existing);
  }

  lstat(path: Bytes): Promise<Stat> {
    return this.#at(path, "stay", existing);
  }

  locate(path: Bytes, follow: boolean): Maybe<{ real: Bytes; stat: Stat }> {
    return this.#resolver.reach(path, follow ? "follow" : "stay", (place) => ({
      real: place.path,
      stat: existing(place),
    }));
  }

  tryStat(path: Bytes): Maybe<Stat | undefined> {
    return attempt(() => this.#resolver.reach(path, "follow", (place) => place.stat), noAnswer);
  }

  tryLstat(path: Bytes): Maybe<Stat | undefined> {
    return attempt(() => this.#resolver.reach(path, "stay", (place) => place.stat), noAnswer);
  }

  allows(path: Bytes, access: Access): Maybe<boolean> {
    const isAllowed = ({ path: real, store, inner, stat }: Place): Maybe<boolean> => {
      if (!stat) return false;
      if (real.startsWith(DESCRIPTORS)) return access !== "execute";
      return andThen(store.allows(inner, access), (yes) => yes || (access !== "write" && this.#table.holdsMount(real)));
    };
    return attempt(
      () => this.#resolver.reach(path, "follow", isAllowed),
      (error) => noAnswer(error) ?? false,
    );
  }

  async list(path: Bytes): Promise<DirectoryEntry[]> {
    const entries = await this.#at(path, "follow", (place): Maybe<DirectoryEntry[]> => {
      if (existing(place).kind !== "directory") throw new SystemError("ENOTDIR");
      if (`${place.path}/` !== DESCRIPTORS) return this.#table.list(place);
      return this.#user.fds.numbers().map((fd) => ({ name: String(fd), kind: this.#user.fds.get(fd).kind }));
    });
    return this.#sorted(entries);
  }

  peekDirectory(path: Bytes): Maybe<DirectoryEntry[]> | undefined {
    if (this.#table.holdsMount(path)) return undefined;
    const entries = this.#table.peek(path, (store, inner) => store.peekDirectory?.(inner));
    return entries && this.#sorted(entries);
  }

  #sorted(entries: DirectoryEntry[]): Maybe<DirectoryEntry[]> {
    if (entries.length <= MANY_ENTRIES) return entries.toSorted(byName);
    return andThen(this.#user.tick(entries.length), () => sortGradually(this.#user, entries, byName));
  }

  peekFile(path: Bytes): Bytes | undefined {
    return this.#table.peek(path, (store, inner) => store.peekFile?.(inner));
  }

  peekStat(path: Bytes): Stat | undefined {
    return this.#table.peek(path, (store, inner) => store.peekStat?.(inner));
  }

  mkdir(path: Bytes, mode = 0o777): Promise<void> {
    return this.#create(trimTrailingSlashes(path), ({ store, inner }) => store.mkdir(inner, this.#masked(mode)));
  }

  toPosix(path: Bytes): Bytes {
    return this.#resolver.toPosix(path);
  }

  async mkdirAll(path: Bytes): Promise<void> {
    if ((await this.tryStat(path))?.kind === "directory") return;
    const parent = dirname(this.toPosix(path));
    if (parent !== path && path.length <= MAX_PATH && !(await this.tryStat(parent))) await this.mkdirAll(parent);
    try {
      await this.mkdir(path);
    } catch (error) {
      if (!hasCode(error, "EEXIST") || (await this.tryStat(path))?.kind !== "directory") throw error;
    }
  }

  mkfifo(path: Bytes, mode = 0o666): Promise<void> {
    return this.#create(path, ({ store, inner }) => store.mkfifo(inner, this.#masked(mode)));
  }

  symlink(target: Bytes, path: Bytes): Promise<void> {
    return this.#create(path, ({ store, inner }) => {
      if (target === "" || target.length > MAX_PATH) throw new SystemError(target ? "ENAMETOOLONG" : "ENOENT");
      return store.symlink(target, inner);
    });
  }

  async link(existingPath: Bytes, path: Bytes): Promise<void> {
    const source = await this.#at(existingPath, "stay", present);
    await this.#create(path, (target) =>
      this.#sharedStore(source, target).link(source.inner, target.inner, this.#user),
    );
  }

  rmdir(path: Bytes): Promise<void> {
    return this.#at(trimTrailingSlashes(path), "stay", (place) => {
      if (existing(place).kind !== "directory") throw new SystemError("ENOTDIR");
      if (isDots(path)) throw new SystemError(basename(path) === "." ? "EINVAL" : "ENOTEMPTY");
      this.#requireMovable(place);
      return place.store.rmdir(place.inner);
    });
  }

  unlink(path: Bytes): Promise<void> {
    return this.#at(trimTrailingSlashes(path), "stay", (place) => {
      if (existing(place).kind === "directory") throw new SystemError("EISDIR");
      if (path.endsWith("/")) throw new SystemError("ENOTDIR");
      this.#requireMovable(place);
      return place.store.unlink(place.inner);
    });
  }

  async rename(from: Bytes, to: Bytes): Promise<void> {
    const source = await this.#at(trimTrailingSlashes(from), "stay", present, from);
    const move = async (target: Place): Promise<void> => {
      if (isDots(from) || isDots(to)) throw new SystemError("EBUSY");
      if (source.stat?.kind !== "directory" && (from.endsWith("/") || to.endsWith("/")))
        throw new SystemError("ENOTDIR");
      this.#requireMovable(source);
      const store = this.#sharedStore(source, target);
      this.#requireMovable(target);
      await store.rename(source.inner, target.inner, this.#user);
      this.#table.forget();
      for (const process of this.#user.system.processes.all()) {
        if (isWithin(source.path, process.cwd)) process.cwd = target.path + process.cwd.slice(source.path.length);
      }
    };
    await this.#at(trimTrailingSlashes(to), "stay", move, from);
  }

  readlink(path: Bytes): Promise<Bytes> {
    return this.#at(path, "stay", (place) => {
      if (existing(place).kind !== "symlink") throw new SystemError("EINVAL");
      return place.store.readlink(place.inner);
    });
  }

  realpath(path: Bytes, mayLack?: "last" | "any"): Promise<Bytes> {
    return this.#at(path, mayLack === "any" ? "lenient" : "follow", (place) => (mayLack ? place : present(place)).path);
  }

  realDirectory(path: Bytes): Maybe<Bytes> {
    return this.#resolver.reach(path, "follow", (place) => refuseNonDirectory(present(place)).path);
  }

  chmod(path: Bytes, mode: number): Promise<void> {
    return this.#at(path, "follow", (place) => present(place).store.chmod(place.inner, mode, this.#user));
  }

  setTimes(path: Bytes, atimeMs: number, mtimeMs: number, followLink = true): Promise<void> {
    return this.#at(path, followLink ? "follow" : "stay", (place) => {
      if (existing(place).kind !== "character") return place.store.setTimes(place.inner, atimeMs, mtimeMs, this.#user);
    });
  }

  /** Like `Resolver.reach`, but it always gives a promise, and never throws at once. */
  async #at<T>(path: Bytes, mode: WalkMode, act: (place: Place) => Maybe<T>, shownAs = path): Promise<T> {
    return this.#resolver.reach(path, mode, act, shownAs);
  }

  #create(path: Bytes, make: (place: Place) => Maybe<void>): Promise<void> {
    return this.#at(path, "stay", (place) => {
      if (place.stat) throw new SystemError("EEXIST");
      if (path.endsWith("/")) throw new SystemError("ENOENT");
      return make(place);
    });
  }

  #requireMovable(place: Place): void {
    if (this.#table.holdsMount(place.path)) throw new SystemError("EBUSY");
    this.#table.forget();
  }

  #sharedStore(a: Place, b: Place): Store {
    if (this.#table.mountOf(a.path) !== this.#table.mountOf(b.path)) throw new SystemError("EXDEV");
    return a.store;
  }

  #masked(mode: number): number {
    return mode & ~this.#user.umask;
  }
}

function byName(a: DirectoryEntry, b: DirectoryEntry): number {
  return compareBytes(a.name, b.name);
}

function isDots(path: Bytes): boolean {
  return /^\.\.?$/.test(basename(path));
}

function noAnswer(error: unknown): undefined {
  systemError(error);
}

function release(file: OpenFile): void {
  file.release();
}
