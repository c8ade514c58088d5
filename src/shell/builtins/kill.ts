import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { parseSignal, SIGNALS, type Signal } from "../../kernel/signals.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import type { Shell } from "../evaluation/shell.ts";
import { forEachOperand, printLines, UsageFailure } from "./builtin.ts";
import { findJob } from "./jobs.ts";

const FIRST_REAL_TIME = 34;
const REAL_TIME = Array.from({ length: 31 }, (_, at) =>
  (at <= 15 ? `RTMIN+${at}` : `RTMAX-${30 - at}`).replace(/[+-]0$/, ""),
);

/** By number. Linux's real-time signals have their names, though none can be sent. */
const NAMES = new Map<number, Bytes>([
  ...["EXIT", ...SIGNALS].entries(),
  ...REAL_TIME.map((name, at) => [FIRST_REAL_TIME + at, name] as const),
]);

/** bash numbers its own conditions after the signals. */
const TRAP_NUMBERS = [
  [65, "DEBUG"],
  [66, "ERR"],
  [67, "RETURN"],
] as const;

/** What `kill -l` and `trap -l` print. */
export function signalTable(): Bytes {
  const entries = [...NAMES]
    .slice(1)
    .map(([number, name], at) => `${String(number).padStart(2)}) SIG${name}${at % 5 === 4 ? "\n" : "\t"}`);
  return `${entries.join("")}\n`;
}

export function kill(shell: Shell, args: readonly Bytes[], builtin: Bytes): Maybe<number> {
  let spec: Bytes | undefined;
  let next = 0;
  for (; /^-./.test(args[next] ?? ""); next++) {
    const word = args[next];
    if (word === "-l" || word === "-L") {
      const rest = args.slice(next + 1);
      return listSignals(shell, rest.slice(Number(/^-./.test(rest[0] ?? ""))), builtin);
    }
    if (word === "--") next++;
    if (word === "--" || spec !== undefined) break;
    spec = word === "-s" || word === "-n" ? args[++next] : word.replace(/^-(s(?=[A-Za-z])|n(?=\d))?/, "");
    if (spec === undefined) throw new Failure(`${word}: option requires an argument`);
  }
  const signal = parseSignal(spec ?? "TERM");
  if (!signal && !/^(0|EXIT)$/i.test(spec ?? "")) throw new Failure(`${spec}: invalid signal specification`);
  if (next >= args.length) throw new UsageFailure();
  // As in bash, one signal that is delivered makes it succeed.
  let status = 1;
  const sent = forEachOperand(shell, builtin, args.slice(next), (operand) => {
    send(shell, operand, signal);
    status = 0;
  });
  return andThen(sent, () => status);
}

function send(shell: Shell, operand: Bytes, signal: Signal | undefined): void {
  const number = parseDecimal(operand);
  if (number === undefined && !operand.startsWith("%"))
    throw new Failure(`${operand}: arguments must be process or job IDs`);
  const job = number === undefined ? findJob(shell, operand) : undefined;
  const { processes } = shell.process.system;
  const pid = job ? job.pids[0] : Number(number);
  // A job has a process group of its own only under `set -m`.
  const toGroup = job ? shell.state.options.monitor : pid <= 0;
  const groups = (leaders: readonly Process[]): Process[] => leaders.flatMap((leader) => processes.groupOf(leader));
  const targets = job ? (toGroup ? groups(job.processes) : job.processes) : processesFor(shell, pid);
  if (signal) for (const target of targets) target.kill(signal, toGroup);
  if (targets.length > 0) return;
  try {
    if (job || !processes.host) throw new SystemError("ESRCH");
    processes.host.signal(pid, signal);
  } catch (caught) {
    throw new Failure(`(${job ? processes.shownPid(pid) : pid}) - ${systemError(caught).message}`);
  }
}

/** `0` and `-$$` stand for the whole run, which is the nearest thing to the shell's process group. */
function processesFor({ state, process, root }: Shell, given: number): readonly Process[] {
  const { processes } = process.system;
  const pid = processes.ownPid(Math.abs(given));
  if (pid === 0 || pid === state.pid) return given > 0 ? [root.process] : [...process.run.processes];
  const job = state.jobs.find(({ pids }) => pids.includes(pid));
  const found = job?.processes[job.pids.indexOf(pid)] ?? processes.find(pid);
  if (!found) return [];
  return given > 0 ? [found] : processes.groupOf(found);
}

function listSignals(shell: Shell, specs: readonly Bytes[], builtin: Bytes): Maybe<number> {
  if (specs.length === 0) {
    return shell.print(shell.state.options.posix ? `${[...NAMES.values()].slice(1).join(" ")}\n` : signalTable());
  }
  return forEachOperand(shell, builtin, specs, (spec) => {
    const answer = /^\d+$/.test(spec)
      ? NAMES.get(Number(spec) > 128 ? Number(spec) - 128 : Number(spec))
      : [...NAMES, ...TRAP_NUMBERS].find(([, name]) => name === spec.toUpperCase().replace(/^SIG/, ""))?.[0];
    if (answer === undefined) throw new Failure(`${spec}: invalid signal specification`);
    return printLines(shell, [String(answer)]);
  });
}
