// The jail's first process is a bash that runs the requests which it reads. It is small, so it forks far more quickly
// than Node. Programs inherit its namespaces and its filter, and when its input ends, the kernel kills them all.
import type { Bytes } from "../../base/bytes.ts";
import { singleQuote } from "../../base/quoting.ts";
import { type Inherited, inheritanceSteps, type Launch, untilNul } from "../programs/launch.ts";
import { CHANNEL_FD } from "./bubblewrap.ts";

const LENGTH_DIGITS = 9;
/** The script's own descriptors lie above those that programs are given. */
const [REPORT_FD, PASSING_FD] = [300, 301];
export const FIRST_PIPE_FD = 310;
const SURVIVED_SIGNALS = "HUP INT QUIT TERM USR1 USR2 ALRM";

/** Names that bash will not export, or not with the value given. `env` sets them. */
const NOT_FOR_BASH =
  /^(?:BASH(?!_ENV$)\w*|SHELLOPTS|E?UID|PPID|S?RANDOM|SECONDS|LINENO|GROUPS|FUNCNAME|DIRSTACK|HISTCMD|EPOCH\w+|OPTIND|\d.*|.*\W.*)$/s;

/** `setup` runs once, before the first request. Before bash 5.1 a here-string is no pipe, and making one takes a fork. */
export function initScript(setup: readonly string[]): string {
  return `exec ${REPORT_FD}>&1 >/dev/null
[[ -e /proc/self/fd/${CHANNEL_FD} ]] && exec ${PASSING_FD}<&${CHANNEL_FD}-
unset SCRIPT OLDPWD; export -n $(compgen -e)
${setup.join("\n")}
set -m; trap : ${SURVIVED_SIGNALS}
make_pipe() {
  exec 9<<<''
  if [[ -p /proc/self/fd/9 ]]; then read -r -u 9; else exec 9< <(:); wait $!; fi
  eval "exec $1<&9-"
}
echo ready 0 0 >&${REPORT_FD}; exec 2>/dev/null
while read -r -N ${LENGTH_DIGITS} __length && IFS= read -r -N $((__length)) __request; do eval "$__request"; done`;
}

export function frame(request: Bytes): Bytes {
  return String(request.length).padStart(LENGTH_DIGITS) + request;
}

/** Makes pipes, whose reading ends the script holds at `fds`. */
export function pipesRequest(id: number, fds: readonly number[]): Bytes {
  return `${fds.map((fd) => `make_pipe ${fd}`).join("; ")}; echo done ${id} 0 >&${REPORT_FD}`;
}

/** Loads a locale once, which every fork would otherwise load anew when it is given the variable. */
export function localeRequest(name: Bytes): Bytes {
  return `LC_ALL=${word(name)}; unset LC_ALL`;
}

export function closeRequest(fds: Iterable<number>): Bytes {
  return `exec ${Array.from(fds, (fd) => `${fd}<&-`).join(" ")}`;
}

/** Starts the one helper that may use Node's channel, unless it is running. */
export function helperRequest(argv: readonly Bytes[], held: Iterable<number>): Bytes {
  const variables = `NODE_CHANNEL_FD=${CHANNEL_FD} ELECTRON_RUN_AS_NODE=1`;
  const helper = `${closeRequest([...held, REPORT_FD])} </dev/null ${CHANNEL_FD}<&${PASSING_FD}-; ${variables} exec ${argv.map(word).join(" ")}`;
  return `kill -0 "$__helper" || { { ${helper}; } & __helper=$!; disown; }`;
}

/** An end of one of the script's pipes, opened for one program at the spare descriptor `at`. */
export interface PipeEndPlan {
  readonly pipe: number;
  readonly writes: boolean;
  readonly at: number;
}

/**
 * Runs a program under a subshell that leads its process group, waits for it, and reports its status.
 * `slots` are the program's descriptors, and `held` all those of the script's pipes.
 */
export function launchRequest(
  id: number,
  { file, argv, cwd, env }: Launch,
  slots: readonly (PipeEndPlan | undefined)[],
  inherited: Inherited,
  held: Iterable<number>,
): Bytes {
  const ends = [...new Set(slots)].filter((end) => end !== undefined);
  const opening = ends.map(({ pipe, writes, at }) => `${at}${writes ? ">" : "<"}/proc/self/fd/${pipe}`);
  const spares = ends.map(({ at }) => at);
  const placing = slots.flatMap((end, fd) => (end ? `${fd}<&${end.at}` : fd <= 2 ? `${fd}<>/dev/null` : []));
  const variables = [...env].filter(([name]) => /^[^=]+$/.test(untilNul(name)));
  const assignments = (odd: boolean): Bytes[] =>
    variables.filter(([name]) => NOT_FOR_BASH.test(name) === odd).map(([name, value]) => word(`${name}=${value}`));
  const [plain, odd] = [assignments(false), assignments(true)];
  const program = odd.length > 0 ? `/usr/bin/env -- ${odd.join(" ")}` : `-a ${word(argv[0])} --`;
  const steps = [
    `exec ${placing.join(" ")}`,
    closeRequest([...spares, REPORT_FD]),
    `cd -P -- ${word(cwd)}`,
    "unset OLDPWD",
    // bash warns of a locale that is not installed.
    ...(plain.length > 0 ? [`export ${plain.join(" ")} 2>/dev/null`] : []),
    ...inheritanceSteps(inherited),
    `exec ${program} ${[file, ...argv.slice(1)].map(word).join(" ")}`,
  ];
  const waiter = [
    `trap : ${SURVIVED_SIGNALS}`,
    closeRequest([0, PASSING_FD, ...held]),
    `(${steps.join(" && ")})`,
    "__status=$?",
    closeRequest(spares),
    `echo exited ${id} $__status >&${REPORT_FD}`,
  ];
  const start = `exec ${opening.join(" ")} && { { ${waiter.join("; ")}; } & __leader=$!; disown; }`;
  return `__leader=0; ${start}; ${closeRequest(spares)}; echo done ${id} $__leader >&${REPORT_FD}`;
}

function word(text: Bytes): Bytes {
  return singleQuote(untilNul(text));
}
