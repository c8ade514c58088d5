import type { Bytes } from "../base/bytes.ts";
import { andThen, each, type Maybe } from "../base/maybe.ts";
import type { Process } from "../kernel/process.ts";
import type { Environment, System } from "../kernel/system.ts";
import { ParseError, parseScript } from "../syntax/index.ts";
import { BUILTINS } from "./builtins/table.ts";
import { compileNow } from "./evaluation/command.ts";
import { compileDefinition } from "./evaluation/functions.ts";
import { runToExit } from "./evaluation/life.ts";
import { interpret } from "./evaluation/script.ts";
import { type Evaluator, type Runner, Shell } from "./evaluation/shell.ts";
import { captureOutput, openPipeTo } from "./evaluation/substitution.ts";
import { listenFor } from "./evaluation/traps.ts";
import { DEFAULT_OPTIONS, type Options, SET_OPTIONS, SHOPT_OPTIONS, withOption } from "./state/options.ts";
import { ShellState } from "./state/state.ts";
import { EXPORTED, INTEGER, READONLY } from "./state/variable.ts";

export interface ShellSetup {
  readonly env: Environment;
  readonly cwd: Bytes;
  readonly expandAliases: boolean;
  readonly system: System;
}

const INTERPRETER: Evaluator = { compileCommand: compileNow, interpret, captureOutput, openPipeTo };
const FUNCTION_PREFIX = "BASH_FUNC_";
const DEFAULT_PATH = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:.";
const NEVER_IMPORTED: ReadonlySet<Bytes> = new Set(["IFS", "OPTIND", "OPTERR", "BASH", "BASH_VERSION", "PPID", "_"]);
const WITH_ALIASES: Options = withOption(DEFAULT_OPTIONS, "expand_aliases", true);

export function createShellState({ env, cwd, expandAliases, system }: ShellSetup): ShellState {
  const state = new ShellState(system);
  state.builtins = BUILTINS;
  const { variables } = state;
  const define = (name: Bytes, value: Bytes | undefined, attributes: number): void => {
    const variable = variables.writable(name);
    if (!variable.is(READONLY)) variables.store(variable, value);
    variables.setAttributes(variable, variable.attributes | attributes);
  };
  if (expandAliases) state.options = WITH_ALIASES;
  for (const [name, value] of env) {
    if (name.startsWith(FUNCTION_PREFIX) && name.endsWith("%%"))
      state.unparsedFunctions = [...state.unparsedFunctions, [name.slice(FUNCTION_PREFIX.length, -2), value]];
    else if (!NEVER_IMPORTED.has(name)) define(name, value, EXPORTED);
  }
  if (!env.has("PATH")) define("PATH", DEFAULT_PATH, 0);
  if (!env.has("HOSTNAME")) define("HOSTNAME", system.identity.hostname, 0);
  if (!env.has("OLDPWD")) define("OLDPWD", undefined, EXPORTED);
  define("SHLVL", String(Math.max(0, (Number.parseInt(env.get("SHLVL") ?? "", 10) || 0) + 1)), EXPORTED);
  define("PPID", "1", INTEGER | READONLY);
  define("PWD", cwd, EXPORTED);
  state.cwd = cwd;
  state.defaultsToUtf8 = !state.locale;
  state.startingPath = variables.text("PATH");
  importOptions(state, env);
  return state;
}

function importOptions(state: ShellState, env: Environment): void {
  for (const [variable, names] of [
    ["SHELLOPTS", SET_OPTIONS],
    ["BASHOPTS", SHOPT_OPTIONS],
  ] as const) {
    const enabled = env.get(variable)?.split(":");
    if (enabled) for (const name of names) if (enabled.includes(name)) state.setOption(name, true);
  }
}

/** Runs `body` as the main shell of `process`, and then the EXIT trap. The state stays usable. */
export function runMain(state: ShellState, process: Process, body: Runner): Maybe<number> {
  const shell = new Shell(INTERPRETER, state, process);
  state.pid ||= process.pid;
  state.ownPid = state.pid;
  if (state.umask !== undefined) process.umask = state.umask;
  if (state.traps.size > 0) for (const [name, action] of state.traps.entries()) listenFor(shell, name, action);
  return runToExit(shell, () => andThen(importFunctions(shell), () => body(shell)));
}

/** A value is taken only if it is one function definition and nothing more, so importing never runs anything. */
function importFunctions(shell: Shell): Maybe<void> {
  const { state } = shell;
  const { unparsedFunctions } = state;
  if (unparsedFunctions.length === 0) return;
  state.unparsedFunctions = [];
  return each(unparsedFunctions, async ([name, text]) => {
    try {
      const [statement, ...others] = await parseScript(`${name} ${text}`, { extglob: () => true });
      const [command] = statement.first.commands;
      if (command?.type === "function" && command.name === name && others.length === 0) {
        await compileDefinition(command, EXPORTED)(shell);
      }
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      shell.printError(`${state.name}: error importing function definition for \`${name}'\n`);
    }
  });
}
