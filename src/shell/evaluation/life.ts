import { andThen, attempt, ensure, type Maybe } from "../../base/maybe.ts";
import { Process } from "../../kernel/process.ts";
import { Killed } from "../../kernel/unwind.ts";
import type { Command, List } from "../../syntax/ast.ts";
import { Exit, FatalError, ShellError } from "../errors.ts";
import { type Runner, Shell } from "./shell.ts";
import { noteChildEnded, runPendingTraps, runTrap, trapFor } from "./traps.ts";

/** What `bash -c` exits with after an unbound variable. */
const FATAL_STATUS = 127;

/** Runs `body` as all that the shell does, and then its EXIT trap. */
export function runToExit(shell: Shell, body: Runner): Maybe<number> {
  const life = attempt(
    () => andThen(body(shell), (status) => andThen(runPendingTraps(shell), () => finalStatus(shell, status))),
    (error) => (error instanceof Exit && error.frame ? exitFrom(shell, error) : statusAfter(shell, error)),
  );
  return andThen(life, (status) => runExitTrap(shell, status));
}

function exitFrom(shell: Shell, { status, frame }: Exit): Maybe<number> {
  const { state } = shell;
  const outer = state.frame;
  state.frame = frame;
  return ensure(
    () => runExitTrap(shell, status),
    () => {
      state.frame = outer;
    },
  );
}

/** Lives the life of a forked shell. */
export function runSubshell(child: Shell, body: Runner): Maybe<number> {
  return child.process.live(() =>
    ensure(
      () => child.withStack(() => runToExit(child, body)),
      () => {
        child.state.dispose();
        if (child.parent) noteChildEnded(child.parent);
      },
    ),
  );
}

/** Runs a forked shell, and waits for it. */
export function awaitSubshell(parent: Shell, child: Shell, body: Runner): Maybe<number> {
  void runSubshell(child, body);
  return parent.process.waitFor(child.process);
}

/** The command after which nothing of the list is left to run, if there is one. */
export function finalCommandOf(list: List): Command | undefined {
  const statement = list.at(-1);
  const pipeline = statement?.rest.at(-1)?.pipeline ?? statement?.first;
  const isPlain = pipeline?.commands.length === 1 && !pipeline.negated && !pipeline.timed;
  return isPlain && statement?.separator !== "&" ? pipeline.commands[0] : undefined;
}

function finalStatus(shell: Shell, status: number): number {
  return shell.jump === "return" ? shell.jumpArgument : status;
}

function statusAfter(shell: Shell, error: unknown): Maybe<number> {
  if (error instanceof Exit) return error.status;
  if (error instanceof Killed && error.signal !== "KILL" && trapFor(shell, "EXIT"))
    return dieAfterExitTrap(shell, error);
  if (!(error instanceof ShellError)) throw error;
  shell.report(error);
  return statusOfError(shell, error);
}

export function statusOfError({ state: { invocation, options, subshellLevel } }: Shell, error: ShellError): number {
  const isOutermost = invocation === "c" && subshellLevel === 0;
  return error instanceof FatalError && isOutermost && !options.errexit ? FATAL_STATUS : error.status;
}

/** Gives the status to end with, which the trap may change. */
export function runExitTrap(shell: Shell, status: number): Maybe<number> {
  const action = trapFor(shell, "EXIT");
  if (action === undefined || shell.isExiting) return status;
  shell.isExiting = true;
  shell.state.status = shell.exitStatus = status;
  shell.jump = undefined;
  shell.inCondition = false;
  const ended = (): Maybe<number> => andThen(runTrap(shell, "EXIT", action), () => status);
  const spend = (): void => void shell.state.traps.delete("EXIT");
  return attempt(
    () => ensure(ended, spend),
    (error) => statusAfter(shell, error),
  );
}

/** A process that a signal has stopped can do nothing more, so the trap runs in a stand-in. */
function dieAfterExitTrap(shell: Shell, killed: Killed): Maybe<number> {
  const { state, process } = shell;
  const standIn = new Process(process.run, process.argv, process.fds.fork(), process, process);
  const trapped = standIn.live(() => runExitTrap(new Shell(shell.interpreter, state, standIn, shell), state.status));
  return andThen(trapped, () => {
    throw killed;
  });
}
