import { decode } from "../base/bytes.ts";
import { HttpError } from "../node/http/guarded-server.ts";
import type { JobRecord } from "../session/calls/job.ts";
import type { Rollback } from "../session/checkpoints/checkpoints.ts";
import type { Client } from "./client.ts";
import type { RunSummary, UndoState } from "./protocol.ts";

const MOST_CHANGES_SHOWN = 200;
const MOST_NOTES = 20;

/** A run on the board. */
export interface Entry {
  readonly job: JobRecord;
  readonly client: Client;
  isTyped: boolean;
  /** Present while it is undone. */
  undoing: Undoing | undefined;
}

/** One press of Undo, which all the runs that it undid share. */
interface Undoing {
  readonly target: Entry;
  readonly rollback: Rollback;
  readonly at: number;
}

export function summaryOf(key: string, entry: Entry, undo: UndoState): RunSummary {
  const { job, client, isTyped } = entry;
  const { secrets } = client.session.parts;
  const changes = job.result?.changes ?? [];
  return {
    key,
    client: client.id,
    isTyped,
    jobId: client.session.jobs.get(job.id)?.id,
    script: secrets.maskText(job.script),
    description: job.description && secrets.maskText(job.description),
    status: job.status,
    exitCode: job.result?.exitCode,
    durationMs: job.elapsedMs,
    changes: changes.slice(0, MOST_CHANGES_SHOWN).map(({ path, change }) => ({ path: shorten(entry, path), change })),
    changeCount: changes.length,
    undo,
  };
}

export function undoStateOf(entry: Entry, all: readonly Entry[]): UndoState {
  const { job, client, undoing } = entry;
  if (undoing) {
    const isTarget = undoing.target === entry;
    // Taking an undo back is a rollback too, which would lose whatever has been done or undone since.
    const isOvertaken = (other: Entry): boolean =>
      other.undoing
        ? other.undoing.at > undoing.at
        : (other.job.runningSince ?? 0) > undoing.at && (!other.job.result || changedFiles(other));
    const canRedo = isTarget && !client.session.closed && !neighbours(entry, all).some(isOvertaken);
    return { state: "undone", canRedo, notes: isTarget ? notesOn(entry, undoing.rollback) : [] };
  }
  if (job.checkpoint === undefined || !changedFiles(entry) || client.session.closed) return { state: "unavailable" };
  return { state: "available", later: undoneWith(entry, all).filter((other) => other !== entry).length };
}

/** Goes back to the checkpoint from before a run. */
export async function undo(entry: Entry, all: readonly Entry[]): Promise<void> {
  const { checkpoint } = entry.job;
  if (checkpoint === undefined || undoStateOf(entry, all).state !== "available")
    throw new HttpError(409, "that call can no longer be undone");
  const undoing = { target: entry, rollback: await rollBack(entry, checkpoint), at: performance.now() };
  for (const other of undoneWith(entry, all)) other.undoing = undoing;
}

export async function redo(entry: Entry, all: readonly Entry[]): Promise<void> {
  const { undoing } = entry;
  const state = undoStateOf(entry, all);
  if (!undoing || state.state !== "undone" || !state.canRedo)
    throw new HttpError(409, "that undo can no longer be taken back");
  const rollback = await rollBack(entry, undoing.rollback.checkpoint.id);
  for (const other of all) if (other.undoing === undoing) other.undoing = undefined;
  const problems = problemsOf(entry, rollback);
  if (problems.length > 0) throw new HttpError(409, `it was redone only in part. ${problems.join(". ")}`);
}

function rollBack({ client: { session } }: Entry, checkpoint: string): Promise<Rollback> {
  return session.change(() => session.history.rollback(checkpoint, {}));
}

function undoneWith(entry: Entry, all: readonly Entry[]): Entry[] {
  const since = entry.job.runningSince ?? 0;
  return neighbours(entry, all).filter(
    (other) => !other.undoing && changedFiles(other) && (other.job.runningSince ?? 0) >= since,
  );
}

/** The runs that work on the same files. Clients without worktrees share a workspace, and its checkpoints. */
function neighbours(entry: Entry, all: readonly Entry[]): Entry[] {
  const placeOf = ({ client }: Entry): unknown => client.session.parts.workspace?.path ?? client;
  return all.filter((other) => placeOf(other) === placeOf(entry));
}

function changedFiles({ job }: Entry): boolean {
  return Boolean(job.result?.changes?.length);
}

function notesOn(entry: Entry, rollback: Rollback): string[] {
  const kept = rollback.kept.map((path) => `A change to ${shorten(entry, path)} from outside these calls stays`);
  const notes = [...problemsOf(entry, rollback), ...kept];
  return notes.length > MOST_NOTES ? [...notes.slice(0, MOST_NOTES), `And ${notes.length - MOST_NOTES} more`] : notes;
}

function problemsOf(entry: Entry, { failures, conflicts }: Rollback): string[] {
  return [
    ...failures.map(({ path, reason }) => `${shorten(entry, path)} could not be put back: ${reason}`),
    ...conflicts.map(({ path, copy }) => `Your edit of ${shorten(entry, path)} did not merge. It is in ${copy}`),
  ];
}

/** Relative to the workspace, or to where a sandbox starts. */
function shorten({ client }: Entry, path: string): string {
  const { workspace, startDirectory, secrets } = client.session.parts;
  const prefix = `${decode(workspace?.path ?? startDirectory)}/`;
  return secrets.maskText(path.startsWith(prefix) ? path.slice(prefix.length) : path);
}
