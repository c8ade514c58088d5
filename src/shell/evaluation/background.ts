import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Timer } from "../../base/timers.ts";
import { NullDevice } from "../../kernel/open-file.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command, Coproc, Statement } from "../../syntax/ast.ts";
import { isName } from "../../syntax/index.ts";
import { notIdentifier } from "../errors.ts";
import { IndexedArray } from "../state/arrays.ts";
import type { ShellJob } from "../state/state.ts";
import { fatalSignalOf } from "./death.ts";
import { compileCommand } from "./lazy-command.ts";
import { runSubshell } from "./life.ts";
import { announceStages, pipelineStatus, stagesOf, startStages } from "./pipeline.ts";
import type { Runner, Shell } from "./shell.ts";

/** How many jobs that have ended `wait` can still ask about. */
const REMEMBERED_JOBS = 1024;
/** How long `&` waits to learn the pid of a host program. */
const LONGEST_START_MS = 300;

/** `statement &`. `whole` runs the statement in the foreground. */
export function compileBackground(statement: Statement, whole: Runner, nesting: number): Runner {
  const { first, rest } = statement;
  // A `!` in front of it is lost, as in bash.
  const isPlainPipeline = rest.length === 0 && !first.timed;
  const stagesIn = isPlainPipeline ? stagesOf(first.commands, nesting) : undefined;
  const startAll = (shell: Shell): Shell[] => {
    if (stagesIn) return startStages(shell, stagesIn(shell), false, startDetached).children;
    const child = shell.fork();
    void startDetached(child, whole);
    return [child];
  };
  const start: Runner = (shell) => {
    shell.state.line = first.line;
    const children = startAll(shell);
    addJob(shell, children, statement);
    const last = children.at(-1);
    const mayBeOnHost = shell.process.system.processes.host && last && mayBecomeProgram(last.finalCommand);
    shell.state.status = 0;
    return andThen(mayBeOnHost ? adoptHostPid(shell, last) : shell.process.tick(), () => 0);
  };
  return (shell) => andThen(announceStages(shell, stagesIn?.(shell) ?? []), () => start(shell));
}

/** `server`, or `(cd app && server)`: bash replaces such a subshell with its last program. */
function mayBecomeProgram(command: Command | undefined): boolean {
  if (command?.type !== "subshell") return command?.type === "simple";
  const pipelines = command.body.flatMap(({ first, rest }) => [first, ...rest.map(({ pipeline }) => pipeline)]);
  return pipelines.every(({ commands }) => commands.length === 1 && commands[0].type === "simple");
}

/** Where the host's processes are in reach, `$!` is the program's real pid, which `ps` and pid files need. */
async function adoptHostPid({ process }: Shell, child: Shell): Promise<void> {
  let timer: Timer | undefined;
  const started = new Promise<Process | undefined>((resolve) => {
    child.onFinalCommand = resolve;
    timer = setTimeout(() => resolve(undefined), LONGEST_START_MS);
    void andThen(child.process.exited, () => resolve(undefined));
  });
  const program = await process.wait(started).finally(() => clearTimeout(timer));
  if (!program?.hostStart) return;
  await process.wait(program.hostStart);
  process.system.processes.shownPid(child.process.pid, program);
}

/** As after a real fork, the parent goes on first. */
export function startLater(child: Shell, run: Runner): Maybe<number> {
  return runSubshell(child, () => child.process.wait(Promise.resolve(child.process.tick())).then(() => run(child)));
}

/** Without job control, a job does not read the shell's own input, and the keyboard's signals pass it by. */
function startDetached(child: Shell, run: Runner): Maybe<number> {
  const { process, state } = child;
  child.loopDepth = 0;
  if (!state.options.monitor) {
    if (process.fds.find(0) === child.originalStdin) process.fds.set(0, new NullDevice());
    process.setDisposition("INT", "ignore");
    process.setDisposition("QUIT", "ignore");
  }
  return startLater(child, run);
}

/** Without a statement, it is a job that `jobs` does not list. */
export function addJob({ state }: Shell, children: readonly Shell[], statement?: Statement): ShellJob {
  const processes = children.map((child) => child.process);
  const { pipefail } = state.options;
  const job: ShellJob = {
    number: statement ? (state.jobs.findLast(({ number }) => number > 0)?.number ?? 0) + 1 : 0,
    statement,
    pids: processes.map(({ pid }) => pid),
    processes,
    status: Promise.all(processes.map(reaped)).then((statuses) => {
      job.processes = [];
      job.signal = processes.map(fatalSignalOf).at(-1);
      job.status = pipelineStatus(statuses, pipefail);
      return job.status;
    }),
  };
  const forgotten = state.jobs.length >= REMEMBERED_JOBS && state.jobs.find(({ status }) => typeof status === "number");
  state.jobs = [...state.jobs.filter((other) => other !== forgotten), job];
  state.lastBackgroundPid = job.pids.at(-1);
  return job;
}

/** The exit status, once the host no longer lists the process either. */
function reaped({ exited, system, pid }: Process): Maybe<number> {
  if (!system.processes.host) return exited;
  return andThen(exited, (status) => andThen(system.processes.endProxy(pid), () => status));
}

export function compileCoproc(coproc: Coproc, nesting: number): Runner {
  const { name, body, line } = coproc;
  const run = compileCommand(body, nesting);
  const statement: Statement = { first: { commands: [coproc], negated: false, line }, rest: [], separator: "&" };
  return (shell) => {
    if (!isName(name)) return shell.fail(notIdentifier(name));
    const { process, state } = shell;
    const child = shell.fork();
    const [input, output] = [createPipe(), createPipe()];
    child.process.fds.set(0, input.reader);
    child.process.fds.set(1, output.writer);
    child.finalCommand = body;
    void startLater(child, run);
    const fds = [output.reader, input.writer].map((end, at) => {
      const fd = highFreeFd(process, at === 0 ? 63 : 60);
      process.fds.set(fd, end);
      return fd;
    });

    addJob(shell, [child], statement);
    state.variables.set(name, new IndexedArray(fds.map(String)));
    state.variables.set(`${name}_PID`, String(process.system.processes.shownPid(child.process.pid)));
    return 0;
  };
}

/** The shell's own descriptors count down from `highest`, out of the way of a script's. */
export function highFreeFd({ fds }: Process, highest: number): number {
  for (let fd = highest; fd > 10; fd--) if (!fds.find(fd)) return fd;
  return fds.lowestFree(highest);
}
