import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { joinPath } from "../../base/path.ts";
import type { SystemError } from "../../kernel/errno.ts";
import { launch, type SpawnOptions } from "../../kernel/gate.ts";
import type { Environment } from "../../kernel/system.ts";
import { Killed } from "../../kernel/unwind.ts";
import { printFunction } from "../../syntax/index.ts";
import { printable } from "../state/describe.ts";
import { describeCommand } from "../state/standard-variables.ts";
import type { ShellState } from "../state/state.ts";
import { EXPORTED } from "../state/variable.ts";
import { NO_BINDINGS } from "./assignments.ts";
import { fatalSignalOf, reportDeath } from "./death.ts";
import { callFunction } from "./functions.ts";
import { awaitSubshell } from "./life.ts";
import type { Shell } from "./shell.ts";
import { noteChildEnded } from "./traps.ts";

export const CANNOT_EXECUTE_STATUS = 126;
export const NOT_FOUND_STATUS = 127;

export interface ProgramOptions extends Pick<SpawnOptions, "env" | "program" | "searchPath" | "complain"> {
  /** The shell has nothing left to do after it. */
  readonly isFinal?: boolean;
}

/** The exported variables and functions. */
export function environmentOf({ variables, functions }: ShellState): Environment {
  const exported =
    functions.size === 0 ? [] : functions.entries().filter(([, { attributes }]) => attributes & EXPORTED);
  if (exported.length === 0) return variables.exported();
  const environment = new Map(variables.exported());
  for (const [name, { body }] of exported) {
    environment.set(
      `BASH_FUNC_${name}%%`,
      printFunction(name, body)
        .slice(name.length + 1)
        .replace(/\n(?:(\{ )\n {3})?/, "$1"),
    );
  }
  return environment;
}

/** The guard has seen the command already. */
export function runProgram(shell: Shell, argv: readonly Bytes[], options: ProgramOptions): Maybe<number> {
  const hashed = shell.state.options.checkhash && shell.state.hashed.get(argv[0])?.path;
  if (!hashed) return runOrHandOver(shell, argv, options);
  return andThen(shell.process.fs.tryStat(hashed), (stat) => {
    if (!stat) shell.state.hashed.delete(argv[0]);
    return runOrHandOver(shell, argv, options);
  });
}

function runOrHandOver(shell: Shell, argv: readonly Bytes[], options: ProgramOptions): Maybe<number> {
  const handler = shell.state.functions.get("command_not_found_handle");
  if (!handler || argv[0].includes("/") || options.program) return startProgram(shell, argv, options);
  return locate(shell, argv[0]).then((paths) => {
    if (paths.length > 0) return startProgram(shell, argv, options);
    const child = shell.fork();
    child.state.functions.delete("command_not_found_handle");
    return awaitSubshell(shell, child, () =>
      callFunction(child, handler, ["command_not_found_handle", ...argv], NO_BINDINGS),
    );
  });
}

export function locate(
  { state, process }: Shell,
  name: Bytes,
  searchPath = state.variables.text("PATH") ?? "",
): Promise<Bytes[]> {
  return process.system.programs.locate(name, searchPath, process);
}

/** The first plain file of that name, executable or not. */
export async function findFileOnPath({ state, process }: Shell, name: Bytes): Promise<Bytes | undefined> {
  for (const directory of state.variables.text("PATH")?.split(":") ?? []) {
    const path = joinPath(directory || ".", name);
    const stat = await process.fs.tryStat(path);
    // The built-in programs are listed as empty files, and must not hide a script of the same name.
    if (stat?.kind === "file" && (stat.size > 0 || !/^(\/usr)?\/bin$/.test(directory))) return path;
  }
}

function startProgram(shell: Shell, argv: readonly Bytes[], options: ProgramOptions): Maybe<number> {
  const { state, process } = shell;
  const [name] = argv;
  const searchPath = state.variables.text("PATH") ?? "";
  const program = state.hashed.get(name)?.path;
  const complain = ({ code, message }: SystemError): Bytes => {
    const path = program ?? name;
    if (code === "ENOEXEC") return shell.locate(`${path}: cannot execute binary file: ${message}`);
    const wasSearchedFor = searchPath !== "" && !path.includes("/");
    return shell.locate(
      code === "ENOENT" && wasSearchedFor ? `${printable(path)}: command not found` : `${path}: ${message}`,
    );
  };
  const isReplaced = options.isFinal && (state.traps.size === 0 || shell.trapsAreInherited);
  const onStart = isReplaced ? shell.onFinalCommand : undefined;
  if (!isReplaced) shell.onFinalCommand?.();
  process.env = environmentOf(state);
  process.resourceLimits = state.resourceLimits;
  const child = launch(process, argv, { guarded: true, searchPath, program, complain, onStart, ...options });
  if (isReplaced) process.forwardSignal = (signal, toGroup) => child.kill(signal, toGroup);
  return andThen(process.waitFor(child), (status) => {
    const signal = fatalSignalOf(child);
    process.forwardSignal = undefined;
    noteChildEnded(shell);
    // A subshell's death is reported by its parent. The call's own shell has none, so it reports a crash itself.
    const isCrash = !process.parent && child.hostStart !== undefined && signal !== "TERM";
    if (signal && isReplaced && !isCrash) process.stop(new Killed(signal));
    else if (signal) reportDeath(shell, child.hostPid ?? child.pid, signal, describeCommand(state.command));
    return isReplaced || status === NOT_FOUND_STATUS ? status : andThen(countRun(shell, name), () => status);
  });
}

/** A second search is spent on where the program lies only if the script has a PATH of its own. */
function countRun(shell: Shell, name: Bytes): Maybe<void> {
  const { state } = shell;
  if (!state.options.hashall || name.includes("/")) return;
  const known = state.hashed.get(name);
  if (known || state.variables.text("PATH") === state.startingPath) {
    return state.rememberProgram(name, known?.path, (known?.hits ?? 0) + 1);
  }
  return locate(shell, name).then(([path]) => state.rememberProgram(name, path, 1));
}
