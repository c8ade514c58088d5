import { decode } from "../base/bytes.ts";
import { within } from "../base/timers.ts";
import type { Remembered } from "./calls/approval.ts";
import type { JobRecord } from "./calls/job.ts";
import { APPROVED } from "./calls/questions.ts";
import type { PathChange, Rollback } from "./checkpoints/checkpoints.ts";
import type { Approver } from "./options/options.ts";
import type { Session } from "./session.ts";
import { NOTHING_SEEN } from "./terminal/sight.ts";

const MOST_CHANGES_SHOWN = 200;

/**
 * What the console sees of a session and does to it. It is plain data and async calls, so it can cross threads. Secrets
 * are masked, and paths are relative to the workspace or to where a sandbox starts.
 */
export interface Monitor {
  readonly tags: readonly string[];
  /** Sessions with the same workspace share its checkpoints. */
  readonly workspace: string | undefined;
  readonly worktree: { readonly branch: string; readonly origin: string } | undefined;
  /** Before it answers, the listener is told of every run that has changed. */
  look(): Promise<SessionView>;
  /** What a run has written from `cursor` on, and the rows of its terminal. */
  output(run: number, cursor: number): Promise<{ output: string; cursor: number; rows: readonly string[] }>;
  /** Runs a script that the person typed. It settles once the script has ended or become a job. */
  run(script: string, approve: Approver): Promise<void>;
  stop(run: number): Promise<void>;
  /** Typing is the approval, and bans still hold. */
  type(run: number, keys: string): Promise<void>;
  /** The run will not be asked about again. */
  drop(run: number): Promise<void>;
  forgetAnswer(allows: string): Promise<void>;
  rollback(checkpoint: string): Promise<Rollback>;
  mask(text: string): Promise<string>;
}

export interface SessionView {
  readonly cwd: string;
  /** A sentence for each answer of "always". */
  readonly remembered: readonly string[];
}

export interface RunView {
  readonly id: number;
  readonly isTyped: boolean;
  /** Present once the run is in the background. */
  readonly jobId: string | undefined;
  readonly script: string;
  readonly description: string | undefined;
  readonly status: JobRecord["status"];
  readonly takesInput: boolean;
  /** By `clock`. Undefined while it waits for its turn or its approval. */
  readonly startedAt: number | undefined;
  readonly exitCode: number | undefined;
  readonly durationMs: number | undefined;
  /** Of the output that is kept. */
  readonly size: number;
  readonly checkpoint: string | undefined;
  /** The first of the files that it changed, and how many there are in all. */
  readonly changes: readonly PathChange[];
  readonly changeCount: number;
}

interface Run {
  readonly job: JobRecord;
  /** Differs whenever the listener has to be told again. */
  stage: string;
  isTyped: boolean;
}

/** Milliseconds that all threads agree on. */
export function clock(now = performance.now()): number {
  return performance.timeOrigin + now;
}

/** `listener` is told of each run as it begins and as it ends. */
export function openMonitor(session: Session, listener: (run: RunView) => unknown): Monitor {
  const { settings, workspace, secrets } = session.parts;
  const runs = new Map<number, Run>();
  let count = 0;
  const report = (id: number, run: Run): void => {
    const stage = [run.job.status, run.job.runningSince, run.isTyped, session.jobs.get(run.job.id)?.id].join();
    if (stage !== run.stage) listener(viewOf(session, id, run));
    run.stage = stage;
  };
  session.onRun = (job) => {
    const [id, run] = [++count, { job, stage: "", isTyped: false }];
    runs.set(id, run);
    report(id, run);
    void job.done.then(() => report(id, run));
  };
  return {
    tags: [workspace?.worktree ? "worktree" : settings.form, ...(settings.auto ? ["auto"] : [])],
    workspace: workspace?.path,
    worktree: workspace?.worktree && { branch: workspace.worktree.branch, origin: decode(workspace.origin) },
    async look() {
      for (const [id, run] of runs) report(id, run);
      const remembered = [...new Set(answersOf(session).map(({ allows }) => allows))];
      return { cwd: decode(secrets.mask(session.cwd)), remembered };
    },
    output: (id, cursor) => outputOf(runs.get(id)?.job, cursor),
    run: (script, approve) =>
      session.change(async () => {
        const call = session.begin(script, { approve });
        for (const run of runs.values()) run.isTyped ||= run.job === call.job;
        // One that takes long must not hold a shared shell against the agent.
        await within(settings.autoBackgroundSecs * 1000, call.job.done);
        call.moveToBackground();
      }),
    stop: async (id) => void runs.get(id)?.job.kill(),
    type: async (id, keys) => runs.get(id)?.job.input?.write(keys, { approve: APPROVED }),
    drop: async (id) => void runs.delete(id),
    async forgetAnswer(sentence) {
      for (const { allows, forget } of answersOf(session)) if (allows === sentence) forget();
    },
    async rollback(checkpoint) {
      const done = await session.change(() => session.history.rollback(checkpoint, {}));
      const shown = <T extends { path: string }>(item: T): T => ({ ...item, path: shorten(session, item.path) });
      const kept = done.kept.map((path) => shorten(session, path));
      return { ...done, kept, failures: done.failures.map(shown), conflicts: done.conflicts.map(shown) };
    },
    mask: async (text) => secrets.maskText(text),
  };
}

function viewOf(session: Session, id: number, { job, isTyped }: Run): RunView {
  const { secrets } = session.parts;
  const changes = job.result?.changes ?? [];
  return {
    id,
    isTyped,
    jobId: session.jobs.get(job.id)?.id,
    script: secrets.maskText(job.script),
    description: job.description && secrets.maskText(job.description),
    status: job.status,
    takesInput: job.input !== undefined,
    startedAt: job.runningSince && clock(job.runningSince),
    exitCode: job.result?.exitCode,
    durationMs: job.result?.durationMs,
    size: job.log.size,
    checkpoint: job.checkpoint,
    changes: changes.slice(0, MOST_CHANGES_SHOWN).map(({ path, change }) => ({ path: shorten(session, path), change })),
    changeCount: changes.length,
  };
}

/** A terminal's output is the text that has left its screen, and at the end the text that is still there. */
async function outputOf(job: JobRecord | undefined, from: number): ReturnType<Monitor["output"]> {
  const screen = job?.input?.screen;
  if (!job || !screen) {
    const { output = "", cursor = from } = job?.read(from) ?? {};
    return { output, cursor, rows: [] };
  }
  // A terminal draws a moment after its job writes.
  await screen.drawn();
  if (!job.result) return { ...screen.scrolledSince(from), rows: screen.picture() };
  const output = from < Infinity ? screen.since({ ...NOTHING_SEEN, scrolled: from }).text : "";
  return { output, cursor: Infinity, rows: [] };
}

/** The answers of "always": about commands, a job's input, and hosts. */
function answersOf(session: Session): Remembered[] {
  const { approvals, host, secrets } = session.parts;
  const hosts = host?.jail?.approvedHosts;
  return [
    ...(approvals?.remembered ?? []),
    ...session.jobs.list().flatMap(({ input, result }) => (!result && input?.remembered) || []),
    ...[...(hosts ?? [])].map((endpoint) => ({
      allows: `For the rest of this session, allows connections to ${secrets.maskText(endpoint)}.`,
      forget: () => void hosts?.delete(endpoint),
    })),
  ];
}

function shorten(session: Session, path: string): string {
  const { workspace, startDirectory, secrets } = session.parts;
  const prefix = `${decode(workspace?.path ?? startDirectory)}/`;
  return secrets.maskText(path.startsWith(prefix) ? path.slice(prefix.length) : path);
}
