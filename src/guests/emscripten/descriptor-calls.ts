import { SystemError } from "../../kernel/errno.ts";
import { ERRNO } from "./errno.ts";
import type { Exports, Imports } from "./exports.ts";
import { type Files, O } from "./files.ts";
import type { Heap } from "./heap.ts";
import type { Kernel } from "./kernel.ts";
import { LOCK_COMMANDS, recordLock } from "./locks.ts";

/** The commands of `fcntl`. */
const F = { DUPFD: 0, GETFD: 1, GETFL: 3, SETFL: 4, DUPFD_CLOEXEC: 1030 };
const POLL = { IN: 1, OUT: 4 };
const WASI_CHARACTER_DEVICE = 2;
const WASI_REGULAR_FILE = 4;
const PROT_WRITE = 2;
const MAP_PRIVATE = 2;
const ENOMEM = 48;
const LONGEST_WRITE = 256 * 1024;

/** Emscripten's and WASI's system calls on descriptors. */
export function descriptorCalls(c: Exports, heap: Heap, files: Files, kernel: Kernel): Imports {
  const buffers = (vectors: number, count: number) =>
    Array.from({ length: count }, (_, index) => [heap.int(vectors + 8 * index), heap.int(vectors + 8 * index + 4)]);

  const read = (fd: number, vectors: number, count: number, result: number, position?: number): void => {
    const targets = buffers(vectors, count);
    const size = targets.reduce((sum, [, length]) => sum + length, 0);
    let total = 0;
    if (targets.length === 1 && files.describe(fd).kind === "file") total = fill(fd, targets[0][0], size, position);
    else {
      const data = files.read(fd, size, position);
      for (const [at, length] of targets) total += heap.write(at, data.slice(total, total + length));
    }
    heap.setInts(result, total);
  };

  /** A read of a regular file is short only at its end, however large it is. */
  const fill = (fd: number, at: number, size: number, position?: number): number => {
    let total = 0;
    while (total < size) {
      const data = files.read(fd, size - total, position === undefined ? undefined : position + total);
      if (data === "") break;
      total += heap.write(at + total, data);
    }
    return total;
  };

  const drain = (fd: number, at: number, size: number, position?: number): void => {
    for (let done = 0; done < size; done += LONGEST_WRITE) {
      const data = heap.read(at + done, Math.min(LONGEST_WRITE, size - done));
      files.write(fd, data, position === undefined ? undefined : position + done);
    }
  };

  const write = (fd: number, vectors: number, count: number, result: number, position?: number): void => {
    let total = 0;
    for (const [at, length] of buffers(vectors, count)) {
      drain(fd, at, length, position === undefined ? undefined : position + total);
      total += length;
    }
    heap.setInts(result, total);
  };

  const sync = (fd: number): void => kernel.call("sync", fd);

  /** A mapped file is a copy, which is written back when it is flushed or unmapped. */
  const writeBack = (at: number, size: number, protection: number, flags: number, fd: number, offset: bigint): void => {
    if (protection & PROT_WRITE && !(flags & MAP_PRIVATE)) drain(fd, at, size, Number(offset));
  };

  return {
    fd_close: (fd: number) => files.close(fd),
    fd_read: read,
    fd_write: write,
    fd_pread: (fd: number, vectors: number, count: number, position: bigint, result: number) =>
      read(fd, vectors, count, result, Number(position)),
    fd_pwrite: (fd: number, vectors: number, count: number, position: bigint, result: number) =>
      write(fd, vectors, count, result, Number(position)),
    fd_seek: (fd: number, offset: bigint, whence: number, result: number) =>
      heap.setLong(result, files.seek(fd, Number(offset), whence)),
    fd_sync: sync,
    __syscall_fdatasync: sync,
    /** C asks this only to learn whether a descriptor is a terminal. */
    fd_fdstat_get: (fd: number, result: number) => {
      const isTerminal = files.describe(fd).kind !== "file" && kernel.call("isatty", fd);
      heap.setInts(result, isTerminal ? WASI_CHARACTER_DEVICE : WASI_REGULAR_FILE, 0, 0, 0, 0, 0);
    },
    __syscall_ioctl: () => -ERRNO.ENOTTY,
    __syscall_fadvise64() {},
    __syscall_ftruncate64: (fd: number, size: bigint) => kernel.call("truncate", fd, Number(size)),

    __syscall_dup: (fd: number) => files.duplicate(fd, 0),
    __syscall_dup3(fd: number, target: number) {
      kernel.call("dup2", fd, target);
      return files.remember(target, files.describe(fd));
    },

    __syscall_pipe(result: number) {
      const ends = kernel.call("pipe");
      heap.setInts(result, ...ends.map((fd, flags) => files.remember(fd, { flags, kind: "fifo" })));
    },

    /** Every descriptor counts as closed on exec, as a child gets only those that are named. */
    __syscall_fcntl64(fd: number, command: number, rest: number) {
      const description = files.describe(fd);
      if (command === F.DUPFD || command === F.DUPFD_CLOEXEC) return files.duplicate(fd, heap.int(rest));
      if (command === F.GETFD) return Number(fd > 2);
      if (command === F.GETFL) return description.flags;
      if (command === F.SETFL) description.flags = (description.flags & ~O.NONBLOCK) | (heap.int(rest) & O.NONBLOCK);
      if (LOCK_COMMANDS.includes(command) && !description.local)
        recordLock(kernel, heap, fd, description.path, command, heap.int(rest));
      return 0;
    },

    /** A descriptor can always be written, since a write that must not block is finished in the background. */
    __syscall_poll(list: number, count: number, timeoutMs: number) {
      const entries = buffers(list, count).map(([fd, events]) => ({ fd, events }));
      const readers = entries.flatMap(({ fd, events }) =>
        fd >= 0 && events & POLL.IN && !(files.describe(fd).flags & O.WRONLY) ? [fd] : [],
      );
      const canWrite = entries.some(({ events }) => events & POLL.OUT);
      const readable = kernel.call("poll", readers, canWrite ? 0 : timeoutMs < 0 ? null : timeoutMs);
      const results = entries.map(({ fd, events }) => events & (POLL.OUT | (readable.includes(fd) ? POLL.IN : 0)));
      for (const [index, events] of results.entries()) heap.bytes.writeInt16LE(events, list + 8 * index + 6);
      return results.filter(Boolean).length;
    },

    _mmap_js(size: number, _: number, __: number, fd: number, offset: bigint, allocated: number, result: number) {
      if (files.fstat(fd).kind !== "file") throw new SystemError("EACCES");
      const at = c.emscripten_builtin_memalign(65536, size);
      if (at === 0) return -ENOMEM;
      heap.bytes.fill(0, at + fill(fd, at, size, Number(offset)), at + size);
      heap.setInts(allocated, 1);
      heap.setInts(result, at);
    },
    _munmap_js: writeBack,
    _msync_js: writeBack,
  };
}
