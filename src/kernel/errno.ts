import type { Bytes } from "../base/bytes.ts";

const DESCRIPTIONS = {
  EACCES: "Permission denied",
  EAGAIN: "Resource temporarily unavailable",
  EBADF: "Bad file descriptor",
  EBUSY: "Device or resource busy",
  E2BIG: "Argument list too long",
  ECHILD: "No child processes",
  EDQUOT: "Disk quota exceeded",
  EEXIST: "File exists",
  EFBIG: "File too large",
  EINTR: "Interrupted system call",
  EINVAL: "Invalid argument",
  EIO: "Input/output error",
  EISDIR: "Is a directory",
  ELOOP: "Too many levels of symbolic links",
  EMFILE: "Too many open files",
  ENAMETOOLONG: "File name too long",
  ENOENT: "No such file or directory",
  ENOEXEC: "Exec format error",
  ENOSPC: "No space left on device",
  ENOTDIR: "Not a directory",
  ENOTEMPTY: "Directory not empty",
  ENOTSUP: "Operation not supported",
  ENXIO: "No such device or address",
  EPERM: "Operation not permitted",
  EPIPE: "Broken pipe",
  EROFS: "Read-only file system",
  ESPIPE: "Illegal seek",
  ESRCH: "No such process",
  ETXTBSY: "Text file busy",
  EXDEV: "Invalid cross-device link",
} as const;

export type Errno = keyof typeof DESCRIPTIONS;

/** A failed system call. `message` is what strerror gives, unless there is more to say. */
export class SystemError extends Error {
  readonly code: Errno;
  path: Bytes | undefined;

  constructor(code: Errno, path?: Bytes, message: string = DESCRIPTIONS[code]) {
    // Utilities expect many of these, and a stack trace would cost more than the call that failed.
    const frames: unknown = Reflect.get(Error, "stackTraceLimit");
    Reflect.set(Error, "stackTraceLimit", 0);
    super(message);
    Reflect.set(Error, "stackTraceLimit", frames);
    this.code = code;
    this.path = path;
  }
}

/** What an app threw, as text. It may be anything, even something that cannot be made a string. */
export function describeThrown(thrown: unknown): string {
  try {
    return String(thrown);
  } catch {
    return "a value with no text";
  }
}

export function isErrno(code: unknown): code is Errno {
  return typeof code === "string" && Object.hasOwn(DESCRIPTIONS, code);
}

export function hasCode(error: unknown, ...codes: Errno[]): error is SystemError {
  return error instanceof SystemError && codes.includes(error.code);
}

/**
 * For `catch` blocks: gives the error back if a system call failed, and throws anything else on.
 * A signal or a halt unwinds a process as an exception, and must never be swallowed.
 */
export function systemError(error: unknown): SystemError {
  if (error instanceof SystemError) return error;
  throw error;
}
