import { type Bytes, encode } from "../../base/bytes.ts";
import type { Halt } from "../../kernel/unwind.ts";
import { type JobIdentity, JobRecord } from "../../session/calls/job.ts";
import type { Result } from "../../session/options/options.ts";
import type { JobInput } from "../../session/terminal/job-input.ts";
import type { JobNews, Perform } from "./protocol.ts";

/** The app's copies of a session's jobs, which `JobFeed` keeps up to date. */
export class JobCopies {
  readonly listed = new Map<string, JobRecord>();
  readonly running = new Set<JobRecord>();
  readonly #capacity: number;
  readonly #perform: Perform;
  readonly #onEnd: () => void;

  constructor(capacity: number, perform: Perform, onEnd: () => void) {
    this.#capacity = capacity;
    this.#perform = perform;
    this.#onEnd = onEnd;
  }

  add(identity: JobIdentity, takesInput: boolean): JobRecord {
    const { id } = identity;
    const job = new JobRecord(identity, this.#capacity, () => void this.#perform("killJob", id).catch(() => undefined));
    const input: Pick<JobInput, "write" | "end"> = {
      write: (data) => this.#perform("writeToJob", id, data),
      end: () => this.#perform("endJobInput", id),
    };
    if (takesInput) job.input = input as JobInput;
    job.runningSince = performance.now();
    this.listed.set(id, job);
    this.running.add(job);
    void job.done.then(() => {
      this.running.delete(job);
      this.#onEnd();
    });
    return job;
  }

  hear(...news: JobNews): void {
    const job = this.listed.get(news[1]);
    if (news[0] === "listed") void (job ?? this.add(news[2], news[3]));
    else if (news[0] === "forgotten") this.#forget(news[1]);
    else if (!job || job.isClosed) return;
    else if (news[0] === "missed") job.log.skip(news[2]);
    else if (news[0] === "cursor") job.log.endAt(news[2]);
    else if (news[0] === "ended") {
      const { stdout, stderr, output } = job.read();
      conclude(job, { stdout, stderr, output, ...news[2] });
    } else job.append(news[0], news[2]);
  }

  #forget(id: string): void {
    this.running.delete(this.listed.get(id) as JobRecord);
    this.listed.delete(id);
    this.#onEnd();
  }
}

export function conclude(job: JobRecord, result: Result): void {
  if (job.isClosed) return;
  // A job that was refused for `maxJobs` was never listed, so its notice was not sent.
  if (job.log.end === 0) job.append("stderr", encode(result.stderr));
  job.isClosed = true;
  job.settle(result);
}

/** Ends a copy without word from its worker. It keeps the output that has come. */
export function interrupt(job: JobRecord, halt: Halt, cwd: Bytes): Promise<Result> {
  if (!job.isClosed) {
    job.append("stderr", job.notice(halt.reason));
    void job.finish(halt.exitCode, halt, cwd);
  }
  return job.done;
}
