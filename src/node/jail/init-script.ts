// The jail's first process is a bash that runs the requests which it reads. It is small, so it forks far more quickly
// than Node. Programs inherit its namespaces and its filter, and when its input ends, the kernel kills them all.
// A report is a line with the id of a request and a number. The first, with the id 0, says that the jail is ready.
import { type Bytes, beforeNul } from "../../base/bytes.ts";
import { singleQuote } from "../../base/quoting.ts";
import type { Environment } from "../../kernel/system.ts";
import { type Inherited, inheritanceSteps, type Launch } from "../programs/launch.ts";
import { CHANNEL_FD } from "./bubblewrap.ts";

const LENGTH_DIGITS = 9;
/** The script's own descriptors lie above those that programs are given. */
const [REPORT_FD, PASSING_FD] = [300, 301];
/** The first process holds pipes from here on. */
export const FIRST_PIPE_FD = 310;
const SURVIVED_SIGNALS = "HUP INT QUIT TERM USR1 USR2 ALRM";

/** Names that bash will not export, or not with the value given. `env` sets them. */
const NOT_FOR_BASH =
  /^(?:BASH(?!_ENV$)\w*|SHELLOPTS|E?UID|PPID|S?RANDOM|SECONDS|LINENO|GROUPS|FUNCNAME|DIRSTACK|HISTCMD|EPOCH\w+|OPTIND|\d.*|.*\W.*)$/s;

/** Names that would change how a waiter reads its requests, or that differ from one program to the next. */
const NOT_FOR_WAITER = /^(?:LC_ALL|TMOUT|IFS|POSIX\w+|FUNCNEST|\w+IGNORE|BASH_ENV|(?:OLD)?PWD|SHLVL|NACRE_RUN|_\w*|)$/;

/** Those of a program's variables that a waiter can export once, so that each request need only say what differs. */
export function lastingVariables(env: Environment): Environment {
  return new Map([...env].filter(([name]) => !NOT_FOR_BASH.test(name) && !NOT_FOR_WAITER.test(name)));
}

/** `setup` runs once, before the first request. Before bash 5.1 a here-string is no pipe, and making one takes a fork. */
export function initScript(setup: readonly string[]): string {
  return `exec ${REPORT_FD}>&1 >/dev/null
[[ -e /proc/self/fd/${CHANNEL_FD} ]] && exec ${PASSING_FD}<&${CHANNEL_FD}-
unset SCRIPT OLDPWD; export -n $(compgen -e)
${setup.join("\n")}
read -r __init _ </proc/self/stat
set -m; trap : ${SURVIVED_SIGNALS}
make_pipe() {
  exec 9<<<''
  if [[ -p /proc/self/fd/9 ]]; then read -r -u 9; else exec 9< <(:); wait $!; fi
  eval "exec $1<&9-"
}
next() { read -r -N ${LENGTH_DIGITS} __length && IFS= read -r -N $((__length)) __request; }
echo 0 0 >&${REPORT_FD}; exec 2>/dev/null
while next; do eval "$__request"; done`;
}

export function frame(request: Bytes): Bytes {
  return String(request.length).padStart(LENGTH_DIGITS) + request;
}

/** Makes pipes, whose reading ends the script holds at `fds`. */
export function pipesRequest(id: number, fds: readonly number[]): Bytes {
  return `${fds.map((fd) => `make_pipe ${fd}`).join("; ")}; echo ${id} 0 >&${REPORT_FD}`;
}

export function closeRequest(fds: Iterable<number>): Bytes {
  return `exec ${Array.from(fds, (fd) => `${fd}<&-`).join(" ")}`;
}

/** Starts the one helper that may use Node's channel, unless it is running, and reports its pid. */
export function helperRequest(id: number, argv: readonly Bytes[], held: Iterable<number>): Bytes {
  const variables = `NODE_CHANNEL_FD=${CHANNEL_FD} ELECTRON_RUN_AS_NODE=1`;
  const helper = `${closeRequest([...held, REPORT_FD])} </dev/null ${CHANNEL_FD}<&${PASSING_FD}-; ${variables} exec ${argv.map(word).join(" ")}`;
  return `kill -0 "$__helper" || { { ${helper}; } & __helper=$!; disown; }; echo ${id} $__helper >&${REPORT_FD}`;
}

/**
 * Starts a waiter, and reports its pid. A waiter is a subshell that runs one program at a time. To save time it forks
 * ahead: the child reads a request from the pipe `input`, and becomes that program. The waiter reports each child's status
 * under the id `exited`, and ends when the pipe closes. It loads the locale once, so that its children need not.
 * Its own LC_ALL, which is not exported, keeps it counting bytes whatever else it exports.
 */
export function waiterRequest(
  ids: { readonly started: number; readonly exited: number },
  input: number,
  held: Iterable<number>,
  env: Environment,
): Bytes {
  const waiter = [
    `trap : ${SURVIVED_SIGNALS}`,
    `exec 0<&${input}`,
    closeRequest([PASSING_FD, ...held]),
    `LC_ALL=${word(env.get("LC_ALL") ?? "C")}; LC_ALL=C; __waiter=$BASHPID`,
    ...exportSteps([...lastingVariables(env)]),
    `while :; do (if next; then eval "$__request"; else kill -KILL $__waiter; fi); echo ${ids.exited} $? >&${REPORT_FD}; done`,
  ];
  return `{ ${waiter.join("; ")}; } & echo ${ids.started} $! >&${REPORT_FD}; disown`;
}

/** An end of the pipe that the first process holds at the descriptor `pipe`. */
export interface PipeEnd {
  readonly pipe: number;
  readonly writes: boolean;
}

/** Turns a waiter's child into a program. It reports 0 once it holds the ends in `slots`, or 1 if it cannot. */
export function launchRequest(
  id: number,
  { file, argv, cwd, env }: Launch,
  slots: readonly (PipeEnd | undefined)[],
  inherited: Inherited,
  exported: Environment,
): Bytes {
  const opening = slots.flatMap((end, fd) => {
    if (!end) return fd <= 2 ? `${fd}<>/dev/null` : [];
    const first = slots.indexOf(end);
    return first < fd ? `${fd}<&${first}` : `${fd}${end.writes ? ">" : "<"}/proc/$__init/fd/${end.pipe}`;
  });
  const variables = [...env].filter(([name, value]) => exported.get(name) !== value && /^[^=]+$/.test(beforeNul(name)));
  const odd = variables.filter(([name]) => NOT_FOR_BASH.test(name)).map(assignment);
  const unwanted = [...exported.keys()].filter((name) => !env.has(name));
  const program = odd.length > 0 ? `/usr/bin/env -- ${odd.join(" ")}` : `-a ${word(argv[0])} --`;
  const steps = [
    closeRequest([REPORT_FD]),
    `cd -P -- ${word(cwd)}`,
    `unset -v OLDPWD ${unwanted.join(" ")}`,
    ...exportSteps(variables.filter(([name]) => !NOT_FOR_BASH.test(name))),
    ...inheritanceSteps(inherited),
    `exec ${program} ${[file, ...argv.slice(1)].map(word).join(" ")}`,
  ];
  const report = (value: number): Bytes => `echo ${id} ${value} >&${REPORT_FD}`;
  return `if exec ${opening.join(" ")}; then ${report(0)}; ${steps.join(" && ")}; else ${report(1)}; fi`;
}

/** bash would warn of a locale that is not installed. */
function exportSteps(variables: readonly (readonly [Bytes, Bytes])[]): Bytes[] {
  return variables.length > 0 ? [`export ${variables.map(assignment).join(" ")} 2>/dev/null`] : [];
}

function assignment([name, value]: readonly [Bytes, Bytes]): Bytes {
  return word(`${name}=${value}`);
}

function word(text: Bytes): Bytes {
  return singleQuote(beforeNul(text));
}
