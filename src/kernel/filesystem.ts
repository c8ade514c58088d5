import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { HostPath } from "../base/path.ts";
import type { OpenFile, Waiter } from "./open-file.ts";

export type FileKind = "file" | "directory" | "symlink" | "fifo" | "character" | "block" | "socket";

export interface Stat {
  readonly kind: FileKind;
  /** The permission bits alone, up to 0o7777. */
  readonly mode: number;
  readonly size: number;
  /** Space taken, in blocks of 512 bytes. */
  readonly blocks: number;
  readonly nlink: number;
  readonly uid: number;
  readonly gid: number;
  readonly dev: number;
  readonly ino: number;
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
}

export interface DirectoryEntry {
  readonly name: Bytes;
  readonly kind: FileKind;
}

export interface OpenFlags {
  readonly read?: boolean;
  readonly write?: boolean;
  readonly append?: boolean;
  readonly create?: boolean;
  readonly exclusive?: boolean;
  readonly truncate?: boolean;
  /** The mode of a file that is created. `FileSystem.open` applies the umask; the default is 0o666. */
  readonly mode?: number;
}

export const READ: OpenFlags = { read: true };
export const OVERWRITE: OpenFlags = { write: true, create: true, truncate: true, mode: 0o666 };
export const APPEND: OpenFlags = { write: true, create: true, append: true, mode: 0o666 };
export const READ_WRITE: OpenFlags = { read: true, write: true, create: true };
export const CREATE_NEW: OpenFlags = { write: true, create: true, exclusive: true };

export type Access = "read" | "write" | "execute";

/** The user and group that own everything in memory. */
export const SANDBOX_UID = 1000;

/**
 * The files as one process sees them: relative paths start at its cwd, its umask applies, `/dev/fd` holds
 * its descriptors, and every call ticks its budget. A failure is a `SystemError` with the path as it was given.
 */
export interface FileSystem {
  /** The path with the host's own spellings, such as `C:\src`, turned into POSIX ones, for code that takes it apart. */
  toPosix(path: Bytes): Bytes;
  /** The caller releases the file. Utilities use `Process.openInput` and `openOutput`, which see to that. */
  open(path: Bytes, flags: OpenFlags): Promise<OpenFile>;
  /** The same for hot paths: it waits only if the store does, and so may throw at once. */
  openPromptly(path: Bytes, flags: OpenFlags): Maybe<OpenFile>;
  readFile(path: Bytes): Promise<Bytes>;
  writeFile(path: Bytes, data: Bytes, flags?: OpenFlags): Promise<void>;
  /**
   * Has `fill` write a temporary file beside `path`, then renames it into place. If `fill` throws, gives false,
   * or the process is stopped, `path` stays as it was. `mode` is exact: no umask applies.
   */
  replace(path: Bytes, mode: number, fill: (file: OpenFile) => Promise<unknown>): Promise<void>;
  /**
   * Lends `use` a free name beside `path`. Unless `use` gives true, because it has renamed its file, whatever has the
   * name afterwards is removed, even if the process was stopped.
   */
  withTemporaryName(path: Bytes, use: (name: Bytes) => Promise<unknown>): Promise<void>;
  stat(path: Bytes): Promise<Stat>;
  lstat(path: Bytes): Promise<Stat>;
  /** `stat` or `lstat`, together with the real path. Like `openPromptly`, it may throw at once. */
  locate(path: Bytes, follow: boolean): Maybe<{ readonly real: Bytes; readonly stat: Stat }>;
  /** Gives undefined where `stat` would fail. */
  tryStat(path: Bytes): Maybe<Stat | undefined>;
  tryLstat(path: Bytes): Maybe<Stat | undefined>;
  allows(path: Bytes, access: Access): Maybe<boolean>;
  /** In byte order, without `.` and `..`. */
  list(path: Bytes): Promise<DirectoryEntry[]>;
  /**
   * A tree walk's short way to what a listing has just shown, by an absolute path with no link in it.
   * It gives nothing on any failure, or if the store has no such way: `list` must be asked then.
   */
  peekDirectory(path: Bytes): Maybe<DirectoryEntry[]> | undefined;
  /** The same, for all of a regular file that is shorter than a chunk. */
  peekFile(path: Bytes): Bytes | undefined;
  /** The same, for `lstat`. */
  peekStat(path: Bytes): Stat | undefined;
  mkdir(path: Bytes, mode?: number): Promise<void>;
  /** Makes the directory and its missing parents. */
  mkdirAll(path: Bytes): Promise<void>;
  mkfifo(path: Bytes, mode?: number): Promise<void>;
  rmdir(path: Bytes): Promise<void>;
  unlink(path: Bytes): Promise<void>;
  /** Fails with EXDEV across mounts. */
  rename(from: Bytes, to: Bytes): Promise<void>;
  link(existing: Bytes, path: Bytes): Promise<void>;
  symlink(target: Bytes, path: Bytes): Promise<void>;
  readlink(path: Bytes): Promise<Bytes>;
  /** Resolves links and `..`. `mayLack` says which names need not exist; by default all must. */
  realpath(path: Bytes, mayLack?: "last" | "any"): Promise<Bytes>;
  /** The real path of a directory. Like `openPromptly`, it may throw at once. */
  realDirectory(path: Bytes): Maybe<Bytes>;
  chmod(path: Bytes, mode: number): Promise<void>;
  setTimes(path: Bytes, atimeMs: number, mtimeMs: number, followLink?: boolean): Promise<void>;
}

/**
 * What a mount keeps its files in: storage only. Paths are absolute within the store and tidy, and the mount table
 * has already resolved every link in them, so a store follows none. A failure is a `SystemError`, as on Linux.
 * A `waiter` can call off what may take long: waiting for the other end of a FIFO, or an overlay's copying.
 */
export interface Store {
  /** Describes the entry itself, or gives undefined if there is none. */
  stat(path: Bytes): Maybe<Stat | undefined>;
  allows(path: Bytes, access: Access): Maybe<boolean>;
  /** In any order. */
  list(path: Bytes): Maybe<DirectoryEntry[]>;
  open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile>;
  mkdir(path: Bytes, mode: number): Maybe<void>;
  mkfifo(path: Bytes, mode: number): Maybe<void>;
  rmdir(path: Bytes): Maybe<void>;
  unlink(path: Bytes): Maybe<void>;
  rename(from: Bytes, to: Bytes, waiter?: Waiter): Maybe<void>;
  link(existing: Bytes, path: Bytes, waiter?: Waiter): Maybe<void>;
  symlink(target: Bytes, path: Bytes): Maybe<void>;
  readlink(path: Bytes): Maybe<Bytes>;
  chmod(path: Bytes, mode: number, waiter?: Waiter): Maybe<void>;
  setTimes(path: Bytes, atimeMs: number, mtimeMs: number, waiter?: Waiter): Maybe<void>;
  /** Present where the store answers at once. No walk has come before, so it must find nothing by way of a link. */
  peekDirectory?(path: Bytes): DirectoryEntry[] | undefined;
  /** Gives nothing but for a regular file that is shorter than a chunk. */
  peekFile?(path: Bytes): Bytes | undefined;
  peekStat?(path: Bytes): Stat | undefined;
  /** Present where one look can tell that `path` is a directory with no link on the way to it. */
  isPlainDirectory?(path: Bytes): boolean;
  /** Present where one file answers to several names, as on Windows: gives the last name of `path` as it is stored. */
  readonly storedName?: ((path: Bytes) => Bytes) | undefined;
  /** Present where the store follows its own links, wherever they lead: describes what the one at `path` stands for. */
  readonly follow?: ((path: Bytes) => Maybe<Stat | undefined>) | undefined;
  /** Where the store lies on the host, if a host program can use it directly. */
  readonly onHost?: { readonly root: HostPath; readonly readOnly: boolean } | undefined;
}

export interface Mount {
  /** Absolute and tidy. */
  readonly path: Bytes;
  readonly store: Store;
}
