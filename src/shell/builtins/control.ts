import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { andThen } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { and, type Int, parseDecimal } from "../arithmetic/integer.ts";
import { Abort, Exit } from "../errors.ts";
import { runExitTrap } from "../evaluation/life.ts";
import type { Shell } from "../evaluation/shell.ts";
import { HelpWanted, USAGE_STATUS } from "./builtin.ts";

/** The one optional number that these builtins take. Undefined, after a message, if it is no number. */
function numericArgument(shell: Shell, args: readonly Bytes[], name: Bytes, fallback: number): Int | undefined {
  if (args[0] === "--help") throw new HelpWanted();
  const first = args[0] === "--" ? 1 : 0;
  const text = args.at(first);
  const value = text === undefined ? fallback : parseDecimal(text);
  if (value === undefined) shell.warn(`${name}: ${text}: numeric argument required`);
  else if (args.length > first + 1) throw new Abort(`${name}: too many arguments`);
  return value;
}

function statusArgument(shell: Shell, args: readonly Bytes[], name: Bytes): number {
  const last = name === "exit" && shell.runningTraps[0] === "EXIT" ? shell.exitStatus : shell.state.status;
  return Number(and(numericArgument(shell, args, name, last) ?? USAGE_STATUS, 0xff));
}

/** In a function, the EXIT trap runs before the call ends: `local tmp; trap 'rm "$tmp"' EXIT` relies on it. */
export function exit(shell: Shell, args: readonly Bytes[], name: Bytes): Maybe<never> {
  const given = statusArgument(shell, args, name);
  return andThen(shell.state.functionLevel > 0 ? runExitTrap(shell, given) : given, (status) => {
    throw new Exit(status);
  });
}

export function returnFrom(shell: Shell, args: readonly Bytes[], name: Bytes): number {
  const status = statusArgument(shell, args, name);
  if (shell.state.functionLevel === 0 && shell.state.frame?.name !== "source") {
    throw new Failure("can only `return' from a function or sourced script", USAGE_STATUS);
  }
  shell.jump = "return";
  shell.jumpArgument = status;
  return status;
}

export function breakOrContinue(shell: Shell, args: readonly Bytes[], name: Bytes): number {
  if (shell.loopDepth === 0) {
    return shell.state.options.posix
      ? 0
      : shell.fail(`${name}: only meaningful in a \`for', \`while', or \`until' loop`, 0);
  }
  const count = numericArgument(shell, args, name, 1);
  if (count === undefined) throw new Exit(shell.state.status | 128);
  shell.jump = name === "continue" && count > 0 ? "continue" : "break";
  shell.jumpArgument = count > 0 ? Math.min(Number(count), shell.loopDepth) : shell.loopDepth;
  return count > 0 ? 0 : shell.fail(`${name}: ${args.at(-1)}: loop count out of range`);
}

export function shift(shell: Shell, args: readonly Bytes[], name: Bytes): number {
  const { state } = shell;
  const count = numericArgument(shell, args, name, 1);
  if (count === undefined) return 1;
  if (count >= 0 && count <= state.params.count) {
    state.params = state.params.shifted(Number(count));
    return 0;
  }
  return count < 0 || state.options.shift_verbose ? shell.fail(`shift: ${count}: shift count out of range`) : 1;
}
