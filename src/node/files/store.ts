import { spawnSync } from "node:child_process";
import fs, { type PathLike } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { type Bytes, fromBuffer, isAscii, toBuffer } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { basename, dirname, type HostPath, joinPath } from "../../base/path.ts";
import { hasCode, SystemError } from "../../kernel/errno.ts";
import {
  type Access,
  type DirectoryEntry,
  type OpenFlags,
  READ,
  type Stat,
  type Store,
} from "../../kernel/filesystem.ts";
import { type OpenFile, syntheticStat, type Waiter } from "../../kernel/open-file.ts";
import type { Platform } from "../../kernel/platform.ts";
import { toolPath } from "../os/helper.ts";
import { hostPlatform } from "../os/platform.ts";
import { hostCall, tryHost } from "./errors.ts";
import { whenWriterComes } from "./fifo.ts";
import { HostFile, readIfShort } from "./file.ts";
import { HostRoot } from "./root.ts";
import { kindOf, toStat } from "./stat.ts";
import { accessMode, HostStream, POLL_MS } from "./stream.ts";

const { O_APPEND, O_CREAT, O_EXCL, O_TRUNC, O_NOCTTY = 0, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = fs.constants;
const ACCESS_BITS = { read: fs.constants.R_OK, write: fs.constants.W_OK, execute: fs.constants.X_OK } as const;
const IF_PRESENT = { throwIfNoEntry: false } as const;

export interface HostStoreOptions {
  /** Lets the host resolve links, wherever they lead. */
  readonly followSymlinks?: boolean | undefined;
  readonly platform?: Platform;
}

/** A directory of the host. The root `/` is the whole host, with every drive on Windows. */
export class HostStore implements Store {
  readonly onHost: { readonly root: HostPath; readonly readOnly: boolean };
  /** Present with `followSymlinks`: describes what a link leads to, which is then used by the link's own path. */
  readonly follow: ((path: Bytes) => Stat | undefined) | undefined;
  readonly storedName: ((path: Bytes) => Bytes) | undefined;
  readonly #platform: Platform;
  readonly #root: HostRoot;
  /** The mount table looks at a file just before it has it opened. */
  #lastSeen: { readonly path: Bytes; readonly stat: Stat | undefined } | undefined;

  /** Throws a `SystemError` if `root` is not a directory. */
  constructor(root: HostPath, { followSymlinks = false, platform = hostPlatform() }: HostStoreOptions = {}) {
    const real = root === "/" ? root : hostCall(() => fs.realpathSync.native(root));
    if (!hostCall(() => fs.statSync(real)).isDirectory()) throw new SystemError("ENOTDIR");
    this.onHost = { root: real, readOnly: false };
    this.follow = followSymlinks ? (path) => this.#describe(path, fs.statSync) : undefined;
    this.storedName = platform.ignoresCase ? (path) => this.#storedName(path) : undefined;
    this.#platform = platform;
    this.#root = new HostRoot(platform.toVirtual(real), platform, followSymlinks);
  }

  stat(path: Bytes): Stat | undefined {
    if (this.#isTemporaryLink(path)) return syntheticStat("symlink", 0o777);
    const stat = this.#isDriveList(path) ? syntheticStat("directory", 0o555) : this.#describe(path, fs.lstatSync);
    this.#lastSeen = { path, stat };
    return stat;
  }

  allows(path: Bytes, access: Access): boolean {
    if (this.#isDriveList(path)) return access !== "write";
    return tryHost(() => fs.accessSync(this.#root.shortcut(path), ACCESS_BITS[access]) ?? true) ?? false;
  }

  list(path: Bytes): DirectoryEntry[] {
    if (this.#isDriveList(path)) {
      const drives = [..."abcdefghijklmnopqrstuvwxyz"].filter((drive) => this.allows(`/${drive}`, "read"));
      return drives.map((name) => ({ name, kind: "directory" }));
    }
    return this.#root.inDirectory(path, (at) => readDirectory(this.#root.spell(at)));
  }

  open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile> {
    if (flags.write || flags.create || flags.truncate) this.checkChange(path, false);
    else {
      const file = this.#openAsSeen(path, flags);
      if (file) return file;
    }
    const kind = (this.follow ? this.follow(path) : this.stat(path))?.kind;
    if (kind === "directory" && !flags.exclusive) throw new SystemError("EISDIR");
    return kind === "fifo" ? this.#connect(path, flags, waiter) : this.#open(path, flags, kind === undefined);
  }

  peekDirectory(path: Bytes): DirectoryEntry[] | undefined {
    return tryHost(() => {
      const directory = this.#root.unlinkedWayTo(path, false);
      return directory === undefined ? undefined : readDirectory(this.#root.spell(directory));
    });
  }

  peekFile(path: Bytes): Bytes | undefined {
    const slash = path.lastIndexOf("/");
    const parent = path.slice(0, slash || 1);
    return tryHost(() => {
      const directory = this.#root.unlinkedWayTo(parent, true);
      if (directory === undefined) return undefined;
      return readIfShort(fs.openSync(this.#root.spell(directory + path.slice(slash)), openBits(READ) | O_NOFOLLOW));
    });
  }

  peekStat(path: Bytes): Stat | undefined {
    if (path === "/") return undefined;
    return this.#root.isPlainDirectory(path.slice(0, path.lastIndexOf("/") || 1), true) ? this.stat(path) : undefined;
  }

  isPlainDirectory(path: Bytes): boolean {
    return this.#root.isPlainDirectory(path);
  }

  mkdir(path: Bytes, mode: number): void {
    this.checkChange(path, false);
    this.#entry(path, (at) => fs.mkdirSync(at, mode));
    // Node's own umask has been applied too. The set-group-ID bit is the parent's to hand down.
    const made = this.stat(path)?.mode ?? mode;
    if (this.#platform.posix && (made & mode) !== mode) this.chmod(path, made | mode);
  }

  mkfifo(path: Bytes, mode: number): void {
    if (!this.#platform.posix) throw new SystemError("ENOTSUP");
    this.checkChange(path, false);
    // Node has no such call, and a program can be given neither any bytes as a name nor asked for its errno.
    const draft = joinPath(dirname(path), `.fifo-${crypto.randomUUID()}`);
    this.#entry(draft, (at) => {
      fs.closeSync(fs.openSync(at, "wx"));
      fs.unlinkSync(at);
      const made = spawnSync("mkfifo", ["-m", (mode & 0o777).toString(8), String(at)], {
        stdio: "ignore",
        env: { PATH: toolPath() },
      });
      if (made.status !== 0) throw new SystemError("ENOTSUP");
    });
    try {
      this.link(draft, path);
    } finally {
      this.unlink(draft);
    }
  }

  rmdir(path: Bytes): void {
    if (path === "/") throw new SystemError("EBUSY");
    this.checkChange(path, true);
    this.#entry(path, (at) => fs.rmdirSync(at));
    this.#root.forget(path);
  }

  unlink(path: Bytes): void {
    this.checkChange(path, true);
    try {
      this.#entry(path, (at) => fs.unlinkSync(at));
    } catch (error) {
      throw hasCode(error, "EPERM") && this.stat(path)?.kind === "directory" ? new SystemError("EISDIR") : error;
    }
  }

  rename(from: Bytes, to: Bytes): void {
    if (from === "/" || to === "/") throw new SystemError("EBUSY");
    for (const changed of [from, to]) this.checkChange(changed, true);
    this.#entry(from, (source) => this.#entry(to, (target) => fs.renameSync(source, target)));
    for (const changed of [from, to]) this.#root.forget(changed);
  }

  link(existing: Bytes, path: Bytes): void {
    for (const changed of [existing, path]) this.checkChange(changed, false);
    this.#entry(existing, (source) => this.#entry(path, (target) => fs.linkSync(source, target)));
  }

  symlink(target: Bytes, path: Bytes): void {
    this.checkChange(path, false);
    const spelt =
      this.#platform.posix || target.startsWith("/") ? this.#root.spell(target) : toBuffer(target).toString();
    this.#entry(path, (at) => fs.symlinkSync(spelt, at));
  }

  readlink(path: Bytes): Bytes {
    if (this.#isTemporaryLink(path)) return this.#platform.toVirtual(tmpdir());
    const target = this.#entry(path, (at) => fs.readlinkSync(at, "latin1"));
    return this.#platform.posix ? target : this.#platform.acceptPath(target).replaceAll("\\", "/");
  }

  chmod(path: Bytes, mode: number): void {
    this.checkChange(path, false);
    this.#root.pin(path, (at) => fs.chmodSync(this.#root.spell(at), mode));
    this.#root.forget(path);
  }

  setTimes(path: Bytes, atimeMs: number, mtimeMs: number): void {
    this.checkChange(path, false);
    // As a number, a time before 1970 would mean "now" to Node.
    const [atime, mtime] = [atimeMs, mtimeMs].map((ms) => String(ms / 1000));
    this.#entry(path, (at) => fs.lutimesSync(at, atime, mtime));
  }

  /** Called before every change, for a subclass to refuse it. `removes` says that the name will be gone or replaced. */
  protected checkChange(_path: Bytes, _removes: boolean): void {}

  #describe(path: Bytes, stat: typeof fs.statSync): Stat | undefined {
    try {
      const stats = hostCall(() => stat(this.#root.shortcut(path), IF_PRESENT));
      return stats && toStat(stats);
    } catch (error) {
      if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
      throw error;
    }
  }

  /** The short way to read a regular file. Gives nothing unless it finds the very one that was just looked at. */
  #openAsSeen(path: Bytes, flags: OpenFlags): HostFile | undefined {
    const seen = this.#lastSeen?.path === path ? this.#lastSeen.stat : undefined;
    if (seen?.kind !== "file" || (this.#root.confined && !this.#platform.procfs)) return undefined;
    const file = tryHost(() => {
      const at = this.#root.confined ? this.#root.throughKeptPin(path) : this.#root.locate(path);
      return new HostFile(fs.openSync(at, openBits(flags) | O_NOFOLLOW), at, flags, this.#platform);
    });
    const found = file?.stat();
    if (found?.kind === "file" && found.ino === seen.ino && found.dev === seen.dev) return file;
    file?.release();
    return undefined;
  }

  #open(path: Bytes, flags: OpenFlags, isNew: boolean): HostFile | HostStream {
    const mode = flags.mode ?? 0o666;
    const bits = openBits(flags) | (this.#root.confined ? O_NOFOLLOW : 0);
    const fd = this.#entry(path, (at) => fs.openSync(at, bits, mode));
    const stats = fs.fstatSync(fd);
    if (isNew && this.#platform.posix && (stats.mode & mode) !== mode) tryHost(() => fs.fchmodSync(fd, mode));
    const kind = kindOf(stats);
    if (kind === "file" || kind === "block") return new HostFile(fd, this.#root.locate(path), flags, this.#platform);
    const again = this.#platform.procfs ? `/proc/self/fd/${fd}` : this.#root.locate(path);
    return new HostStream(fd, flags, { kind, path: again, named: kind === "fifo" });
  }

  /** Opens a FIFO, and waits for its other end without blocking the thread. */
  async #connect(path: Bytes, flags: OpenFlags, waiter: Waiter): Promise<OpenFile> {
    const open = (): OpenFile => this.#open(path, flags, false);
    if (!flags.write) return whenWriterComes(this.#root.whole(path), waiter, open);
    for (; ; await waiter.wait(delay(POLL_MS))) {
      try {
        return open();
      } catch (error) {
        if (!hasCode(error, "ENXIO")) throw error;
      }
    }
  }

  /** Acts on a name in a directory that is pinned. */
  #entry<T>(path: Bytes, act: (at: PathLike) => T): T {
    // Whatever took the place of a root that has vanished would be made in the directory above it.
    if (path === "/" && !this.stat(path)) throw new SystemError("ENOENT");
    if (!this.#root.confined || path === "/") return hostCall(() => act(this.#root.locate(path)));
    return this.#root.inDirectory(dirname(path), (at) => act(this.#root.spell(joinPath(at, basename(path)))));
  }

  #isDriveList(path: Bytes): boolean {
    return !this.#platform.posix && path === "/" && this.#root.base === "/";
  }

  /** Windows has no `/tmp`, so it is shown as a link to the user's temporary directory. */
  #isTemporaryLink(path: Bytes): boolean {
    return path === "/tmp" && this.#isDriveList("/");
  }

  /** A link keeps the name that it was given, since asking the host would follow it. */
  #storedName(path: Bytes): Bytes {
    if (this.#isDriveList(dirname(path))) return basename(path).toLowerCase();
    const stored = tryHost(() => {
      const file = this.#root.locate(path);
      return fs.lstatSync(file).isSymbolicLink() ? undefined : fs.realpathSync.native(file);
    });
    return basename(stored === undefined ? path : this.#platform.toVirtual(stored));
  }
}

/** Names come much faster as strings, but only ASCII ones are then sure to be the bytes on the disk. */
function readDirectory(path: PathLike): DirectoryEntry[] {
  const plain = tryHost(() => fs.readdirSync(path, { withFileTypes: true }));
  if (plain?.every(({ name }) => isAscii(name)))
    return plain.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
  const entries = fs.readdirSync(path, { withFileTypes: true, encoding: "buffer" });
  return entries.map((entry) => ({ name: fromBuffer(entry.name), kind: kindOf(entry) }));
}

function openBits(flags: OpenFlags): number {
  const creation = (flags.create ? O_CREAT : 0) | (flags.exclusive ? O_EXCL : 0) | (flags.truncate ? O_TRUNC : 0);
  return accessMode(flags) | creation | (flags.append ? O_APPEND : 0) | O_NONBLOCK | O_NOCTTY;
}
