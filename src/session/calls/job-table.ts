import type { JobRecord } from "./job.ts";

const ENDED_JOBS_KEPT = 100;
const ENDED_BYTES_KEPT = 32 * 1024 * 1024;

/** The runs that went to the background. Of those that have ended, the oldest are forgotten first. */
export class JobTable {
  readonly #jobs = new Map<string, JobRecord>();
  lastId = 0;

  nextId(): string {
    return String(++this.lastId);
  }

  add(job: JobRecord): void {
    this.#jobs.set(job.id, job);
    void job.done.then(() => this.#prune(job));
  }

  remove(id: string): void {
    this.#jobs.delete(id);
  }

  get(id: string): JobRecord | undefined {
    return this.#jobs.get(id);
  }

  list(): JobRecord[] {
    return [...this.#jobs.values()];
  }

  get running(): number {
    return this.list().filter((job) => !job.result).length;
  }

  #prune(justEnded: JobRecord): void {
    const others = this.list().filter((job) => job.result && job !== justEnded);
    let bytes = others.reduce((sum, job) => sum + job.log.size, justEnded.log.size);
    for (const [index, job] of others.entries()) {
      if (others.length - index < ENDED_JOBS_KEPT && bytes <= ENDED_BYTES_KEPT) return;
      this.#jobs.delete(job.id);
      bytes -= job.log.size;
    }
  }
}
