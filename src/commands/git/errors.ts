import type { Bytes } from "../../base/bytes.ts";

/** Ends git with `message` on stderr, as it is. */
export class GitError {
  readonly message: Bytes;
  readonly exitCode: number;
  /** For stdout. Real git still has it in a buffer when it fails, so it comes after the message. */
  output: Bytes = "";

  constructor(message: Bytes, exitCode = 1) {
    this.message = message;
    this.exitCode = exitCode;
  }
}

/** For `catch`: adds output to an error of git's, and throws it on. */
export function withOutput(output: Bytes): (error: unknown) => never {
  return (error) => {
    if (error instanceof GitError) error.output = output;
    throw error;
  };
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
