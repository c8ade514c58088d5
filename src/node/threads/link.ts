import type { Bytes } from "../../base/bytes.ts";
import { Condition } from "../../base/maybe.ts";
import type { Limits } from "../../kernel/limits.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { CallOptions } from "../../session/calls/call.ts";
import { type Job, JobRecord } from "../../session/calls/job.ts";
import { JobTable } from "../../session/calls/job-table.ts";
import type { ExecOptions, Result } from "../../session/options/options.ts";
import { sendableListener } from "./callbacks.ts";
import { conclude, interrupt, JobCopies } from "./job-copies.ts";
import { type PoolWorker, type Tenant, unlessLost, WorkerError } from "./pool-worker.ts";
import type { JobListener, Opened, Perform } from "./protocol.ts";

const CLOSED = "this shell has been closed";

/** A call that runs a script, and how to stop waiting for it. */
interface Running {
  readonly signal: AbortSignal | undefined;
  readonly limitMs: number;
  readonly startedAt: number;
  giveUp(halt: Halt): void;
}

type Listening = Pick<ExecOptions, "signal" | "onOutput">;

/** The app's end of one session. It sees to it that every call ends, whatever becomes of the worker. */
export class Link implements Tenant {
  readonly worker: PoolWorker;
  readonly limits: Limits;
  readonly jobs: JobCopies;
  lost: WorkerError | undefined;
  readonly #running = new Set<Running>();
  /** For each job from `start`, settles once its copy has its result. */
  readonly #started = new Set<Promise<void>>();
  readonly #ids = new JobTable();
  readonly #answered = new Condition();
  #isDurable = false;
  #asking = 0;
  #perform: Perform | undefined;
  #cwd: Bytes = "";
  #closing: Promise<void> | undefined;

  constructor(worker: PoolWorker, limits: Limits) {
    this.worker = worker;
    this.limits = limits;
    this.jobs = new JobCopies(limits.maxOutputSize, this.perform, () => worker.refresh());
  }

  async open(open: (jobs: JobListener) => Promise<Opened>): Promise<Omit<Opened, "perform">> {
    this.worker.add(this);
    try {
      const { perform, ...opened } = await open((...news) => this.jobs.hear(...news));
      this.#perform = perform;
      this.#cwd = opened.cwd;
      this.#isDurable = opened.internals.storedAs !== undefined;
      this.#ids.counter = new Int32Array(opened.jobCounter);
      return opened;
    } catch (error) {
      this.worker.remove(this);
      throw error;
    }
  }

  get closed(): boolean {
    return this.#closing !== undefined;
  }

  get hasRunningJobs(): boolean {
    return this.jobs.running.size > 0;
  }

  readonly perform = (async (name, ...args) => {
    if (!this.#perform) throw new Error(CLOSED);
    this.#asking++;
    try {
      return await this.#perform(name, ...args);
    } finally {
      if (--this.#asking === 0) this.#answered.notify();
    }
  }) as Perform;

  requireOpen(): void {
    if (this.closed) throw new Error(CLOSED);
    if (this.lost) throw this.lost;
  }

  /**
   * Gives a `Halt` in place of the answer if the worker is lost, or is held past `limitMs` or an abort. In a durable
   * session a loss rejects instead: the call may or may not have been stored, and its caller must send it again.
   */
  run<Options extends Listening, T>(
    options: Options,
    limitMs: number,
    send: (options: Options) => Promise<T>,
  ): Promise<T | Halt> {
    const { signal, onOutput } = options;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    return new Promise((resolve, reject) => {
      const finish = (): void => {
        this.#running.delete(running);
        signal?.removeEventListener("abort", abort);
      };
      const giveUp = (halt: Halt): void => {
        finish();
        abort();
        resolve(halt);
      };
      const running = { signal, limitMs, startedAt: performance.now(), giveUp };
      this.#running.add(running);
      const listener: typeof onOutput =
        onOutput && ((chunk) => (this.#running.has(running) ? onOutput(chunk) : undefined));
      send({ ...options, signal: stop.signal, onOutput: listener && sendableListener(listener) })
        .then(resolve, (error) =>
          error instanceof WorkerError && !this.#isDurable ? resolve(error.halt) : reject(error),
        )
        .then(finish);
    });
  }

  async exec(script: string, options: ExecOptions): Promise<Result> {
    this.requireOpen();
    const startedAt = performance.now();
    const limitMs = Math.min(options.timeoutMs ?? Infinity, this.limits.maxExecutionTimeSecs * 1000);
    const outcome = await this.run(options, limitMs, (sent) => this.perform("exec", script, sent));
    return outcome instanceof Halt ? this.resultOf(outcome, startedAt) : outcome;
  }

  start(script: string, options: CallOptions): Job {
    this.requireOpen();
    const jobId = this.#isDurable ? this.#ids.nextDurableId() : this.#ids.nextId();
    const { description, tty, openStdin, timeoutMs = Infinity } = options;
    const job = this.jobs.add({ id: jobId, script, description }, Boolean(tty || openStdin));
    const limitMs = Math.min(timeoutMs, this.limits.maxJobTimeSecs * 1000);
    const ended = this.run({ ...options, jobId }, limitMs, (sent) => this.perform("start", script, sent))
      .catch((error: Error) => new Halt("interrupted", error.message))
      .then((outcome) => {
        this.#started.delete(ended);
        if (outcome instanceof Halt) void interrupt(job, outcome, this.#cwd);
        else if (outcome) conclude(job, outcome);
      });
    this.#started.add(ended);
    return job;
  }

  /** The result of a call that its worker did not answer. */
  resultOf(halt: Halt, startedAt: number): Promise<Result> {
    const record = new JobRecord({ id: "", script: "", description: undefined }, Infinity, () => undefined);
    record.runningSince = startedAt;
    return interrupt(record, halt, this.#cwd);
  }

  /** With `keepsWorker`, the closed session stays on its worker until `drop`, for its worktree or the console. */
  close(keepsWorker: boolean): Promise<void> {
    this.#closing ??= this.perform("close")
      .catch(unlessLost(undefined))
      .finally(() => Promise.all(this.#started))
      .finally(() => keepsWorker || this.#leave());
    return this.#closing;
  }

  /** Closes a session that the app has let go of, once its calls and jobs have ended. */
  async drop(): Promise<void> {
    if (this.#asking > 0) await this.#answered.next();
    await Promise.all([...this.jobs.running].map(({ done }) => done));
    await this.close(false).catch(() => undefined);
    this.#leave();
  }

  #leave(): void {
    this.#interruptJobs(new Halt("interrupted", "interrupted, because the shell was closed"));
    this.worker.remove(this, this.#perform);
    this.#perform = undefined;
  }

  onHeld(): void {
    for (const { signal, limitMs, startedAt, giveUp } of this.#running) {
      if (signal?.aborted) giveUp(new Halt("interrupted", "interrupted"));
      else if (performance.now() - startedAt > limitMs)
        giveUp(new Halt("timeout", `timed out after ${limitMs / 1000} s, while its worker was held by a long step`));
    }
  }

  onLost(error: WorkerError): void {
    this.lost = error;
    this.#interruptJobs(error.halt);
  }

  #interruptJobs(halt: Halt): void {
    for (const job of this.jobs.running) void interrupt(job, halt, this.#cwd);
  }
}
