import type { Bytes } from "../base/bytes.ts";
import { ensure, type Maybe } from "../base/maybe.ts";
import { isAbsolute } from "../base/path.ts";
import { systemError } from "../kernel/errno.ts";
import type { Process } from "../kernel/process.ts";
import { SIGNALS } from "../kernel/signals.ts";
import { Failure } from "../kernel/unwind.ts";
import { USAGE_STATUS } from "./builtins/builtin.ts";
import { optionNamed, switchOption } from "./builtins/set.ts";
import { NO_BINDINGS } from "./evaluation/assignments.ts";
import { invoke } from "./evaluation/invoke.ts";
import { CANNOT_EXECUTE_STATUS, locate, NOT_FOUND_STATUS } from "./evaluation/program.ts";
import { interpret, interpretArgument, readScript } from "./evaluation/script.ts";
import type { Shell } from "./evaluation/shell.ts";
import { interpretInput } from "./evaluation/standard-input.ts";
import { createShellState, runMain } from "./startup.ts";
import { OPTION_LETTERS } from "./state/options.ts";
import { BASH_VERSION, MACHINE_TYPE } from "./state/standard-variables.ts";
import type { ShellState } from "./state/state.ts";

/** bash takes them with one dash as well. */
const LONG_OPTION = /^--?(init-file|login|noediting|noprofile|norc|posix|rcfile|verbose)$/;
const USAGE = `Usage: bash [OPTION]... [-c SCRIPT [NAME] | FILE | -s] [ARGUMENT]...
Run a script. The options are those of \`set\`, and -O NAME for those of \`shopt\`, --posix and --version.
`;

function withState(process: Process, cwd: Bytes, use: (state: ShellState) => Maybe<number>): Maybe<number> {
  const state = createShellState({ env: process.env, cwd, expandAliases: false, system: process.system });
  return ensure(
    () => use(state),
    () => state.dispose(),
  );
}

/** A builtin, run as a program of its own. */
export function runAsProgram(name: Bytes, process: Process): Maybe<number> {
  return withState(process, process.cwd, (state) => {
    state.unparsedFunctions = [];
    return runMain(state, process, (shell) => {
      shell.locatesMessages = false;
      return invoke(shell, [name, ...process.argv.slice(1)], NO_BINDINGS, true);
    });
  });
}

/** `bash` and `sh` */
export async function runNestedShell(process: Process): Promise<number> {
  const [, first] = process.argv;
  if (first === "--version" || first === "--help") {
    await process.write(
      1,
      `GNU bash, version ${BASH_VERSION} (${MACHINE_TYPE}), as implemented by Nacre\n${first === "--help" ? USAGE : ""}`,
    );
    return 0;
  }
  return withState(process, await logicalCwd(process), (state) => {
    const ppid = state.variables.writable("PPID");
    state.variables.store(ppid, String(callerOf(process)?.pid ?? 1));
    state.name = state.lastArgument = process.argv[0];
    state.isSh = process.name === "sh";
    if (state.isSh) state.setOption("posix", true);
    state.lockedSignals = SIGNALS.filter((signal) => process.ignores(signal));
    for (const signal of state.lockedSignals) state.traps.set(signal, "");
    // bash itself outlives SIGQUIT, but does not hand that on to its children.
    if (!process.ignores("QUIT")) process.setDisposition("QUIT", () => undefined);
    const { rcFile, rest } = applyLongOptions(state, process.argv.slice(1));
    const operands = applyOptions(state, rest);
    return runMain(state, process, async (shell) => {
      await startUp(shell, rcFile, !process.argv.slice(0, -rest.length || undefined).includes("--noprofile"));
      return runOperands(shell, operands);
    });
  });
}

/** A parent that only stands for its child, as `env` does, would have been replaced by it. */
function callerOf({ parent }: Process): Process | undefined {
  return parent?.forwardSignal ? callerOf(parent) : parent;
}

/** PWD, if it still names the directory. */
async function logicalCwd({ env, cwd, fs }: Process): Promise<Bytes> {
  const given = env.get("PWD") ?? cwd;
  if (given === cwd || !isAbsolute(given)) return cwd;
  return (await fs.realpath(given).catch(systemError)) === cwd ? given : cwd;
}

/** They come before all others. `rcFile` is what an interactive shell reads first. */
function applyLongOptions(
  state: ShellState,
  args: readonly Bytes[],
): { rcFile: Bytes | undefined; rest: readonly Bytes[] } {
  let rcFile: Bytes | undefined = `${state.variables.text("HOME")}/.bashrc`;
  let next = 0;
  for (;;) {
    const name = LONG_OPTION.exec(args[next] ?? "")?.[1];
    if (name === undefined) return { rcFile, rest: args.slice(next) };
    next++;
    if (name === "posix" || name === "verbose") switchOption(state, name, true);
    else if (name === "login") state.setOption("login_shell", true);
    else if (name === "norc") rcFile = undefined;
    else if (name === "rcfile" || name === "init-file") {
      rcFile &&= args[next];
      next++;
    }
  }
}

function becomeInteractive(state: ShellState): void {
  state.isInteractive = true;
  for (const option of ["emacs", "expand_aliases", "histexpand", "history"] as const) state.setOption(option, true);
  const defaults = { HISTFILE: `${state.variables.text("HOME")}/.bash_history`, PS1: "\\s-\\v\\$ ", PS2: "> " };
  for (const [name, value] of Object.entries(defaults))
    if (!state.variables.find(name)) state.variables.set(name, value);
}

async function startUp(shell: Shell, rcFile: Bytes | undefined, readsProfile: boolean): Promise<void> {
  const { state, process } = shell;
  if (!state.isInteractive) for (const prompt of ["PS1", "PS2"]) state.variables.unset(prompt);
  const previous = state.variables.text("OLDPWD");
  if (previous !== undefined && (await process.fs.tryStat(previous))?.kind !== "directory")
    state.variables.set("OLDPWD", undefined);
  if (state.options.login_shell && readsProfile) await sourceProfile(shell);
  const file = state.isInteractive ? rcFile : state.variables.text("BASH_ENV");
  if (file && !state.options.posix && (await process.fs.tryStat(file)))
    await invoke(shell, ["source", file], NO_BINDINGS, false);
}

/** A login shell reads the first of these that exists. */
async function sourceProfile(shell: Shell): Promise<void> {
  for (const name of [".bash_profile", ".bash_login", ".profile"]) {
    const path = `${shell.state.variables.text("HOME")}/${name}`;
    if (await shell.process.fs.tryStat(path)) return void (await invoke(shell, ["source", path], NO_BINDINGS, false));
  }
}

/** Gives the operands. */
function applyOptions(state: ShellState, args: readonly Bytes[]): readonly Bytes[] {
  const invalid = (option: Bytes): Failure => new Failure(`${option}: invalid option`, USAGE_STATUS);
  let next = 0;
  state.invocation = "";
  while (/^[-+]/.test(args[next] ?? "")) {
    const word = args[next++];
    if (word === "--" || word === "-") break;
    if (word.startsWith("--")) throw invalid(word);
    for (const letter of word.slice(1)) {
      const takesName = (letter === "o" || letter === "O") && next < args.length;
      const option = takesName ? optionNamed(args[next++], letter === "o", USAGE_STATUS) : OPTION_LETTERS.get(letter);
      if (option) switchOption(state, option, word[0] === "-");
      else if (letter === "c" || letter === "s") state.invocation = state.invocation === "c" ? "c" : letter;
      else if (letter === "i") becomeInteractive(state);
      else if (letter === "l") state.setOption("login_shell", true);
      else throw invalid(word[0] + letter);
    }
  }
  if (next >= args.length) state.invocation ||= "s";
  return args.slice(next);
}

async function runOperands(shell: Shell, operands: readonly Bytes[]): Promise<number> {
  const { state } = shell;
  const [first, ...rest] = operands;
  if (state.invocation === "s") {
    state.setParams([...operands]);
    return interpretInput(shell);
  }
  if (state.invocation === "") return runFile(shell, first, rest);
  if (first === undefined) throw new Failure("-c: option requires an argument", USAGE_STATUS);
  state.name = rest[0] ?? state.name;
  state.setParams(rest.slice(1));
  return interpretArgument(shell, first);
}

async function runFile(shell: Shell, name: Bytes, args: readonly Bytes[]): Promise<number> {
  const { state, process } = shell;
  const path = (await process.fs.tryStat(name)) ? name : ((await locate(shell, name)).at(0) ?? name);
  const text = await readScript(process, path).catch((caught: unknown) => {
    const { code, message } = systemError(caught);
    throw new Failure(`${name}: ${message}`, code === "ENOENT" ? NOT_FOUND_STATUS : CANNOT_EXECUTE_STATUS);
  });
  state.name = name;
  state.setParams([...args]);
  state.frame = { caller: undefined, name: "main", source: path, callLine: 0, args };
  return interpret(shell, text, { isWholeScript: true });
}
