import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { Process } from "../kernel/process.ts";
import type { Command } from "../kernel/system.ts";
import { interpret, interpretArgument } from "./evaluation/script.ts";
import { runMain } from "./startup.ts";
import type { ShellState } from "./state/state.ts";

export { createShellState } from "./startup.ts";
export { EXPORTED } from "./state/variable.ts";
export type { ShellState };

/** Runs the script as `bash -c` would, or as `bash FILE`. It does not wait for background jobs, and leaves the state usable. */
export function runScript(state: ShellState, process: Process, script: Bytes, file?: Bytes): Maybe<number> {
  // One call's `set -n` would otherwise silence all that follow.
  state.setOption("noexec", false);
  state.hashed.clear();
  if (file === undefined) return runMain(state, process, (shell) => interpretArgument(shell, script));
  state.invocation = "";
  state.name = file;
  state.frame = { caller: undefined, name: "main", source: file, callLine: 0, args: [] };
  return runMain(state, process, (shell) => interpret(shell, script, { isWholeScript: true }));
}

export const nestedShell: Command = async (process) => (await import("./programs.ts")).runNestedShell(process);

function asProgram(name: Bytes): [Bytes, Command] {
  return [name, async (process) => (await import("./programs.ts")).runAsProgram(name, process)];
}

/** The shell itself, and the builtins that `xargs`, `find -exec` and `env` may want to run. */
export const SHELL_PROGRAMS: ReadonlyMap<string, Command> = new Map([
  ["bash", nestedShell],
  ["sh", nestedShell],
  ...["test", "[", "true", "false", "pwd", "kill"].map(asProgram),
]);
