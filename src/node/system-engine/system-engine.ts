import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { resolvePath } from "../../base/path.ts";
import { singleQuote } from "../../base/quoting.ts";
import { OptionError } from "../../base/shape.ts";
import { UNSTOPPABLE } from "../../fs/pace.ts";
import { Sink, Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Environment } from "../../kernel/system.ts";
import type { Interpreter, SavedInterpreter } from "../../session/calls/shells.ts";
import { COUNTED_LIMITS } from "../../session/options/settings.ts";
import type { Setup } from "../../session/setup.ts";
import { findSystemBash } from "../os/bash.ts";
import type { NodePrograms } from "../programs/host-programs.ts";
import { MARKER } from "../programs/process-info.ts";
import { offerApplyPatch } from "./apply-patch.ts";
import { scriptFile } from "./script-file.ts";

// Far above the descriptors that scripts name, and those that bash picks.
const SCRIPT_FD = 197;
const RESTORE_FD = 198;
const SAVE_FD = 199;

/** Variables that bash keeps up itself. */
const NOT_CARRIED = [
  "BASH|BASHOPTS|BASHPID|BASH_@(ALIASES|ARG[CV]|ARGV0|CMDS|COMMAND|EXECUTION_STRING|LINENO|SOURCE|SUBSHELL|VERSI*)",
  "COMP_WORDBREAKS|DIRSTACK|EPOCH@(REALTIME|SECONDS)|?(E)UID|FUNCNAME|GROUPS|HISTCMD|LINENO|PIPESTATUS|PPID|PWD",
  `?(S)RANDOM|SECONDS|SHELLOPTS|_|__nacre_*|${MARKER}`,
].join("|");

const read = (variable: string, fd: number): string => `IFS= read -r -N 2147483647 -u ${fd} ${variable}; exec ${fd}<&-`;
const READ_SCRIPT = read("BASH_EXECUTION_STRING", SCRIPT_FD);
const RUN_SCRIPT = 'eval -- "$BASH_EXECUTION_STRING"';

/** Writes the directory, then two scripts, each ended by a NUL: the options, and everything else. */
const DEFINE_SAVE = `__nacre_save() { [[ \${__nacre_saved-} ]] || ( ${[
  'builtin printf "%s\\0" "$PWD"',
  "builtin set +o",
  'builtin printf "\\0"',
  "builtin set +aeuvx",
  "builtin shopt -p",
  "builtin umask -p",
  "builtin shopt -s extglob",
  `builtin mapfile -t __nacre_names < <(builtin compgen -v -X "@(${NOT_CARRIED}|$__nacre_own)")`,
  'builtin printf "%s\\n" "$__nacre_hidden"',
  'builtin declare -p -- "${__nacre_names[@]}"',
  "builtin unset -f __nacre_save",
  "builtin declare -f",
  'for ((i = ${#DIRSTACK[@]} - 1; i > 0; i--)); do builtin printf "builtin pushd -n -- %q >/dev/null\\n" "${DIRSTACK[i]}"; done',
  "builtin alias -p",
  'builtin printf "\\0"',
].join(" || :; ")} ) >&${SAVE_FD} || :; }`;
const SAVE_STATE = "{ __nacre_save; } >/dev/null 2>&1";

/** The EXIT trap saves the state when the script ends through `exit` or `set -e`. */
const SHARED_PRELUDE = `unset BASH_ENV; ${DEFINE_SAVE}; shopt -s expand_aliases; trap '${SAVE_STATE}' EXIT`;

/** `exec PROGRAM` skips that trap, and a script may replace it. For such scripts, these save the state just before. */
function earlySaves(script: Bytes): string {
  if (!/\b(exec|trap)\s/.test(script)) return "";
  const onExit = `builtin trap 'case $BASH_COMMAND in exit|exit\\ *|exec\\ *) ${SAVE_STATE};; esac' DEBUG`;
  // With an ERR trap set from the start, the script's own would fire once more, for the `eval`.
  return /\bERR\b/.test(script) ? onExit : `${onExit}; builtin trap 'case $- in *e*) ${SAVE_STATE};; esac' ERR`;
}

/**
 * Adds a call's own variables to a saved state, before its last line, which holds the options. The next save leaves
 * them out, and writes what they hid.
 */
function withVariables(state: Bytes, variables: Environment | undefined): Bytes {
  if (!variables?.size) return state;
  const names = [...variables.keys()];
  const note = `__nacre_own='${names.join("|")}' __nacre_hidden="$(builtin declare -p ${names.join(" ")} 2>/dev/null)"`;
  const exports = [...variables].map(([name, value]) => `builtin export ${name}=${singleQuote(value)}`);
  const options = state.lastIndexOf("\n") + 1;
  return [state.slice(0, options), note, ...exports, state.slice(options)].join("\n");
}

// Each is one line, so that the script's own lines are numbered from 1.
const FRESH_DRIVER = `${READ_SCRIPT}; ${RUN_SCRIPT}`;
const SHARED_DRIVER = [
  READ_SCRIPT,
  read("__nacre_state", RESTORE_FD),
  'eval "unset __nacre_state; $__nacre_state" 2>/dev/null',
  `builtin ${RUN_SCRIPT}`,
  // For a script that has set an EXIT trap of its own.
  `{ __nacre_status=$?; ${SAVE_STATE}; __nacre_saved=1; builtin set +xv; } 2>/dev/null`,
  'builtin exit "$__nacre_status"',
].join("; ");

/**
 * Under `eval`, `$0` and messages are as with `bash -c`, but a trace shows one `+` too many. So a script that
 * may be traced is read as a file, whose name then shows in their place.
 */
const TRACING = /\bset\s+(-\w+\s+){0,4}-\w*x|o\s+xtrace/;

/** How the host says that there is no terminal. */
const NO_TERMINAL = /\/dev\/tty'?: (No such device|Device not configured)/;

interface Engine {
  readonly host: Pick<NodePrograms, "run">;
  readonly bash: Bytes;
  readonly env: Environment;
  readonly shared: boolean;
}

/** Gives what makes a fresh shell of the host's own bash. */
export async function openSystemEngine(
  setup: Setup,
  host: NodePrograms,
  start: { readonly env: Environment; readonly cwd: Bytes },
): Promise<() => Interpreter> {
  checkOptions(setup, host);
  const engine = { host, bash: await findBash(setup), env: start.env, shared: setup.settings.shared };
  return () => new SystemInterpreter(engine, start.cwd, undefined);
}

/** The same, for scripts that leave the jail. Each has a fresh shell, and the limits on time and output alone. */
export async function openOutsideEngine(
  setup: Setup,
  host: Engine["host"],
  start: { readonly env: Environment; readonly cwd: Bytes },
): Promise<() => Interpreter> {
  const engine = { host, bash: await findBash(setup), env: start.env, shared: false };
  return () => new SystemInterpreter(engine, start.cwd, undefined);
}

function checkOptions({ settings: { options } }: Setup, host: NodePrograms): void {
  const refuse = (path: string[], why: string): never => {
    throw new OptionError(path, `option "${path.join(".")}" ${why} with engine "system"`);
  };
  for (const name of COUNTED_LIMITS)
    if (Number.isFinite(options.limits?.[name])) refuse(["limits", name], "cannot be enforced");
  if (Object.keys(options.customCommands ?? {}).length > 0) refuse(["customCommands"], "cannot be used");
  if (options.filesystem?.mounts?.length && !host.jail) refuse(["filesystem", "mounts"], "needs isolation");
}

async function findBash({ platform }: Setup): Promise<Bytes> {
  const found = await findSystemBash(platform);
  if (typeof found === "string") return found;
  throw new OptionError(["engine"], `engine "system" needs a bash later than 4.0, and ${found.problem}`);
}

/** Notes whether anything that is written to stderr from now on matches. */
function watchErrors(process: Process, pattern: RegExp): { matched: boolean } {
  const { fds } = process;
  process.run.mergeStreams(process);
  const isMerged = fds.get(1) === fds.get(2);
  const watch = { matched: false };
  const stderr = fds.get(2).retain();
  const receive = (data: Bytes): Maybe<void> => {
    watch.matched ||= pattern.test(data);
    return stderr.write(data, UNSTOPPABLE);
  };
  fds.set(2, new Sink(receive, () => stderr.release()));
  if (isMerged) fds.set(1, fds.get(2).retain());
  return watch;
}

/** Each call is a bash of its own. What a shared shell carries from one to the next is a script that restores it. */
class SystemInterpreter implements Interpreter {
  cwd: Bytes;
  readonly #engine: Engine;
  #state: Bytes | undefined;

  constructor(engine: Engine, cwd: Bytes, state: Bytes | undefined) {
    this.#engine = engine;
    this.cwd = cwd;
    this.#state = state;
  }

  setCwd(path: Bytes): void {
    this.cwd = path;
  }

  async run(process: Process, script: Bytes, name?: Bytes, variables?: Environment): Promise<number> {
    // bash cannot read the script from a file that the jail hides.
    const isVisible = name !== undefined && (await process.fs.tryStat(resolvePath(this.cwd, name))) !== undefined;
    const file = isVisible ? scriptFile(name, script, this.cwd) : undefined;
    return this.#run(process, script, name, file?.name, variables).finally(() => file?.dispose());
  }

  /** bash reads the script from `file` if there is one. Otherwise `name` is only its `$0`. */
  async #run(
    process: Process,
    script: Bytes,
    name: Bytes | undefined,
    file: Bytes | undefined,
    variables: Environment | undefined,
  ): Promise<number> {
    const { host, bash, shared } = this.#engine;
    const isTraced = TRACING.test(script) || this.#state?.endsWith("set -o xtrace");
    const asFile = file !== undefined || (isTraced && name === undefined);
    let saved: Bytes = "";
    if (file === undefined) process.fds.set(SCRIPT_FD, new Source(script));
    if (shared) {
      const receive = (data: Bytes): void => {
        process.system.memory.require(saved.length + data.length);
        saved += data;
      };
      const traps = asFile ? "" : earlySaves(script);
      process.fds.set(
        RESTORE_FD,
        new Source(`${SHARED_PRELUDE}\n${traps}\n${withVariables(this.#state ?? "", variables)}`),
      );
      process.fds.set(SAVE_FD, new Sink(receive));
    }
    // The state holds the exported variables too, and lacks those that were unset.
    const env = new Map(this.#state === undefined ? this.#engine.env : []).set("PWD", this.cwd);
    if (!shared) for (const [variable, value] of variables ?? []) env.set(variable, value);
    if (asFile && shared) env.set("BASH_ENV", `/dev/fd/${RESTORE_FD}`);
    const source = asFile
      ? ["--", file ?? `/dev/fd/${SCRIPT_FD}`]
      : ["-c", shared ? SHARED_DRIVER : FRESH_DRIVER, name ?? "bash"];
    const argv = ["bash", "--noprofile", "--norc", ...source];
    const errors = process.run.terminal ? undefined : watchErrors(process, NO_TERMINAL);
    const withdraw = script.includes("apply_patch") ? offerApplyPatch(process, env) : undefined;
    const status = await host.run(process, { file: bash, argv, env }, { abrupt: true }).finally(withdraw);
    this.#keep(saved);
    if (status !== 0 && errors?.matched) await process.printError("nacre: there is no terminal\n");
    return status;
  }

  copy(): Interpreter {
    return new SystemInterpreter(this.#engine, this.cwd, this.#state);
  }

  async save(): Promise<SavedInterpreter> {
    return { cwd: this.cwd, script: this.#state };
  }

  async restore(saved: SavedInterpreter): Promise<void> {
    if (!("script" in saved)) throw new Error("the saved shell is of another engine");
    this.cwd = saved.cwd;
    this.#state = saved.script;
  }

  dispose(): void {}

  /** Takes the last state that was saved whole. */
  #keep(saved: Bytes): void {
    const fields = saved.split("\0").slice(0, -1);
    const end = fields.length - (fields.length % 3);
    if (end === 0) return;
    const [cwd, options, definitions] = fields.slice(end - 3, end);
    if (cwd.startsWith("/")) this.cwd = cwd;
    // The options come last and on one line, so that none applies to the restoring.
    this.#state = `${definitions}\n${options.trim().replaceAll("\n", "; ")}`;
  }
}
