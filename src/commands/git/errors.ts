import type { Bytes } from "../../base/bytes.ts";

/** Ends git with `message` on stderr, as it is. */
export class GitError {
  readonly message: Bytes;
  readonly exitCode: number;

  constructor(message: Bytes, exitCode = 1) {
    this.message = message;
    this.exitCode = exitCode;
  }
}

export function fatal(message: Bytes): GitError {
  return new GitError(`fatal: ${message}`, 128);
}

export function failure(message: Bytes, exitCode = 1): GitError {
  return new GitError(`error: ${message}`, exitCode);
}

export function unsupported(what: Bytes): GitError {
  return fatal(`${what} is not supported by the sandbox's git`);
}

/** Advice, with git's prefix on each line. */
export function hint(text: Bytes): Bytes {
  return text.replace(/^/gm, "hint: ");
}
