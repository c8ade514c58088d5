import { encode } from "../base/bytes.ts";
import type { JobRecord } from "../session/calls/job.ts";
import type { Session } from "../session/session.ts";
import { InputError } from "./tool.ts";

const LONGEST_TITLE = 80;

/** How far the model has got with one job. */
export interface Reading {
  /** The output before this has been shown, or is in `hidden`. */
  cursor: number;
  /** Where `wait_for` starts to look. It lags behind `cursor` for what came with the job's id. */
  watchFrom: number;
  /** The lines that a filter kept back. The next read offers them again. */
  hidden: string;
  endKnown: boolean;
}

/** What the model has been told about the jobs, so that it hears everything, and only once. */
export class JobReports {
  readonly #session: Session;
  readonly #readings = new WeakMap<JobRecord, Reading>();

  constructor(session: Session) {
    this.#session = session;
  }

  find(id: string): JobRecord {
    const job = this.#session.jobs.get(id);
    if (!job) throw new InputError(`There is no job with the ID ${JSON.stringify(id)}.\n${this.listing()}`);
    return job;
  }

  readingOf(job: JobRecord): Reading {
    const reading = this.#readings.get(job) ?? { cursor: 0, watchFrom: 0, hidden: "", endKnown: false };
    this.#readings.set(job, reading);
    return reading;
  }

  /** Telling the status of a job that has ended counts as its announcement. */
  status(job: JobRecord): string {
    const { result, halt } = job;
    if (!result) return `running for ${Math.round(job.elapsedMs / 1000)} s`;
    this.readingOf(job).endKnown = true;
    return halt ? `stopped with exit code ${result.exitCode}: ${halt.reason}` : `exited with code ${result.exitCode}`;
  }

  listing(): string {
    const rows = this.#session.jobs.list().map((job) => `ID ${job.id} (${titleOf(job)}): ${this.status(job)}`);
    return rows.length > 0 ? `Jobs:\n${rows.join("\n")}` : "There are no jobs.";
  }

  /** A line for each job whose end the model has not heard of. */
  announcements(): string[] {
    return this.#session.jobs
      .list()
      .filter((job) => job.result && !this.readingOf(job).endKnown)
      .map((job) => {
        // The log of a job that was stopped ends with the reason, which the status gives too.
        const end = job.log.end - (job.halt ? encode(`\nnacre: ${job.halt.reason}\n`).length : 0);
        const { cursor, hidden } = this.readingOf(job);
        const unread = cursor < end || hidden !== "" ? " It has unread output." : "";
        return `Background job ${job.id} (${titleOf(job)}) has ended: ${this.status(job)}.${unread}`;
      });
  }
}

function titleOf({ script }: JobRecord): string {
  const line = script.trim().split("\n", 1)[0];
  return line.length > LONGEST_TITLE ? `${line.slice(0, LONGEST_TITLE)}...` : line;
}
