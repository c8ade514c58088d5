import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, each, type Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { AssignmentError } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import type { ArrayLiteral } from "../expansion/array-literal.ts";
import { SYNOPSES } from "./synopses.ts";

/** The lists among the arguments of `declare` and its kin, by the text of the argument. */
export type ArrayArguments = ReadonlyMap<Bytes, ArrayLiteral>;

/** It may throw a `Failure`, which is printed after its name and becomes its status. */
export type Builtin = (shell: Shell, args: readonly Bytes[], name: Bytes, arrays?: ArrayArguments) => Maybe<number>;

export const USAGE_STATUS = 2;

/** A failure that is followed by the builtin's synopsis. */
export class UsageFailure extends Failure {
  constructor(message: Bytes = "") {
    super(message, USAGE_STATUS);
  }
}

/** `--help` */
export class HelpWanted {}

export function synopsisOf(name: Bytes): Bytes {
  return `${name} ${SYNOPSES.get(name) ?? ""}`.trimEnd();
}

export interface Flags {
  /** By letter, in the order that each was last given. One that takes no argument holds "". */
  readonly flags: ReadonlyMap<Bytes, Bytes>;
  /** The letters that came after a `+`. */
  readonly cleared: Bytes;
  readonly operands: readonly Bytes[];
}

const NO_FLAGS: ReadonlyMap<Bytes, Bytes> = new Map();

/** `letters` is as for getopts. If it starts with `+`, options may too. */
export function parseFlags(args: readonly Bytes[], letters: string): Flags {
  if (!isOption(args[0], letters)) return { flags: NO_FLAGS, cleared: "", operands: args };
  const flags = new Map<Bytes, Bytes>();
  let cleared = "";
  let next = 0;
  while (isOption(args[next], letters)) {
    const word = args[next++];
    if (word === "--") break;
    if (word === "--help") throw new HelpWanted();
    for (let at = 1; at < word.length; at++) {
      const letter = word[at];
      const index = letter === ":" || letter === "+" ? -1 : letters.indexOf(letter);
      if (index < 0) throw new UsageFailure(`${word[0]}${letter}: invalid option`);
      const takesValue = letters[index + 1] === ":";
      const value = takesValue ? word.slice(at + 1) || args[next++] : "";
      if (value === undefined) throw new UsageFailure(`-${letter}: option requires an argument`);
      if (word[0] === "+") cleared += letter;
      else {
        if (flags.size > 0) flags.delete(letter);
        flags.set(letter, value);
      }
      if (takesValue) break;
    }
  }
  return { flags, cleared, operands: args.slice(next) };
}

function isOption(word: Bytes | undefined, letters: string): boolean {
  return word !== undefined && word.length > 1 && (word[0] === "-" || (word[0] === "+" && letters[0] === "+"));
}

/** Of options that undo each other, the one that was given last. */
export function lastOf(flags: Flags["flags"], letters: string): Bytes | undefined {
  return flags.size === 0 ? undefined : [...flags.keys()].findLast((letter) => letters.includes(letter));
}

/** So many are handled without a pause. */
export const FEW_OPERANDS = 64;

/** Visits each operand, with turns for the event loop if there are many. */
export function eachInTurn(
  shell: Shell,
  operands: readonly Bytes[],
  visit: (operand: Bytes) => Maybe<unknown>,
): Maybe<void> {
  if (operands.length <= FEW_OPERANDS) return each(operands, visit);
  return each(operands, (operand) => andThen(shell.pace(), () => visit(operand)));
}

/** Handles each operand. A `Failure` is reported and makes the status 1, and the rest are still handled. */
export function forEachOperand(
  shell: Shell,
  name: Bytes,
  operands: readonly Bytes[],
  handle: (operand: Bytes) => Maybe<unknown>,
): Maybe<number> {
  let status = 0;
  for (let at = 0; at < operands.length; at++) {
    let result: unknown;
    try {
      result = handle(operands[at]);
    } catch (error) {
      status = complain(shell, name, error);
    }
    if (result instanceof Promise || operands.length > FEW_OPERANDS) {
      return finishOperands(shell, name, operands.slice(at + 1), handle, result, status);
    }
  }
  return status;
}

async function finishOperands(
  shell: Shell,
  name: Bytes,
  rest: readonly Bytes[],
  handle: (operand: Bytes) => Maybe<unknown>,
  blocked: unknown,
  statusSoFar: number,
): Promise<number> {
  let status = statusSoFar;
  const guarded = (step: () => unknown): unknown =>
    attempt(step, (error) => {
      status = complain(shell, name, error);
    });
  await guarded(() => blocked);
  await each(rest, (operand) => andThen(shell.pace(), () => guarded(() => handle(operand))));
  return status;
}

function complain(shell: Shell, name: Bytes, error: unknown): number {
  if (!(error instanceof Failure || error instanceof AssignmentError)) throw error;
  if (error.message !== "") shell.warn(error instanceof Failure ? `${name}: ${error.message}` : error.message);
  return 1;
}

export function printLines(shell: Shell, lines: readonly Bytes[]): Maybe<number> {
  return shell.print(lines.map((line) => `${line}\n`).join(""));
}
