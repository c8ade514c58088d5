import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { quoteSingle } from "../../format/quoting.ts";
import { signalStatus } from "../../kernel/signals.ts";
import { Failure } from "../../kernel/unwind.ts";
import { printStatement } from "../../syntax/index.ts";
import { notIdentifier } from "../errors.ts";
import { describeSignal, reportDeath } from "../evaluation/death.ts";
import { NOT_FOUND_STATUS } from "../evaluation/program.ts";
import type { Shell } from "../evaluation/shell.ts";
import { interruption } from "../evaluation/traps.ts";
import { assignTarget } from "../expansion/assign.ts";
import { resolveReference } from "../expansion/lookup.ts";
import type { ShellJob } from "../state/state.ts";
import { eachInTurn, forEachOperand, parseFlags, printLines } from "./builtin.ts";
import { evaluateArguments } from "./run.ts";

const hasEnded = (job: ShellJob): boolean => typeof job.status === "number";
const commandOf = ({ statement }: ShellJob): Bytes =>
  statement ? printStatement({ ...statement, separator: "" }) : "";

const shown = ({ process }: Shell, pid: number): Bytes => String(process.system.processes.shownPid(pid));

function jobWithPid({ state, process }: Shell, text: Bytes): ShellJob | undefined {
  const pid = process.system.processes.ownPid(Number(text));
  return state.jobs.find(({ pids }) => pids.includes(pid));
}

function listedJobs({ state, inheritedJobs }: Shell): ShellJob[] {
  return (state.jobs.length > 0 ? state.jobs : inheritedJobs).filter(({ number }) => number > 0);
}

/** `%1`, `%%`, `%+`, `%-`, `%prefix` or `%?text`. */
export function findJob(shell: Shell, spec: Bytes): ShellJob {
  const listed = listedJobs(shell);
  const name = spec.replace(/^%/, "");
  const matches = (job: ShellJob): boolean => {
    if (/^\d+$/.test(name)) return job.number === Number(name);
    return name.startsWith("?") ? commandOf(job).includes(name.slice(1)) : commandOf(job).startsWith(name);
  };
  const found = /^[%+]?$/.test(name)
    ? listed.slice(-1)
    : name === "-"
      ? listed.slice(-2).slice(0, 1)
      : listed.filter(matches);
  if (found.length !== 1) throw new Failure(`${spec}: ${found.length > 1 ? "ambiguous job spec" : "no such job"}`);
  return found[0];
}

export function jobs(shell: Shell, args: readonly Bytes[], builtin: Bytes): Maybe<number> {
  if (args[0] === "-x") return runWithPids(shell, args.slice(1));
  const { flags, operands } = parseFlags(args, "lnprs");
  const listed = listedJobs(shell);
  const show = (job: ShellJob): Maybe<number> => {
    if (flags.has("s") || (flags.has("r") && hasEnded(job))) return 0;
    if (flags.has("p")) return printLines(shell, [shown(shell, job.pids[0])]);
    const mark = job === listed.at(-1) ? "+" : job === listed.at(-2) ? "-" : " ";
    const condition = !hasEnded(job)
      ? "Running"
      : job.status === 0
        ? "Done"
        : job.signal
          ? describeSignal(job.signal)
          : `Exit ${job.status}`;
    const line = `[${job.number}]${mark} ${flags.has("l") ? shown(shell, job.pids[0]) : ""} ${condition.padEnd(24)}${commandOf(job)}`;
    if (hasEnded(job) && shell.state.jobs.includes(job)) job.number = 0;
    return printLines(shell, [hasEnded(job) ? line : `${line} &`]);
  };
  const specs = operands.length > 0 ? operands : listed.map(({ number }) => `%${number}`);
  return forEachOperand(shell, builtin, specs, (spec) => show(findJob(shell, spec)));
}

/** `jobs -x`: each word that names a job becomes its pid. */
function runWithPids(shell: Shell, words: readonly Bytes[]): Maybe<number> {
  const argv = words.map((word) => (word.startsWith("%") ? shown(shell, findJob(shell, word).pids[0]) : word));
  return evaluateArguments(shell, ["--", ...argv.map(quoteSingle)]);
}

/** `fg` and `bg`. No job is ever stopped, so the one only waits and the other has nothing to do. */
export async function resume(shell: Shell, args: readonly Bytes[], builtin: Bytes): Promise<number> {
  if (!shell.state.options.monitor || shell.isSubshell) throw new Failure("no job control");
  const [spec] = parseFlags(args, "").operands;
  if (spec === undefined && listedJobs(shell).length === 0) throw new Failure("current: no such job");
  const job = findJob(shell, spec ?? "%%");
  if (builtin === "bg") return shell.fail(`bg: job ${job.number} already in background`, 0);
  await printLines(shell, [commandOf(job)]);
  return wait(shell, [`%${job.number}`]);
}

export function disown(shell: Shell, args: readonly Bytes[], builtin: Bytes): Maybe<number> {
  const { state } = shell;
  const { flags, operands } = parseFlags(args, "ahr");
  const forget = (isMeant: (job: ShellJob) => boolean): void => {
    if (!flags.has("h")) state.jobs = state.jobs.filter((job) => !isMeant(job));
  };
  if (operands.length === 0 && (flags.has("a") || flags.has("r"))) {
    forget((job) => !flags.has("r") || !hasEnded(job));
    return 0;
  }
  if (operands.length === 0 && listedJobs(shell).length === 0) throw new Failure("current: no such job");
  return forEachOperand(shell, builtin, operands.length > 0 ? operands : ["%%"], (spec) => {
    const meant = jobWithPid(shell, spec) ?? findJob(shell, spec);
    forget((job) => job === meant);
  });
}

export async function wait(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { state } = shell;
  const { flags, operands } = parseFlags(args, "fnp:");
  const name = flags.get("p");
  const target = name === undefined ? undefined : resolveReference(shell, name);
  if (name !== undefined && !target) throw new Failure(notIdentifier(name));
  if (target && !target.selector) state.variables.unset(target.name);

  let status = 0;
  /** Waits for one of them. False if a trapped signal comes first. */
  const reap = async (candidates: readonly ShellJob[]): Promise<boolean> => {
    const job = await firstToEnd(shell, candidates);
    status = job ? await job.status : signalStatus(interruption(shell) ?? "INT");
    if (job?.signal && job.signal !== "TERM" && job.number > 0)
      reportDeath(shell, job.pids[0], job.signal, commandOf(job));
    if (job) job.number = 0;
    if (job && target && (operands.length > 0 || flags.has("n")))
      await assignTarget(shell, target, shown(shell, job.pids[job.pids.length - 1]));
    return job !== undefined;
  };

  if (flags.has("n")) {
    const named: ShellJob[] = [];
    await eachInTurn(shell, operands, (operand) => {
      const job = jobToWaitFor(shell, operand);
      if (typeof job !== "number") named.push(job);
    });
    const candidates = (operands.length > 0 ? named : state.jobs).filter(({ number }) => number > 0);
    if (candidates.length === 0) return NOT_FOUND_STATUS;
    await reap(candidates);
    return status;
  }
  for (const operand of operands) {
    const job = jobToWaitFor(shell, operand);
    if (typeof job === "number") status = job;
    else if (!(await reap([job]))) break;
    await shell.pace();
  }
  if (operands.length > 0) return status;
  // Of the process substitutions, only the one in `$!` is waited for.
  const isAwaited = (job: ShellJob): boolean => job.number > 0 || job.pids.at(-1) === state.lastBackgroundPid;
  for (const job of state.jobs.filter(isAwaited)) if (!(await reap([job]))) return status;
  state.jobs = state.jobs.filter((job) => !hasEnded(job) || job.pids.at(-1) === state.lastBackgroundPid);
  return 0;
}

/** Gives a status instead, after a message, if there is no such job. */
function jobToWaitFor(shell: Shell, operand: Bytes): ShellJob | number {
  const { jobs } = shell.state;
  if (/^\d+$/.test(operand)) {
    const job = jobWithPid(shell, operand);
    return job ?? shell.fail(`wait: pid ${operand} is not a child of this shell`, NOT_FOUND_STATUS);
  }
  if (!operand.startsWith("%")) return shell.fail(`wait: \`${operand}': not a pid or valid job spec`);
  try {
    const job = findJob(shell, operand);
    return jobs.includes(job) ? job : NOT_FOUND_STATUS;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return shell.fail(`wait: ${error.message}`, NOT_FOUND_STATUS);
  }
}

async function firstToEnd(shell: Shell, candidates: readonly ShellJob[]): Promise<ShellJob | undefined> {
  if (!candidates.some(hasEnded) && !interruption(shell)) {
    await shell.process.wait(Promise.race([shell.signalled.next(), ...candidates.map(({ status }) => status)]));
    // Lets go of the race, which would otherwise be kept until a signal came.
    shell.signalled.notify();
  }
  return candidates.find(hasEnded);
}
