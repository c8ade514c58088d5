import { Condition } from "../../base/maybe.ts";
import type { Timer } from "../../base/timers.ts";
import { Queue } from "../../fs/queue.ts";
import { describeThrown } from "../../kernel/errno.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { CallOptions } from "../calls/call.ts";
import type { Job, JobRecord } from "../calls/job.ts";
import { SandboxHistory } from "../checkpoints/sandbox-history.ts";
import type { Result } from "../options/options.ts";
import type { Session } from "../session.ts";
import { restoreSnapshot } from "../snapshots/index.ts";
import { findAnswer, withAnswer } from "./answers.ts";
import { Connection } from "./connection.ts";
import { Replica } from "./replica.ts";
import type { Lease, SessionStore } from "./store.ts";

/** How often the store is brought up to date while jobs run. */
const JOB_SYNC_MS = 2000;
/** How long a call waits for the session, beyond the time that one other call may take. */
const PATIENCE_MS = 60_000;

export interface TurnOptions {
  readonly callId?: string | undefined;
  /** While the turn has not begun, an abort has `work` run at once. It must then do nothing but report that. */
  readonly signal?: AbortSignal | undefined;
}

/** Runs a durable session's calls, one at a time among all processes. Each ends only once its effects are stored. */
export class Durable {
  readonly #session: Session;
  readonly #connection: Connection;
  readonly #replica: Replica;
  readonly #queue = new Queue();
  /** Whether a turn is at its work, so that the session is known to be up to date. */
  #isWorking = false;
  #timer: Timer | undefined;
  readonly #watched = new WeakSet<JobRecord>();

  static async open(session: Session, store: SessionStore, name: string): Promise<void> {
    const { history } = session;
    if (!(history instanceof SandboxHistory)) throw new Error("only a sandbox can be stored");
    const connection = new Connection(store, name);
    const durable = new Durable(session, connection, new Replica(session, connection, await history.checkpoints()));
    await durable.#load(session.parts.settings.options.restore);
    session.durable = durable;
  }

  private constructor(session: Session, connection: Connection, replica: Replica) {
    this.#session = session;
    this.#connection = connection;
    this.#replica = replica;
  }

  run<T>(work: () => Promise<T>, { callId, signal }: TurnOptions = {}): Promise<T> {
    if (signal?.aborted) return work();
    return new Promise((resolve, reject) => {
      const abort = (): void => resolve(work());
      signal?.addEventListener("abort", abort);
      const requireWanted = (): void => {
        signal?.throwIfAborted();
        this.#session.requireOpen();
      };
      const begin = (lease: Lease): Promise<T> => {
        requireWanted();
        signal?.removeEventListener("abort", abort);
        return this.#answer(lease, work, callId);
      };
      this.#turn(begin, requireWanted)
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }

  /** For work that changes nothing. It may come from within a call, as from `approve`, and so must not wait for it. */
  read<T>(work: () => Promise<T>): Promise<T> {
    return this.#isWorking ? work().catch((error: unknown) => this.#explain(error)) : this.run(work);
  }

  /** The job is listed at once, runs once the session is up to date, and is done once its effects are stored. */
  start(script: string, options: CallOptions): Job {
    const ready = new Condition();
    const { jobId = this.#session.jobs.nextDurableId() } = options;
    const call = this.#session.begin(script, { ...options, background: true, jobId, ready: ready.next() });
    const { job } = call;
    this.#replica.unstarted.add(job);
    void this.run(async () => ready.notify())
      .catch((error: unknown) => call.halt(new Halt("interrupted", describeThrown(error))))
      .finally(() => this.#replica.unstarted.delete(job));
    return storedJob(
      job,
      job.done.then((result) => this.#store(job, result)),
    );
  }

  /** Comes after the session's own jobs have been stopped, and stores how they ended. */
  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#queue.run(async () => undefined);
    if (this.#replica.isPinned) await this.#sync().catch(() => undefined);
  }

  /** An existing session is read without a lease, so that opening never waits for a call. */
  async #load(snapshot: Uint8Array | undefined): Promise<void> {
    const head = await this.#connection.head();
    // Another process may have collected what that head leads to.
    const [pulled] = head === undefined ? [] : await Promise.allSettled([this.#replica.pull(head)]);
    if (pulled?.status === "fulfilled") return this.#follow();
    await this.#turn(async (lease) => {
      if (lease.head === undefined && snapshot) await restoreSnapshot(this.#session, snapshot);
      await this.#replica.push(lease);
    });
  }

  #turn<T>(use: (lease: Lease) => Promise<T>, requireWanted = (): void => {}): Promise<T> {
    const patienceMs = this.#session.parts.settings.limits.maxExecutionTimeSecs * 1000 + PATIENCE_MS;
    const hold = (): Promise<T> =>
      this.#connection.hold(patienceMs, requireWanted, async (lease) => {
        await this.#replica.pull(lease.head);
        const value = await use(lease);
        // What is left over is collected after a later call.
        await this.#replica.collect(lease).catch(() => undefined);
        return value;
      });
    return this.#queue
      .run(hold)
      .catch((error: unknown) => this.#explain(error))
      .finally(() => this.#follow());
  }

  async #answer<T>(lease: Lease, work: () => Promise<T>, callId: string | undefined): Promise<T> {
    const replica = this.#replica;
    const known = callId === undefined ? undefined : await findAnswer<T>(replica.answers, callId);
    if (known !== undefined) return known;
    this.#isWorking = true;
    // Work that throws, as `bash.fs` does, may have had effects first.
    const [outcome] = await Promise.allSettled([(async () => work())()]);
    this.#isWorking = false;
    try {
      if (replica.loadFailure) throw replica.loadFailure;
      const remembers = callId !== undefined && outcome.status === "fulfilled";
      await replica.push(lease, remembers ? await withAnswer(replica.answers, callId, outcome.value) : undefined);
    } catch (error) {
      replica.spoil();
      throw error;
    }
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  #sync(): Promise<void> {
    return this.#turn((lease) => this.#replica.push(lease));
  }

  async #store(job: JobRecord, result: Result): Promise<Result> {
    try {
      await this.#sync();
      if (this.#session.jobs.get(job.id) !== job) throw new Error("the session went on without it");
      return result;
    } catch (error) {
      const halt = new Halt("interrupted", `the job's effects were not stored: ${describeThrown(error)}`);
      const notice = `nacre: ${halt.reason}\n`;
      const { status, exitCode } = halt;
      return { ...result, stderr: result.stderr + notice, output: result.output + notice, status, exitCode };
    }
  }

  /** While jobs run, here or elsewhere, the store and this process keep hearing of each other. */
  #follow(): void {
    clearTimeout(this.#timer);
    if (this.#session.closed) return;
    const running = this.#session.jobs.list().filter((job) => !job.result);
    const sync = (): void => void (this.#session.closed || this.#sync().catch(() => undefined));
    if (running.length > 0 || this.#replica.isPinned) this.#timer = setTimeout(sync, JOB_SYNC_MS);
    for (const job of running.filter((job) => !this.#watched.has(job))) {
      this.#watched.add(job);
      void job.done.then(sync);
    }
  }

  #explain(error: unknown): never {
    throw error instanceof Halt ? (this.#replica.loadFailure ?? new Error(error.reason)) : error;
  }
}

function storedJob(job: JobRecord, stored: Promise<Result>): Job {
  let result: Result | undefined;
  const done = stored.then((value) => {
    result = value;
    return value;
  });
  const { id, script, description } = job;
  return {
    id,
    script,
    description,
    done,
    get status() {
      return result?.status ?? "running";
    },
    read: (cursor) => job.read(cursor),
    write: (data) => job.write(data),
    endInput: () => job.endInput(),
    kill: () => job.kill().then(() => done),
    async *[Symbol.asyncIterator]() {
      yield* job;
      await done;
    },
  };
}
