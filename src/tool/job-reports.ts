import { encode } from "../base/bytes.ts";
import type { JobRecord, Reading } from "../session/calls/job.ts";
import type { Session } from "../session/session.ts";
import { InputError } from "./tool.ts";

const LONGEST_TITLE = 80;

/** What the model has been told about the jobs, so that it hears everything, and only once. */
export class JobReports {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  find(id: string): JobRecord {
    const job = this.#session.jobs.get(id);
    if (!job) throw new InputError(`There is no job with the ID ${JSON.stringify(id)}.\n${this.listing()}`);
    return job;
  }

  readingOf(job: JobRecord): Reading {
    job.reading ??= { cursor: 0, watchFrom: 0, hidden: "", endKnown: false };
    return job.reading;
  }

  /** Telling the status of a job that has ended counts as its announcement. */
  status(job: JobRecord): string {
    const { result, halt } = job;
    if (!result) return `running for ${Math.round(job.elapsedMs / 1000)} s${job.isCopy ? ", in another process" : ""}`;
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
