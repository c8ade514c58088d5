import { isErrno, SystemError } from "../../kernel/errno.ts";

export function errorCode(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}

/** Restates a failure of Node's, whose message would show the host's path. Anything else comes back as it is. */
export function fromNodeError(error: unknown): unknown {
  const code = errorCode(error);
  if (typeof code !== "string" || error instanceof SystemError) return error;
  if (isErrno(code)) return new SystemError(code);
  if (code === "ENFILE") return new SystemError("EMFILE");
  return code.startsWith("ERR_") ? new SystemError("EINVAL") : new SystemError("EIO", undefined, `Host error ${code}`);
}

/** Makes calls to the host, whose failures become `SystemError`s. */
export function hostCall<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw fromNodeError(error);
  }
}

/** For calls whose failure only means "no": gives undefined in its place. */
export function tryHost<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}
