import type { Bytes } from "../base/bytes.ts";
import type { Frame } from "./state/state.ts";

// What the interpreter throws. None extends Error: they are control flow, and need no stack trace.

/** Ends the shell or subshell, which still runs its EXIT trap. */
export class Exit {
  readonly status: number;
  /** The innermost call that it has left, which the EXIT trap finds in FUNCNAME. */
  frame: Frame | undefined;

  constructor(status: number) {
    this.status = status;
  }
}

/** Abandons the complete command that was read last. The shell goes on with the next; a subshell ends. */
export class ShellError {
  /** Emptied once it is printed, which happens before the redirections around it are undone. */
  message: Bytes;
  readonly status: number;

  constructor(message: Bytes, status = 1) {
    this.message = message;
    this.status = status;
  }
}

/** Ends the shell as well: an unbound variable, or `${x?}`. */
export class FatalError extends ShellError {}

/** Abandons all that is left of a `-c` string, and in a script the line: a bad subscript, or too many arguments. */
export class Abort extends ShellError {}

/** Only fails the command, where that is `let`, `((` or `[[`. */
export class ArithmeticError extends ShellError {}

/** Only fails the command, where that is a builtin, a loop or `((`. */
export class AssignmentError extends ShellError {}

/** In POSIX mode, an assignment in front of a command failed. Unlike other errors there, it does not end the shell. */
export class BindingError extends ShellError {}

export function unboundVariable(name: Bytes): FatalError {
  return new FatalError(`${name}: unbound variable`);
}

export function readonlyVariable(name: Bytes): AssignmentError {
  return new AssignmentError(`${name}: readonly variable`);
}

export function notIdentifier(name: Bytes): Bytes {
  return `\`${name}': not a valid identifier`;
}
