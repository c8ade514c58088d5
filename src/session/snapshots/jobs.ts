import { type Bytes, encode } from "../../base/bytes.ts";
import { Part } from "../../fs/image/part.ts";
import { Halt, type HaltStatus } from "../../kernel/unwind.ts";
import { JobRecord, type Reading } from "../calls/job.ts";
import type { Piece } from "../output/output-block.ts";
import type { Session } from "../session.ts";

/** What is kept of a job: its record, and none of its processes. */
export interface SavedJob {
  readonly id: string;
  readonly script: string;
  readonly description?: string | undefined;
  readonly output: Part<readonly Piece[]>;
  /** How many bytes it has written. The offsets in `reading` count the same way. */
  readonly written: number;
  readonly reading?: Reading | undefined;
  /** By the wall clock. */
  readonly startedAt: number;
  /** In a durable session, the holder that ran it. */
  readonly owner?: string | undefined;
  readonly end?: Ending | undefined;
}

interface Ending {
  readonly exitCode: number;
  readonly cwd: Bytes;
  readonly durationMs: number;
  readonly halt?: { readonly status: HaltStatus; readonly reason: string } | undefined;
}

/** What a durable session knows of its jobs from one commit to the next. */
export interface JobImages {
  readonly owner: string;
  readonly known: WeakMap<JobRecord, SavedJob>;
  /** Whether a holder is still running its jobs. */
  isAlive(owner: string): boolean;
}

const NOT_KEPT = new Halt("interrupted", "not kept: it was still running when the session was saved");
const KILLED = new Halt("interrupted", "killed");
/** For the lines that say what was dropped, and why the job ended. */
const NOTICE_ROOM = 1024;

export function saveJobs({ jobs, parts: { secrets } }: Session, images?: JobImages): SavedJob[] {
  return jobs.list().map((job) => {
    const { id, log, result, halt, reading } = job;
    const known = images?.known.get(job);
    const isUnchanged = known?.written === log.end;
    const saved = {
      id,
      script: secrets.maskText(job.script),
      description: job.description && secrets.maskText(job.description),
      output: isUnchanged ? known.output : new Part(log.since(0).flatMap((block) => block.pieces())),
      written: log.end,
      reading: reading && { ...reading },
      startedAt: known?.startedAt ?? Math.round(Date.now() - job.elapsedMs),
      owner: job.isCopy ? known?.owner : images?.owner,
      end: result && {
        exitCode: result.exitCode,
        cwd: encode(result.cwd),
        durationMs: known?.end?.durationMs ?? result.durationMs,
        halt: halt && { status: halt.status, reason: secrets.maskText(halt.reason) },
      },
    };
    images?.known.set(job, saved);
    return saved;
  });
}

/** Lists the saved jobs in the session, or brings those that it lists up to date. */
export async function restoreJobs(session: Session, all: readonly SavedJob[], images?: JobImages): Promise<void> {
  const { jobs, cwd } = session;
  const ids = new Set(all.map(({ id }) => id));
  const wasStored = (job: JobRecord): boolean => job.isCopy || images?.known.get(job)?.output.address !== undefined;
  for (const job of jobs.list()) if (job.result && wasStored(job) && !ids.has(job.id)) jobs.remove(job.id);
  for (const saved of all) {
    const job = jobs.get(saved.id) ?? addCopy(session, saved);
    images?.known.set(job, saved);
    if (job.isCopy && !job.isClosed) {
      await catchUp(job, saved);
      if (saved.end) await conclude(job, saved.end);
      else if (saved.owner === undefined || !images?.isAlive(saved.owner)) await stop(job, NOT_KEPT, cwd);
    } else if (saved.end && !job.result) void job.kill();
    if (saved.reading) job.reading = { ...saved.reading };
  }
}

function addCopy(session: Session, { id, script, description, startedAt }: SavedJob): JobRecord {
  const capacity = session.parts.settings.limits.maxOutputSize + NOTICE_ROOM;
  // The job's owner stops it once it sees that it is stored as ended.
  const job = new JobRecord({ id, script, description }, capacity, () => void stop(job, KILLED, session.cwd));
  job.isCopy = true;
  job.runningSince = performance.now() - (Date.now() - startedAt);
  session.jobs.add(job);
  return job;
}

/** Appends what the job has written since, so that its offsets go on to count as the original's do. */
async function catchUp(job: JobRecord, { output, written }: SavedJob): Promise<void> {
  if (written <= job.log.end) return;
  const pieces = await output.load();
  const length = pieces.reduce((sum, { data }) => sum + data.length, 0);
  let skip = job.log.end === 0 ? 0 : length - (written - job.log.end);
  for (const { stream, data } of pieces) {
    if (skip < data.length) job.append(stream, data.slice(Math.max(0, skip)));
    skip -= data.length;
  }
  job.log.endAt(written);
}

async function conclude(job: JobRecord, { exitCode, halt, cwd, durationMs }: Ending): Promise<void> {
  await job.finish(exitCode, halt && new Halt(halt.status, halt.reason), cwd);
  if (job.result) job.result.durationMs = durationMs;
}

async function stop(job: JobRecord, halt: Halt, cwd: Bytes): Promise<void> {
  if (job.isClosed) return;
  job.append("stderr", job.notice(halt.reason));
  await job.finish(halt.exitCode, halt, cwd);
}
