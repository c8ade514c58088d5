import type { Bytes } from "../../kernel/bytes.ts";
import type { SystemError } from "../../kernel/errno.ts";
import { launch, type SpawnOptions } from "../../kernel/gate.ts";
import { andThen, type Maybe } from "../../kernel/maybe.ts";
import type { Environment } from "../../kernel/system.ts";
import { printFunction } from "../../syntax/index.ts";
import type { HashedProgram, ShellState } from "../state/state.ts";
import { EXPORTED } from "../state/variable.ts";
import { NO_BINDINGS } from "./assignments.ts";
import { callFunction } from "./functions.ts";
import { awaitSubshell } from "./life.ts";
import type { Shell } from "./shell.ts";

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
        .replace("\n", ""),
    );
  }
  return environment;
}

/** The guard has seen the command already. */
export function runProgram(shell: Shell, argv: readonly Bytes[], options: ProgramOptions): Maybe<number> {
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
  searchPath = state.variables.text("PATH"),
): Promise<Bytes[]> {
  return process.system.programs.locate(name, searchPath, process);
}

function startProgram(shell: Shell, argv: readonly Bytes[], options: ProgramOptions): Maybe<number> {
  const { state, process } = shell;
  const [name] = argv;
  const complain = ({ code, message }: SystemError): Bytes =>
    shell.locate(`${name}: ${code === "ENOENT" && !name.includes("/") ? "command not found" : message}`);
  const program = hashedPrograms(state).get(name)?.path;
  process.env = environmentOf(state);
  const child = launch(process, argv, {
    guarded: true,
    searchPath: state.variables.text("PATH"),
    program,
    complain,
    ...options,
  });
  const isReplaced = options.isFinal && (state.traps.size === 0 || shell.trapsAreInherited);
  if (isReplaced) process.forwardSignal = (signal) => child.kill(signal);
  return andThen(process.waitFor(child), (status) => {
    process.forwardSignal = undefined;
    if (!isReplaced && status !== NOT_FOUND_STATUS && state.options.hashall && !name.includes("/")) {
      remember(state, name, { path: program, hits: (hashedPrograms(state).get(name)?.hits ?? 0) + 1 });
    }
    return status;
  });
}

const NO_PROGRAMS: ReadonlyMap<Bytes, HashedProgram> = new Map();

/** What `hash` lists. A change of PATH empties it. */
export function hashedPrograms({ hashed, variables }: ShellState): ReadonlyMap<Bytes, HashedProgram> {
  return hashed && hashed.path === variables.text("PATH") ? hashed.programs : NO_PROGRAMS;
}

/** With no entry, it forgets. */
export function remember(state: ShellState, name: Bytes, entry: HashedProgram | undefined): void {
  const programs = new Map(hashedPrograms(state));
  if (entry) programs.set(name, entry);
  else programs.delete(name);
  state.hashed = { path: state.variables.text("PATH"), programs };
}
