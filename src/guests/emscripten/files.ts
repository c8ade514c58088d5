import type { Bytes } from "../../base/bytes.ts";
import { joinPath, resolvePath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { DirectoryEntry, FileKind, OpenFlags, Stat } from "../../kernel/filesystem.ts";
import type { Kernel } from "./kernel.ts";

/** Read-only files that the program brings along, such as Python's standard library. Paths are absolute. */
export interface Library {
  contents(path: Bytes): Bytes | undefined;
  list(path: Bytes): readonly DirectoryEntry[] | undefined;
  stat(path: Bytes): Stat | undefined;
}

/** The flags of `open`. */
// biome-ignore format: a table
export const O = {
  WRONLY: 1, RDWR: 2, ACCMODE: 3, CREAT: 0o100, EXCL: 0o200, TRUNC: 0o1000, APPEND: 0o2000, NONBLOCK: 0o4000,
  DIRECTORY: 0o200000, NOFOLLOW: 0o400000,
};

const AT_FDCWD = -100;
/** The library's files are opened here and not in the kernel, whose descriptors all lie below this. */
const FIRST_LOCAL = 1024;

/** What this side knows of a descriptor. Its duplicates share it. */
export interface Description {
  flags: number;
  readonly path?: Bytes;
  readonly kind?: FileKind;
  /** Present for a file of the library. */
  readonly local?: { readonly data: Bytes; position: number };
  /** What is left of a directory's listing. */
  entries?: DirectoryEntry[] | undefined;
}

/** The files of one run: the session's, with the library laid over them. */
export class Files {
  cwd: Bytes;
  readonly #kernel: Kernel;
  readonly #library: Library | undefined;
  readonly #open = new Map<number, Description>();

  constructor(kernel: Kernel, cwd: Bytes, library?: Library) {
    this.#kernel = kernel;
    this.#library = library;
    this.cwd = cwd;
  }

  /** Forgets the run before. */
  restart(cwd: Bytes): void {
    this.cwd = cwd;
    this.#open.clear();
  }

  /** Of a descriptor that was inherited, nothing is known, and the kernel judges each use. */
  describe(fd: number): Description {
    if (fd < 0 || (fd >= FIRST_LOCAL && !this.#open.has(fd))) throw new SystemError("EBADF");
    const description = this.#open.get(fd) ?? { flags: O.RDWR };
    this.#open.set(fd, description);
    return description;
  }

  remember(fd: number, description: Description): number {
    this.#open.set(fd, description);
    return fd;
  }

  /** Joins a path to the directory that a call names by its descriptor. */
  resolve(directory: number, path: Bytes): Bytes {
    if (directory === AT_FDCWD || path.startsWith("/")) return path;
    const base = this.describe(directory).path;
    if (base === undefined) throw new SystemError("ENOTDIR");
    return path === "" ? base : joinPath(base, path);
  }

  open(path: Bytes, flags: number, mode: number): number {
    const tidy = resolvePath(this.cwd, path);
    const kind = this.#library?.stat(tidy)?.kind;
    if (kind) {
      if (flags & O.ACCMODE) throw new SystemError("EROFS");
      const local = { data: this.#library?.contents(tidy) ?? "", position: 0 };
      return this.remember(this.#freeLocal(), { flags, path: tidy, kind, local });
    }
    if (flags & O.NOFOLLOW && !(flags & O.EXCL) && this.#isLink(path)) throw new SystemError("ELOOP");
    if (flags & O.DIRECTORY && this.stat(path).kind !== "directory") throw new SystemError("ENOTDIR");
    const opened = this.#kernel.call("open", path, openFlags(flags, mode));
    const absolute = path.startsWith("/") ? path : joinPath(this.cwd, path);
    return this.remember(opened.fd, { flags, path: absolute, kind: opened.kind });
  }

  close(fd: number): void {
    const { local } = this.describe(fd);
    this.#open.delete(fd);
    if (!local) this.#kernel.call("close", fd);
  }

  duplicate(fd: number, lowest: number): number {
    const description = this.describe(fd);
    return this.remember(description.local ? this.#freeLocal() : this.#kernel.call("dup", fd, lowest), description);
  }

  stat(path: Bytes, call: "stat" | "lstat" = "stat"): Stat {
    return this.inLibrary(path) ?? this.#kernel.call(call, path);
  }

  inLibrary(path: Bytes): Stat | undefined {
    return this.#library?.stat(resolvePath(this.cwd, path));
  }

  fstat(fd: number): Stat {
    const { local, path } = this.describe(fd);
    return local && path ? this.stat(path) : this.#kernel.call("fstat", fd);
  }

  list(path: Bytes): readonly DirectoryEntry[] {
    return this.#library?.list(path) ?? this.#kernel.call("list", path);
  }

  /** With a position, the file's own stays where it is. */
  read(fd: number, size: number, position?: number): Bytes {
    const { local, flags } = this.describe(fd);
    if (local) {
      const start = position ?? local.position;
      const data = local.data.slice(start, start + size);
      if (position === undefined) local.position += data.length;
      return data;
    }
    if (position !== undefined) return this.#kernel.call("readAt", fd, size, position);
    if (flags & O.NONBLOCK && this.#kernel.call("poll", [fd], 0).length === 0) throw new SystemError("EAGAIN");
    return this.#kernel.call("read", fd, size);
  }

  write(fd: number, data: Bytes, position?: number): void {
    const { local, flags, kind } = this.describe(fd);
    if (local) throw new SystemError("EBADF");
    if (position !== undefined) this.#kernel.call("writeAt", fd, data, position);
    else this.#kernel.call(flags & O.NONBLOCK && kind === "fifo" ? "writeBehind" : "write", fd, data);
  }

  seek(fd: number, offset: number, whence: number): number {
    const description = this.describe(fd);
    const { local, kind } = description;
    const from = (["start", "current", "end"] as const)[whence];
    if (kind === "directory") {
      description.entries = undefined;
      return 0;
    }
    if (!local) return this.#kernel.call("seek", fd, offset, from);
    local.position = Math.max(0, offset + { start: 0, current: local.position, end: local.data.length }[from]);
    return local.position;
  }

  #freeLocal(): number {
    let fd = FIRST_LOCAL;
    while (this.#open.has(fd)) fd++;
    if (fd >= 2 * FIRST_LOCAL) throw new SystemError("EMFILE");
    return fd;
  }

  #isLink(path: Bytes): boolean {
    try {
      return this.stat(path, "lstat").kind === "symlink";
    } catch (error) {
      if (error instanceof SystemError) return false;
      throw error;
    }
  }
}

function openFlags(flags: number, mode: number): OpenFlags {
  const has = (flag: number): boolean => (flags & flag) !== 0;
  return {
    read: !has(O.WRONLY),
    write: has(O.ACCMODE),
    append: has(O.APPEND),
    create: has(O.CREAT),
    exclusive: has(O.CREAT) && has(O.EXCL),
    truncate: has(O.TRUNC),
    mode: mode & 0o7777,
  };
}
