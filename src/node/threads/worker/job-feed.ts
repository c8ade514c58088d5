import { setTimeout as delay } from "node:timers/promises";
import { incompleteTail } from "../../../base/bytes.ts";
import type { JobRecord } from "../../../session/calls/job.ts";
import type { JobTable } from "../../../session/calls/job-table.ts";
import type { Backlog } from "../../../session/output/capture.ts";
import type { OutputBlock } from "../../../session/output/output-block.ts";
import type { JobListener } from "../protocol.ts";

const LONGEST_PIECE = 64 * 1024;
/** The most that a flood sends to the app's thread. The job is not slowed: what its log drops meanwhile is never sent. */
const BYTES_PER_MS = 64 * 1024;

interface Sent {
  cursor: number;
  hasEnded: boolean;
}

/** Keeps the app's copies of a session's jobs up to date, since `jobs.list`, `status` and `read` answer at once. */
export class JobFeed {
  /** The jobs whose results go back as the answer to `start`. */
  readonly answeredElsewhere = new Set<string>();
  readonly #jobs: JobTable;
  readonly #tell: JobListener;
  readonly #backlog: Backlog;
  readonly #sent = new Map<JobRecord, Sent>();

  constructor(jobs: JobTable, tell: JobListener, backlog: Backlog) {
    this.#jobs = jobs;
    this.#tell = tell;
    this.#backlog = backlog;
  }

  /** Sends all that has changed. Called before each answer, so that the copies are never older than that. */
  update(): void {
    for (const [job, sent] of this.#sent) {
      this.#send(job, sent);
      if (this.#jobs.get(job.id) === job) continue;
      this.#sent.delete(job);
      this.#tell("forgotten", job.id);
    }
    for (const job of this.#jobs.list()) if (!this.#sent.has(job)) void this.#follow(job);
  }

  async #follow(job: JobRecord): Promise<void> {
    const { id, script, description } = job;
    const sent = { cursor: 0, hasEnded: this.answeredElsewhere.delete(id) };
    this.#sent.set(job, sent);
    this.#tell("listed", id, { id, script, description }, job.input !== undefined);
    while (!job.result) {
      const size = Math.min(job.log.end - sent.cursor, job.log.size);
      this.#send(job, sent);
      await Promise.all([this.#backlog.emptied(), delay(size / BYTES_PER_MS)]);
      if (sent.cursor === job.log.end && !job.result) await job.changed.next();
    }
    this.#send(job, sent);
  }

  #send({ id, log, result }: JobRecord, sent: Sent): void {
    if (sent.cursor < log.end) {
      const { head, missed, tail } = log.around(sent.cursor);
      this.#sendOutput(id, head);
      if (missed > 0) this.#tell("missed", id, missed);
      this.#sendOutput(id, tail);
      sent.cursor = log.end;
      this.#tell("cursor", id, sent.cursor);
    }
    if (!result || sent.hasEnded) return;
    sent.hasEnded = true;
    const { stdout, stderr, output, ...ending } = result;
    this.#tell("ended", id, ending);
  }

  #sendOutput(id: string, blocks: readonly OutputBlock[]): void {
    for (const { stream, data } of blocks.flatMap((block) => block.pieces())) {
      for (let start = 0, end = 0; start < data.length; start = end) {
        end = start + LONGEST_PIECE;
        if (end < data.length) end -= incompleteTail(data.slice(start, end));
        this.#tell(stream, id, data.slice(start, end));
      }
    }
  }
}
