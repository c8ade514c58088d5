import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { FileKind, Stat } from "../../kernel/filesystem.ts";
import type { Imports } from "./exports.ts";
import { type Files, O } from "./files.ts";
import type { Heap } from "./heap.ts";
import type { Kernel } from "./kernel.ts";

const AT_SYMLINK_NOFOLLOW = 0x100;
const AT_REMOVEDIR = 0x200;
const UTIME_NOW = 2 ** 30 - 1;
const UTIME_OMIT = 2 ** 30 - 2;
const ERANGE = 68;
const DIRENT_SIZE = 280;
/** A directory entry's type. In a mode it stands 12 bits higher. */
const TYPES: Readonly<Record<FileKind, number>> = {
  fifo: 1,
  character: 2,
  directory: 4,
  block: 6,
  file: 8,
  symlink: 10,
  socket: 12,
};

/** Emscripten's system calls on names and on what they stand for. */
export function pathCalls(heap: Heap, files: Files, kernel: Kernel): Imports {
  const text = (pointer: number): Bytes => heap.string(pointer);
  const at = (directory: number, pointer: number): Bytes => files.resolve(directory, text(pointer));
  const statCall = (flags: number) => (flags & AT_SYMLINK_NOFOLLOW ? "lstat" : "stat");
  const chmod = (path: Bytes, mode: number): void => kernel.call("chmod", path, mode & 0o7777);
  const chdir = (path: Bytes): void => {
    files.cwd = kernel.call("chdir", path);
  };

  return {
    __syscall_openat: (directory: number, path: number, flags: number, rest: number) =>
      files.open(at(directory, path), flags, flags & O.CREAT ? heap.int(rest) : 0),
    __syscall_stat64: (path: number, result: number) => writeStat(heap, result, files.stat(text(path))),
    __syscall_lstat64: (path: number, result: number) => writeStat(heap, result, files.stat(text(path), "lstat")),
    __syscall_fstat64: (fd: number, result: number) => writeStat(heap, result, files.fstat(fd)),
    __syscall_newfstatat: (directory: number, path: number, result: number, flags: number) =>
      writeStat(heap, result, files.stat(at(directory, path), statCall(flags))),

    __syscall_faccessat(directory: number, pointer: number, wanted: number) {
      const path = at(directory, pointer);
      files.stat(path);
      const accesses = (["execute", "write", "read"] as const).filter((_, bit) => wanted & (1 << bit));
      const allows = (access: (typeof accesses)[number]): boolean =>
        files.inLibrary(path) ? access === "read" : kernel.call("allows", path, access);
      if (!accesses.every(allows)) throw new SystemError("EACCES");
    },

    __syscall_getdents64(fd: number, buffer: number, size: number) {
      const directory = files.describe(fd);
      directory.entries ??= files.list(files.resolve(fd, "")).toReversed();
      const batch = directory.entries.splice(-Math.floor(size / DIRENT_SIZE)).reverse();
      for (const [index, { name, kind }] of batch.entries()) {
        const entry = buffer + index * DIRENT_SIZE;
        heap.setInts(entry, 1, 0, 0, 0, DIRENT_SIZE | (TYPES[kind] << 16));
        heap.write(entry + 19, `${name.slice(0, 255)}\0`);
      }
      return batch.length * DIRENT_SIZE;
    },

    __syscall_getcwd: (buffer: number, size: number) =>
      files.cwd.length < size ? heap.write(buffer, `${files.cwd}\0`) : -ERANGE,
    __syscall_chdir: (path: number) => chdir(text(path)),
    __syscall_fchdir: (fd: number) => chdir(files.resolve(fd, "")),
    __syscall_umask_js: (mask: number) => kernel.call("umask", mask & 0o777),

    __syscall_mkdirat: (directory: number, path: number, mode: number) =>
      kernel.call("mkdir", at(directory, path), mode & 0o7777),
    __syscall_rmdir: (path: number) => kernel.call("rmdir", text(path)),
    __syscall_unlinkat: (directory: number, path: number, flags: number) =>
      kernel.call(flags & AT_REMOVEDIR ? "rmdir" : "unlink", at(directory, path)),
    __syscall_renameat: (fromDirectory: number, from: number, toDirectory: number, to: number) =>
      kernel.call("rename", at(fromDirectory, from), at(toDirectory, to)),
    __syscall_symlinkat: (target: number, directory: number, path: number) =>
      kernel.call("symlink", text(target), at(directory, path)),
    __syscall_readlinkat: (directory: number, path: number, buffer: number, size: number) =>
      heap.write(buffer, kernel.call("readlink", at(directory, path)).slice(0, size)),

    __syscall_chmod: (path: number, mode: number) => chmod(text(path), mode),
    __syscall_fchmod: (fd: number, mode: number) => chmod(files.resolve(fd, ""), mode),
    __syscall_fchmodat2(directory: number, pointer: number, mode: number, flags: number) {
      const path = at(directory, pointer);
      if (files.stat(path, statCall(flags)).kind === "symlink") throw new SystemError("ENOTSUP");
      chmod(path, mode);
    },
    __syscall_fchown32: (fd: number, uid: number, gid: number) => keepOwner(files.fstat(fd), uid, gid),
    __syscall_fchownat: (directory: number, path: number, uid: number, gid: number, flags: number) =>
      keepOwner(files.stat(at(directory, path), statCall(flags)), uid, gid),

    __syscall_truncate64(path: number, size: bigint) {
      const fd = files.open(text(path), O.WRONLY, 0);
      try {
        kernel.call("truncate", fd, Number(size));
      } finally {
        files.close(fd);
      }
    },

    __syscall_utimensat(directory: number, pointer: number, times: number, flags: number) {
      const path = files.resolve(directory, pointer === 0 ? "" : text(pointer));
      const time = (offset: number, field: "atimeMs" | "mtimeMs"): number => {
        const nanoseconds = times === 0 ? UTIME_NOW : heap.int(times + offset + 8);
        if (nanoseconds === UTIME_OMIT) return files.stat(path, statCall(flags))[field];
        return nanoseconds === UTIME_NOW ? Date.now() : heap.long(times + offset) * 1000 + nanoseconds / 1e6;
      };
      kernel.call("setTimes", path, time(0, "atimeMs"), time(16, "mtimeMs"), statCall(flags) === "stat");
    },
  };
}

/** A sandbox has one user, who cannot give a file away. */
function keepOwner(stat: Stat, uid: number, gid: number): void {
  if ((uid !== -1 && uid !== stat.uid) || (gid !== -1 && gid !== stat.gid)) throw new SystemError("EPERM");
}

function writeStat(heap: Heap, at: number, stat: Stat): void {
  heap.setInts(at, stat.dev, (TYPES[stat.kind] << 12) | stat.mode, stat.nlink, stat.uid, stat.gid, 0);
  heap.setLong(at + 24, stat.size);
  heap.setInts(at + 32, 4096, stat.blocks);
  for (const [index, ms] of [stat.atimeMs, stat.mtimeMs, stat.ctimeMs].entries()) {
    const seconds = Math.floor(ms / 1000);
    heap.setLong(at + 40 + 16 * index, seconds);
    heap.setInts(at + 48 + 16 * index, Math.min(999_999, Math.round((ms - seconds * 1000) * 1000)) * 1000);
  }
  heap.setLong(at + 88, stat.ino);
}
