import { HttpError } from "../node/http/guarded-server.ts";
import type { Rollback } from "../session/checkpoints/checkpoints.ts";
import { clock, type RunView } from "../session/monitor.ts";
import type { Client } from "./client.ts";
import type { RunSummary, UndoState } from "./protocol.ts";

const MOST_NOTES = 20;

/** A run on the board. */
export interface Entry {
  run: RunView;
  readonly client: Client;
  /** Present while it is undone. */
  undoing: Undoing | undefined;
}

/** One press of Undo, which all the runs that it undid share. */
interface Undoing {
  readonly target: Entry;
  readonly rollback: Rollback;
  readonly at: number;
}

export function summaryOf(key: string, { run, client }: Entry, undo: UndoState): RunSummary {
  const { isTyped, jobId, script, description, status, exitCode, changes, changeCount } = run;
  const ending = { status, exitCode, durationMs: elapsedMs(run), changes, changeCount };
  return { key, client: client.id, isTyped, jobId, script, description, ...ending, undo };
}

export function elapsedMs({ durationMs, startedAt }: RunView): number {
  return durationMs ?? (startedAt === undefined ? 0 : clock() - startedAt);
}

export function undoStateOf(entry: Entry, all: readonly Entry[]): UndoState {
  const { run, client, undoing } = entry;
  if (undoing) {
    const isTarget = undoing.target === entry;
    // Taking an undo back is a rollback too, which would lose whatever has been done or undone since.
    const isOvertaken = (other: Entry): boolean =>
      other.undoing
        ? other.undoing.at > undoing.at
        : (other.run.startedAt ?? 0) > undoing.at && (other.run.status === "running" || changedFiles(other));
    const canRedo = isTarget && !client.isClosed && !neighbours(entry, all).some(isOvertaken);
    return { state: "undone", canRedo, notes: isTarget ? notesOn(undoing.rollback) : [] };
  }
  if (run.checkpoint === undefined || !changedFiles(entry) || client.isClosed) return { state: "unavailable" };
  return { state: "available", later: undoneWith(entry, all).filter((other) => other !== entry).length };
}

/** Goes back to the checkpoint from before a run. */
export async function undo(entry: Entry, all: readonly Entry[]): Promise<void> {
  const { checkpoint } = entry.run;
  if (checkpoint === undefined || undoStateOf(entry, all).state !== "available")
    throw new HttpError(409, "that call can no longer be undone");
  const undoing = { target: entry, rollback: await entry.client.monitor.rollback(checkpoint), at: clock() };
  for (const other of undoneWith(entry, all)) other.undoing = undoing;
}

export async function redo(entry: Entry, all: readonly Entry[]): Promise<void> {
  const { undoing } = entry;
  const state = undoStateOf(entry, all);
  if (!undoing || state.state !== "undone" || !state.canRedo)
    throw new HttpError(409, "that undo can no longer be taken back");
  const rollback = await entry.client.monitor.rollback(undoing.rollback.checkpoint.id);
  for (const other of all) if (other.undoing === undoing) other.undoing = undefined;
  const problems = problemsOf(rollback);
  if (problems.length > 0) throw new HttpError(409, `it was redone only in part. ${problems.join(". ")}`);
}

function undoneWith(entry: Entry, all: readonly Entry[]): Entry[] {
  const since = entry.run.startedAt ?? 0;
  return neighbours(entry, all).filter(
    (other) => !other.undoing && changedFiles(other) && (other.run.startedAt ?? 0) >= since,
  );
}

/** The runs that work on the same files. Clients without worktrees share a workspace, and its checkpoints. */
function neighbours(entry: Entry, all: readonly Entry[]): Entry[] {
  const placeOf = ({ client }: Entry): unknown => client.monitor.workspace ?? client;
  return all.filter((other) => placeOf(other) === placeOf(entry));
}

function changedFiles({ run }: Entry): boolean {
  return run.changeCount > 0;
}

function notesOn(rollback: Rollback): string[] {
  const kept = rollback.kept.map((path) => `A change to ${path} from outside these calls stays`);
  const notes = [...problemsOf(rollback), ...kept];
  return notes.length > MOST_NOTES ? [...notes.slice(0, MOST_NOTES), `And ${notes.length - MOST_NOTES} more`] : notes;
}

function problemsOf({ failures, conflicts }: Rollback): string[] {
  return [
    ...failures.map(({ path, reason }) => `${path} could not be put back: ${reason}`),
    ...conflicts.map(({ path, copy }) => `Your edit of ${path} did not merge. It is in ${copy}`),
  ];
}
