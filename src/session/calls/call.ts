import { type Bytes, decode, encode, encodeLossless } from "../../base/bytes.ts";
import { andThen, Condition, type Maybe } from "../../base/maybe.ts";
import { startTimer, within } from "../../base/timers.ts";
import { DescriptorTable } from "../../kernel/descriptors.ts";
import { describeThrown } from "../../kernel/errno.ts";
import { WORK_PER_CHECK } from "../../kernel/pacer.ts";
import { Process } from "../../kernel/process.ts";
import { Run } from "../../kernel/run.ts";
import { Halt, limitReached } from "../../kernel/unwind.ts";
import type { CallRecording } from "../checkpoints/history.ts";
import type { CallEvents } from "../events/call-events.ts";
import type { Approver, ExecOptions } from "../options/options.ts";
import { LACKS_CAPABILITY } from "../options/settings.ts";
import { Capture, type OutputListeners } from "../output/capture.ts";
import type { Session } from "../session.ts";
import { JobInput } from "../terminal/job-input.ts";
import type { JailedCall } from "./jailed-call.ts";
import { JobRecord } from "./job.ts";
import type { Interpreter, Turn } from "./shells.ts";
import { openStdin } from "./stdin.ts";
import { enterDirectory } from "./working-directory.ts";

/** How long output that is still on its way is waited for, once the script has ended. */
const DRAIN_MS = 250;
/** From TERM to KILL. */
const GRACE_MS = 2000;
/** How long stopped processes get to clear up, so that one which hangs cannot hold the caller. */
const CLEAR_UP_MS = 5000;

export interface CallOptions extends ExecOptions, Pick<OutputListeners, "onBytes"> {
  readonly background?: boolean;
  /** For a job: it gets a terminal, or a pipe as stdin that stays open. */
  readonly tty?: boolean | undefined;
  readonly openStdin?: boolean;
  readonly drainMs?: number;
  /** The file that the script was read from, for `$0` and BASH_SOURCE. */
  readonly file?: Bytes | undefined;
  /** Keeps the order of a host program's writes, as a terminal does, by taking its stderr for stdout. */
  readonly mergeStreams?: boolean;
  /** The job's id, if it has been given out already. */
  readonly jobId?: string;
  /** What a job of a durable session waits for before it takes its shell. */
  readonly ready?: Promise<void>;
}

/** The life of one script: its turn, its approval, its deadline, and what becomes of whatever it leaves running. */
export class Call {
  readonly job: JobRecord;
  /** The job that took over what the script left running. */
  adopted: JobRecord | undefined;
  /** Settles once no process of the call is left. */
  readonly finished: Promise<void>;
  readonly #session: Session;
  readonly #options: CallOptions;
  readonly #run: Run;
  readonly #capture: Capture;
  readonly #events: CallEvents | undefined;
  readonly #admitted = new Condition();
  #cwd: Bytes;
  #inBackground = false;
  #turn: Turn | undefined;
  #deadline: NodeJS.Timeout | undefined;
  #killed: Halt | undefined;
  #jailed: JailedCall | undefined;
  #recording: CallRecording | undefined;
  /** What the script had started with `&` and not waited for, when that became a job. */
  #orphans: Process[] = [];

  constructor(session: Session, script: string, options: CallOptions) {
    this.#session = session;
    this.#options = options;
    this.#cwd = session.cwd;
    const { system, settings } = session.parts;
    const backlog = (session.parts.reportCall || options.onOutput) && session.openBacklog?.();
    const events = session.parts.reportCall?.((reason) => this.halt(reason), backlog);
    this.#events = events;
    this.#run = new Run(
      events ? { ...system, network: system.network && events.network(system.network) } : system,
      settings.limits,
    );
    this.job = this.#newJob(script, options.description, options.jobId);
    this.#capture = new Capture(this.job, session.parts.secrets, options, (error) =>
      this.halt(new Halt("interrupted", `interrupted, because onOutput threw: ${describeThrown(error)}`)),
    );
    this.#capture.backlog = backlog;
    if (options.tty || options.openStdin) this.job.input = new JobInput(session, this.job, options);
    if (options.signal?.aborted) this.#abort();
    options.signal?.addEventListener("abort", this.#abort);
    if (options.background) this.#addToJobs(this.job);
    else if (session.parts.settings.shared) this.#turn = session.parts.shells.queue();
    events?.follow(this.job);
    this.finished = this.#live(encodeLossless(script));
  }

  /** Where the script runs, once that is settled. */
  get cwd(): string {
    return decode(this.#cwd);
  }

  /** Whether it has been stopped or has ended, so that its result is about to come. */
  get isEnding(): boolean {
    return this.job.isClosed || this.#run.halted !== undefined;
  }

  /** Settles when the script starts, past its turn and its approval, or when it is clear that it will not. */
  started(): Promise<unknown> {
    if (this.job.runningSince !== undefined) return Promise.resolve();
    return Promise.race([this.#admitted.next(), this.job.done]);
  }

  /** The caller stops waiting. The run is not disturbed, but leaves a shared shell as it found it. */
  moveToBackground(): void {
    if (this.#inBackground || this.isEnding) return;
    if (!this.#addToJobs(this.job)) return;
    this.#recording?.forget?.();
    this.#leaveTurn();
    this.#setDeadline(this.#options.timeoutMs);
  }

  /** The caller has gone: its signal and its listeners no longer apply. */
  detach(): void {
    this.#options.signal?.removeEventListener("abort", this.#abort);
    this.#capture.listeners = {};
  }

  halt(reason: Halt): void {
    this.#run.halt(reason);
  }

  readonly #abort = (): void => this.halt(new Halt("interrupted", "interrupted"));

  /** Sends TERM, so that servers and traps can clean up, and halts the run after `GRACE_MS`. */
  terminate(reason: string): void {
    if (this.#killed) return;
    const killed = new Halt("interrupted", reason);
    this.#killed = killed;
    this.#run.signalAll("TERM");
    void within(GRACE_MS, Promise.resolve(this.#run.finished())).then(() => this.halt(killed));
  }

  async #live(script: Bytes): Promise<void> {
    // Waits until the constructor has returned and, when many calls start at once, for a time slice.
    await this.#run.budget.tick(WORK_PER_CHECK);
    const exitCode = await this.#runScript(script);
    // A listener that throws must still be able to interrupt the call.
    if (this.#capture.backlog) await this.#capture.backlog.emptied();
    this.#leaveTurn();
    const leftovers = this.#run.finished();
    if (this.#jailed) await this.#jailed.afterScript(exitCode, leftovers !== undefined);
    if (leftovers) await this.#awaitLeftovers(leftovers, exitCode);
    if (this.job.input) await this.job.input.close();
    if (this.#jailed) await this.#jailed.end();
    await this.#report(this.adopted ? firstFailure(this.#orphans) : exitCode, this.#killed ?? this.#run.halted);
  }

  async #runScript(script: Bytes): Promise<number> {
    const { shells, environment } = this.#session.parts;
    let shell: Interpreter | undefined;
    let exitCode = 0;
    try {
      const stdout = this.#capture.open("stdout");
      this.#run.stderr = this.#capture.open("stderr");
      if (this.#options.background) this.#run.jobOutput = stdout;
      if (this.#options.mergeStreams) this.#run.mergedOutput = stdout;
      const fds = new DescriptorTable([openStdin(this.#options.stdin), stdout, this.#run.stderr]);
      const inheritance = { cwd: this.#cwd, umask: this.#session.parts.umask, env: environment, guard: undefined };
      const ready = this.#turn?.ready ?? this.#options.ready;
      exitCode = await new Process(this.#run, ["bash"], fds, inheritance).live((root) =>
        andThen(ready && root.wait(ready), () => {
          shell = shells.take();
          return this.#runIn(shell, root, script);
        }),
      );
    } catch (error) {
      if (!(error instanceof Halt)) throw error;
      this.halt(error);
    }
    // A shell that met a limit is discarded, since its variables may be what fills the memory.
    if (shell && this.#turn && this.#run.halted?.status !== "limit") shells.keep(shell);
    else shell?.dispose();
    return exitCode;
  }

  async #runIn(shell: Interpreter, root: Process, script: Bytes): Promise<number> {
    const { settings, approvals, host, outsideShells, useJail } = this.#session.parts;
    if (!settings.hasCapability) throw new Halt("denied", LACKS_CAPABILITY);
    if (script.length > settings.limits.maxScriptSize) root.budget.exceed("maxScriptSize");
    // The app may have changed its volumes since the last call. Their caches are dropped at once, so this is not
    // awaited.
    void root.system.syncMounts();
    const home = shell.cwd;
    this.#cwd = await enterDirectory(this.#session, shell, root, this.#options.cwd);
    try {
      const { description, env, outside = false } = this.#options;
      const events = this.#events;
      const approver = this.#options.approve ?? settings.options.approve;
      const approve = events ? events.approver(approver) : approver;
      if (outside) await root.wait(this.#admitOutside(root, script, approve));
      else if (approvals) root.guard = await root.wait(approvals.admit(root, { script, description, approve, events }));
      if (events) root.guard = events.guard(root.guard);
      const runner = outside && outsideShells ? (await outsideShells())() : shell;
      if (runner !== shell) runner.setCwd(this.#cwd);
      const { history } = this.#session;
      if (history.isRecording) this.#recording = await history.beforeCall(root, script);
      if (host?.jail) await host.jail.refresh();
      if (this.#inBackground) this.#recording?.forget?.();
      if (this.job.input) await this.job.input.open(root, this.#capture, this.cwd);
      // Calls that started together all reach this point in one turn of the event loop, so let it run.
      const turn = root.tick(WORK_PER_CHECK);
      if (turn) await turn;
      root.checkAlive();
      this.job.runningSince = performance.now();
      this.#admitted.notify();
      if (useJail) {
        const use = { run: this.#run, capture: this.#capture, script, description, cwd: this.#cwd, outside };
        this.#jailed = useJail({ ...use, approve: this.#options.approve, events });
      }
      const variables = env && new Map(Object.entries(env).map(([name, value]) => [name, encode(value)]));
      const status = runner.run(root, script, this.#options.file, variables);
      // A script that ended without pausing needs no deadline.
      if (!(status instanceof Promise) && root.run.processes.size === 1) return status;
      this.#setDeadline(this.#options.timeoutMs);
      return await status;
    } finally {
      const moved = shell.cwd !== this.#cwd;
      if (this.#turn) this.#cwd = shell.cwd;
      // The `cwd` option applies to this call only, unless the script itself changed directory.
      if (!moved && shell.cwd !== home) shell.setCwd(home);
    }
  }

  async #admitOutside(root: Process, script: Bytes, approve: Approver | undefined): Promise<void> {
    const { workspace, approvals, secrets } = this.#session.parts;
    if (!workspace) throw new Halt("denied", "denied: nothing can be run outside a sandbox.");
    const { askToLeave, LEAVES_JAIL } = await import("./questions.ts");
    const findings = (await approvals?.admitOutside(root, script, this.#events)) ?? {
      commands: [],
      reasons: [LEAVES_JAIL],
    };
    await askToLeave(
      root,
      { script, description: this.#options.description, cwd: this.#cwd },
      findings,
      approve,
      secrets,
    );
  }

  /** Waits for the processes that outlive the script. In a foreground call they become a new job. */
  async #awaitLeftovers(leftovers: Promise<void>, exitCode: number): Promise<void> {
    if (!this.#inBackground && !this.#killed && !this.#run.halted) {
      clearTimeout(this.#deadline);
      if (await within(this.#options.drainMs ?? DRAIN_MS, leftovers)) return;
      if (!this.#inBackground && !this.#killed && !this.#run.halted) this.#adopt(exitCode);
    }
    await Promise.race([leftovers, this.#run.whenHalted()]);
    await within(CLEAR_UP_MS, leftovers);
  }

  #adopt(exitCode: number): void {
    const job = this.#newJob(this.job.script, "left running by an earlier command");
    if (!this.#addToJobs(job)) return;
    job.runningSince = this.job.runningSince;
    this.adopted = job;
    this.#orphans = [...this.#run.processes].filter(({ parent }) => parent?.ended);
    void this.#report(exitCode, undefined);
    this.#capture.job = job;
    this.#events?.follow(job);
    this.#session.onRun?.(job);
    this.#setDeadline(undefined);
  }

  #report(exitCode: number, halt: Halt | undefined): Maybe<void> {
    clearTimeout(this.#deadline);
    this.#capture.flush();
    const reason = halt ?? this.#run.halted;
    if (reason) this.#capture.notice(reason.reason);
    this.detach();
    const { job } = this.#capture;
    job.checkpoint = this.#recording?.checkpoint;
    const goesOn = this.adopted !== undefined && job !== this.adopted;
    const changes = this.#recording?.end(goesOn, reason !== undefined, this.#options.signal);
    return job.finish(exitCode, reason, this.#session.parts.secrets.mask(this.#cwd), changes);
  }

  #addToJobs(job: JobRecord): boolean {
    const { jobs } = this.#session;
    const { maxJobs } = this.#run.budget.limits;
    if (jobs.running >= maxJobs) {
      this.halt(limitReached("maxJobs", maxJobs));
      return false;
    }
    this.#inBackground = true;
    jobs.add(job);
    return true;
  }

  #setDeadline(timeoutMs = Infinity): void {
    clearTimeout(this.#deadline);
    if (this.job.runningSince === undefined) return;
    const limit = this.#inBackground ? "maxJobTimeSecs" : "maxExecutionTimeSecs";
    const limitMs = this.#run.budget.limits[limit] * 1000;
    const ms = Math.min(timeoutMs, limitMs);
    this.#deadline = startTimer(this.job.runningSince + ms - performance.now(), () => {
      const advice = ms === limitMs ? ` (raise it with limits.${limit})` : "";
      this.halt(new Halt("timeout", `timed out after ${ms / 1000} s${advice}`));
    });
  }

  #leaveTurn(): void {
    this.#turn?.leave();
    this.#turn = undefined;
  }

  #newJob(script: string, description: string | undefined, id = this.#session.jobs.nextId()): JobRecord {
    const identity = { id, script, description };
    // The command line passes output on, and has no use for a copy.
    const capacity = this.#options.onBytes ? 0 : this.#run.budget.limits.maxOutputSize;
    return new JobRecord(identity, capacity, () => this.terminate("killed"));
  }
}

function firstFailure(processes: readonly Process[]): number {
  const statuses = processes.filter(({ ended }) => ended).map(({ exited }) => exited);
  return statuses.find((status): status is number => typeof status === "number" && status !== 0) ?? 0;
}
