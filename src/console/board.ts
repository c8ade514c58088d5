import { decode } from "../base/bytes.ts";
import { Condition } from "../base/maybe.ts";
import type { JobRecord } from "../session/calls/job.ts";
import type { Approval, Approver } from "../session/options/options.ts";
import type { Session } from "../session/session.ts";
import type { Overview, Question, RunSummary } from "./protocol.ts";

const ENDED_RUNS_KEPT = 200;
const ENDED_BYTES_KEPT = 32 * 1024 * 1024;

export interface Entry {
  readonly job: JobRecord;
  readonly session: Session;
}

/** What the console shows. It lives in the server, so a page that reloads picks up where it was. */
export class Board {
  readonly runs = new Map<string, Entry>();
  readonly changed = new Condition();
  readonly #questions = new Map<number, { question: Question; answer: (answer: Approval) => void }>();
  #sessions: Session[] = [];
  #count = 0;

  get session(): Session | undefined {
    return this.#sessions.findLast((session) => !session.closed);
  }

  watch(session: Session): void {
    this.#sessions = [...this.#sessions.filter((other) => !other.closed), session];
    session.onRun = (job) => {
      this.runs.set(String(++this.#count), { job, session });
      this.#prune();
      this.changed.notify();
    };
    this.changed.notify();
  }

  readonly approve: Approver = ({ script, description, cwd, reasons, remembers }, { signal }) =>
    new Promise((resolve) => {
      const id = ++this.#count;
      const answer = (approval: Approval): void => {
        this.#questions.delete(id);
        this.changed.notify();
        resolve(approval);
      };
      this.#questions.set(id, { question: { id, script, description, cwd, reasons, remembers }, answer });
      signal.addEventListener("abort", () => answer("deny"), { once: true });
      this.changed.notify();
    });

  /** Says whether the question was still open. */
  answer(id: number, approval: Approval): boolean {
    const open = this.#questions.get(id);
    open?.answer(approval);
    return open !== undefined;
  }

  overview(): Overview {
    const { session } = this;
    return {
      session: session && {
        form: session.parts.settings.form,
        cwd: decode(session.cwd),
        branch: session.parts.workspace?.worktree?.branch,
      },
      questions: [...this.#questions.values()].map(({ question }) => question),
    };
  }

  #prune(): void {
    const ended = [...this.runs].filter(([, { job }]) => job.result);
    let bytes = ended.reduce((sum, [, { job }]) => sum + job.log.size, 0);
    for (const [index, [key, { job }]] of ended.entries()) {
      if (ended.length - index <= ENDED_RUNS_KEPT && bytes <= ENDED_BYTES_KEPT) return;
      this.runs.delete(key);
      bytes -= job.log.size;
    }
  }
}

export function summaryOf(key: string, { job, session }: Entry): RunSummary {
  const { secrets } = session.parts;
  return {
    key,
    jobId: session.jobs.get(job.id)?.id,
    script: secrets.maskText(job.script),
    description: job.description && secrets.maskText(job.description),
    status: job.status,
    exitCode: job.result?.exitCode,
    durationMs: job.elapsedMs,
  };
}
