import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe } from "../../base/maybe.ts";
import { parseSignal, type Signal } from "../../kernel/signals.ts";
import type { Command } from "../../syntax/ast.ts";
import { Exit } from "../errors.ts";
import type { Shell } from "./shell.ts";

/** Whether functions and subshells get the trap from their caller. */
export function isPassedOn({ state: { options } }: Shell, name: Bytes): boolean {
  return name === "ERR" ? options.errtrace : (name === "DEBUG" || name === "RETURN") && options.functrace;
}

/** The action to run, if there is one. */
export function trapFor(shell: Shell, name: Bytes): Bytes | undefined {
  const action = shell.state.traps.get(name);
  if (!action || (shell.trapsAreInherited && !isPassedOn(shell, name))) return undefined;
  return name !== "EXIT" && shell.runningTraps.includes(name) ? undefined : action;
}

/** With no action, the trap goes back to the default. */
export function setTrap(shell: Shell, name: Bytes, action: Bytes | undefined): void {
  const { traps, lockedSignals } = shell.state;
  if (lockedSignals.includes(name)) return;
  if (shell.trapsAreInherited) {
    for (const [other, old] of traps.entries()) if (old !== "" && !isPassedOn(shell, other)) traps.delete(other);
    shell.trapsAreInherited = false;
  }
  if (action === undefined) traps.delete(name);
  else traps.set(name, action);
  shell.state.sourcedTraps = shell.state.sourcedTraps
    .filter((other) => other !== name)
    .concat(shell.sourced ? name : []);
  listenFor(shell, name, action);
}

/** Has the process do what the trap says, if it is a signal's. */
export function listenFor(shell: Shell, name: Bytes, action: Bytes | undefined): void {
  const signal = parseSignal(name);
  if (signal)
    shell.process.setDisposition(
      signal,
      action ? () => noteSignal(shell, signal) : action === "" ? "ignore" : undefined,
    );
}

function noteSignal(shell: Shell, signal: Signal): void {
  shell.pendingSignals ??= [];
  if (!shell.pendingSignals.includes(signal)) shell.pendingSignals.push(signal);
  shell.signalled.notify();
}

/** The CHLD trap runs once for each child. Those that it starts itself do not count. */
export function noteChildEnded(shell: Shell): void {
  if (shell.state.traps.size === 0 || trapFor(shell, "CHLD") === undefined) return;
  shell.pendingSignals ??= [];
  shell.pendingSignals.push("CHLD");
}

/** The trapped signal, if any, that cuts a `wait` short. */
export function interruption({ pendingSignals }: Shell): Signal | undefined {
  return pendingSignals?.find((signal) => signal !== "CHLD");
}

/** Runs the action and gives its status, but leaves `$?` and the place in the script as they were. */
export function runTrap(shell: Shell, name: Bytes, action = trapFor(shell, name)): Maybe<number> | undefined {
  if (action === undefined) return undefined;
  const { state, runningTraps, jump, jumpArgument, substitutionStatus, sourced } = shell;
  const { status, pipeStatus, line, lastArgument } = state;
  shell.runningTraps = [...runningTraps, name];
  shell.jump = undefined;
  shell.sourced = state.sourcedTraps.includes(name);
  const firstLine = name === "ERR" || name === "DEBUG" || name === "RETURN" ? line : 1;
  const label = name === "EXIT" ? "exit trap" : name === "ERR" ? "error trap" : "trap";
  const ran = shell.protect(
    () => shell.descend(() => shell.interpreter.interpret(shell, action, { label, line: firstLine })),
    () => {
      shell.runningTraps = runningTraps;
      shell.sourced = sourced;
    },
  );
  return andThen(ran, (result) => {
    Object.assign(state, { status, pipeStatus, line, lastArgument });
    shell.substitutionStatus = substitutionStatus;
    if (!shell.jump) Object.assign(shell, { jump, jumpArgument });
    return result;
  });
}

export function runPendingTraps(shell: Shell): Maybe<void> {
  const signals = shell.pendingSignals;
  if (!signals) return;
  shell.pendingSignals = undefined;
  return each(signals, (signal) => runTrap(shell, signal, shell.state.traps.get(signal) || undefined));
}

/** Notes the command that is about to run, for BASH_COMMAND, and runs the DEBUG trap. */
export function announce(shell: Shell, command: Command, heading?: Bytes): Maybe<number> | undefined {
  const { state } = shell;
  state.line = command.line;
  if (shell.runningTraps.length === 0) state.command = heading ?? command;
  return state.traps.size > 0 ? runTrap(shell, "DEBUG") : undefined;
}

/** What follows a command that failed: the ERR trap, and then `set -e`. */
export function afterFailure(shell: Shell, status: number, wasTrapped: boolean): Maybe<void> {
  if (shell.inCondition || shell.jump === "return") return;
  return andThen(wasTrapped ? runTrap(shell, "ERR") : undefined, () => {
    if (shell.state.options.errexit && shell.jump !== "return") throw new Exit(status);
  });
}
