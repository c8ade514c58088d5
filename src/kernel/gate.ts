import type { Bytes } from "../base/bytes.ts";
import { type SystemError, systemError } from "./errno.ts";
import type { OpenFile } from "./open-file.ts";
import type { Process } from "./process.ts";
import type { Command, Environment } from "./system.ts";

const LAUNCH_WORK = 16;

export interface SpawnOptions {
  readonly env?: Environment;
  /** Absolute. */
  readonly cwd?: Bytes;
  /** In place of the parent's descriptors. The child takes its own references. */
  readonly stdin?: OpenFile;
  readonly stdout?: OpenFile;
  readonly stderr?: OpenFile;
  /** What to run, where that is not `argv[0]`: a remembered path, or `exec -a`. */
  readonly program?: Bytes;
  /** What to run, with no lookup. */
  readonly command?: Command;
  /** In place of the PATH in the environment. */
  readonly searchPath?: Bytes | undefined;
  /** The shell has shown this command to the guard already, before its redirects opened. */
  readonly guarded?: boolean;
  /** Called once the program is under way. */
  readonly onStart?: ((child: Process) => void) | undefined;
  /** The line for stderr if nothing can be run, without its newline. By default `parent: 'name': reason`. */
  readonly complain?: (error: SystemError) => Bytes;
}

/**
 * The only way to run a program: it is counted, shown to the guard, and looked up here. The child comes back
 * at once; `exited` gives its status, which is 127 if there is no such program and 126 if it cannot run.
 */
export function launch(parent: Process, argv: readonly Bytes[], options: SpawnOptions = {}): Process {
  const { budget, system } = parent;
  const name = options.program ?? argv[0] ?? "";
  budget.countCommand();
  const child = parent.fork(argv);
  if (options.env) child.env = options.env;
  if (options.cwd) child.cwd = options.cwd;
  if (options.stdin) child.fds.set(0, options.stdin.retain());
  if (options.stdout) child.fds.set(1, options.stdout.retain());
  if (options.stderr) child.fds.set(2, options.stderr.retain());

  child.live(async () => {
    // Always awaited: the child starts on a fresh stack, after what its parent has printed.
    await parent.flush();
    child.hold(argv.reduce((size, argument) => size + argument.length, 0));
    if (!options.guarded && child.guard) await child.guard.command(child, argv, changedNames(parent.env, child.env));
    let command: Command;
    try {
      const loading = options.command ?? system.programs.load(name, child, options.searchPath);
      command = loading instanceof Promise ? await loading : loading;
    } catch (caught) {
      const error = systemError(caught);
      const missing = error.code === "ENOENT";
      const line = options.complain?.(error) ?? `${parent.name}: '${name}': ${error.message}`;
      // Advice is added only when the caller reads stderr. A script that captures the message gets bash's exact text.
      const advice = missing && child.fds.find(2) === child.run.stderr ? system.programs.advice(name) : "";
      await child.printError(advice === "" ? `${line}\n` : `${line}\n${advice}\n`);
      return missing ? 127 : 126;
    }
    const turn = child.tick(LAUNCH_WORK);
    if (turn) await turn;
    const status = command(child);
    options.onStart?.(child);
    return status;
  });
  return child;
}

/** Runs a command as though it had replaced the process: signals sent to the one reach the other. */
export async function runInstead(process: Process, argv: readonly Bytes[], options?: SpawnOptions): Promise<number> {
  const child = launch(process, argv, options);
  process.forwardSignal = (signal, toGroup) => child.kill(signal, toGroup);
  return process.waitFor(child);
}

function changedNames(before: Environment, after: Environment): Bytes[] {
  return before === after ? [] : [...after.keys()].filter((name) => after.get(name) !== before.get(name));
}
