import type { JobRecord } from "./job.ts";

const ENDED_JOBS_KEPT = 100;
const ENDED_BYTES_KEPT = 32 * 1024 * 1024;

/** The runs that went to the background. Of those that have ended, the oldest are forgotten first. */
export class JobTable {
  readonly #jobs = new Map<string, JobRecord>();
  /** Holds the last id. A session on a worker shares it with the app's thread, where `start` must give an id at once. */
  counter: Int32Array = new Int32Array(1);

  get lastId(): number {
    return this.counter[0];
  }

  set lastId(id: number) {
    if (id > this.counter[0]) this.counter[0] = id;
  }

  nextId(): string {
    return String(Atomics.add(this.counter, 0, 1) + 1);
  }

  /** Another process may be giving out the next number at this moment. */
  nextDurableId(): string {
    return `${this.nextId()}-${crypto.randomUUID().slice(0, 6)}`;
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
