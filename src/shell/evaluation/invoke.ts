import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import { Failure } from "../../kernel/unwind.ts";
import {
  type ArrayArguments,
  type Builtin,
  HelpWanted,
  synopsisOf,
  USAGE_STATUS,
  UsageFailure,
} from "../builtins/builtin.ts";
import { declare } from "../builtins/declare.ts";
import { findBuiltin, SPECIAL_BUILTINS } from "../builtins/lookup.ts";
import { AssignmentError, Exit } from "../errors.ts";
import type { ShellFunction, ShellState } from "../state/state.ts";
import { LASTING, PASSING } from "../state/variable.ts";
import { type Bindings, withBindings } from "./assignments.ts";
import { callFunction } from "./functions.ts";
import { environmentOf, runProgram } from "./program.ts";
import type { Shell } from "./shell.ts";

/** Shows a builtin or a program to the policy, which halts the run if it objects. */
export function consultGuard(shell: Shell, argv: readonly Bytes[], bindings: Bindings): Maybe<void> {
  const { process } = shell;
  if (!process.guard) return;
  process.env = environmentOf(shell.state);
  const assigned = bindings.map(([name]) => name);
  return process.guard.command(process, argv, assigned);
}

/** In POSIX mode the special builtins come first. */
export function findFunction({ functions, options }: ShellState, name: Bytes): ShellFunction | undefined {
  return options.posix && SPECIAL_BUILTINS.has(name) ? undefined : functions.get(name);
}

/** Runs a function, a builtin or a program, whichever the name means first. */
export function invoke(
  shell: Shell,
  argv: readonly Bytes[],
  bindings: Bindings,
  isFinal: boolean,
  arrays?: ArrayArguments,
): Maybe<number> {
  const { state } = shell;
  const name = argv[0];
  const isSpecial = state.options.posix && SPECIAL_BUILTINS.has(name);
  const definition = findFunction(state, name);
  const builtin = definition ? undefined : findBuiltin(state, name);
  if (isFinal && (definition || builtin) && name !== "exec") shell.onFinalCommand?.();
  if (definition) return callFunction(shell, definition, argv, bindings);
  if (builtin && bindings.length === 0) return runBuiltin(shell, builtin, argv, arrays, isSpecial);
  // Bound functions, since a closure here would cost every call an allocation.
  if (!builtin) return withBindings(shell, bindings, runProgram.bind(undefined, shell, argv, { isFinal }));
  const run = runBuiltin.bind(undefined, shell, builtin, argv, arrays, isSpecial);
  return withBindings(shell, bindings, run, isSpecial ? LASTING : builtin === declare ? PASSING : 0);
}

/** In POSIX mode, the misuse of a special builtin is fatal. */
export function runBuiltin(
  shell: Shell,
  builtin: Builtin,
  argv: readonly Bytes[],
  arrays?: ArrayArguments,
  isSpecial = false,
): Maybe<number> {
  const name = argv[0];
  shell.process.budget.countCommand();
  try {
    const status = builtin(shell, argv.slice(1), name, arrays);
    return typeof status === "number" ? status : status.catch(failureOf.bind(undefined, shell, name, isSpecial));
  } catch (error) {
    return failureOf(shell, name, isSpecial, error);
  }
}

function failureOf(shell: Shell, name: Bytes, isSpecial: boolean, error: unknown): Maybe<number> {
  if (error instanceof HelpWanted) return andThen(shell.print(`${name}: ${synopsisOf(name)}\n`), () => USAGE_STATUS);
  if (error instanceof SystemError) return shell.fail(`${name}: ${error.path ?? "write error"}: ${error.message}`);
  if (!(error instanceof Failure || error instanceof AssignmentError)) throw error;
  if (error.message !== "") shell.warn(error instanceof Failure ? `${name}: ${error.message}` : error.message);
  if (error instanceof UsageFailure) shell.printError(`${name}: usage: ${synopsisOf(name)}\n`);
  const status = error instanceof Failure ? error.exitCode : error.status;
  if (isSpecial) throw new Exit(status);
  return status;
}
