import { ensure, type Maybe } from "../../base/maybe.ts";
import type { Command } from "../../syntax/ast.ts";
import type { Runner, Shell } from "./shell.ts";

/** The command is compiled when it first runs: most of a long script never does. */
export function compileCommand(command: Command, nesting: number): Runner {
  let run: Runner | undefined;
  return (shell) => {
    run ??= shell.interpreter.compileCommand(command, nesting + 1);
    const open = shell.substitutionFds.length;
    const status = run(shell);
    if (typeof status === "number" && shell.substitutionFds.length === open) return status;
    return closingSubstitutions(shell, open, status);
  };
}

function closingSubstitutions(shell: Shell, keep: number, status: Maybe<number>): Maybe<number> {
  return ensure(
    () => status,
    () => closeSubstitutions(shell, keep),
  );
}

function closeSubstitutions(shell: Shell, keep: number): void {
  for (const fd of shell.substitutionFds.splice(keep)) shell.process.fds.set(fd, undefined);
}
