import type { Bytes } from "../base/bytes.ts";
import { ensure, type Maybe } from "../base/maybe.ts";
import { isAbsolute } from "../base/path.ts";
import { systemError } from "../kernel/errno.ts";
import type { Process } from "../kernel/process.ts";
import { SIGNALS } from "../kernel/signals.ts";
import { NO_BINDINGS } from "./evaluation/assignments.ts";
import { invoke } from "./evaluation/invoke.ts";
import { runOperands } from "./nested/operands.ts";
import { applyLongOptions, applyOptions } from "./nested/options.ts";
import { startUp } from "./nested/startup-files.ts";
import { createShellState, runMain } from "./startup.ts";
import { BASH_VERSION, MACHINE_TYPE } from "./state/standard-variables.ts";
import type { ShellState } from "./state/state.ts";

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
    const caller = callerOf(process);
    state.variables.store(ppid, String(caller ? process.system.processes.shownPid(caller.pid) : 1));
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
