import { type Errno, systemError } from "../../kernel/errno.ts";
import type { Import, Imports } from "./exports.ts";

/** WASI's numbers, which Emscripten's C library uses. Python's scripts see Linux's: see its `lib/_sandbox/errors.py`. */
// biome-ignore format: a table
export const ERRNO: Readonly<Partial<Record<Errno, number>> & Record<"EIO" | "ENOSYS" | "ENOTTY", number>> = {
  E2BIG: 1, EACCES: 2, EAGAIN: 6, EBADF: 8, EBUSY: 10, ECHILD: 12, EDQUOT: 19, EEXIST: 20, EFBIG: 22, EINTR: 27,
  EINVAL: 28, EIO: 29, EISDIR: 31, ELOOP: 32, EMFILE: 33, ENAMETOOLONG: 37, ENOENT: 44, ENOEXEC: 45, ENOSPC: 51,
  ENOSYS: 52, ENOTDIR: 54, ENOTEMPTY: 55, ENOTTY: 59, ENXIO: 60, EPERM: 63, EPIPE: 64, EROFS: 69, ESPIPE: 70,
  ESRCH: 71, ETXTBSY: 74, EXDEV: 75, ENOTSUP: 138,
};

/** Makes each call give 0 for nothing, and a failure's number: negative in Linux's calls, and positive in WASI's. */
export function returningErrno(calls: Imports): Imports {
  const wrap = (call: Import, sign: number): Import => {
    return (...args) => {
      try {
        return call(...args) ?? 0;
      } catch (error) {
        return sign * (ERRNO[systemError(error).code] ?? ERRNO.EIO);
      }
    };
  };
  return Object.fromEntries(
    Object.entries(calls).map(([name, call]) => [name, wrap(call, name.startsWith("fd_") ? 1 : -1)]),
  );
}
