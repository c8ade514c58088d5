import { type Bytes, decode } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { weightOf } from "../../fs/image/image.ts";
import { Part } from "../../fs/image/part.ts";
import { patch } from "../../fs/image/patch.ts";
import { limitReached } from "../../kernel/unwind.ts";
import type { Interpreter, SavedInterpreter } from "../calls/shells.ts";
import type { Rollback } from "../checkpoints/checkpoints.ts";
import { freezeAll, type Trees } from "../files/memory.ts";
import type { SavedLogs } from "../output/logs.ts";
import type { Session } from "../session.ts";
import { type JobImages, restoreJobs, type SavedJob, saveJobs } from "./jobs.ts";

export type Stamps = readonly (readonly [path: Bytes, stamp: string])[];

/** What a checkpoint holds: the files in memory, and the shared shell. */
export interface Work {
  readonly trees: Trees;
  /** For the upper layers among the trees: how the lower layer's files looked when they were covered. */
  readonly originals: ReadonlyMap<Bytes, Part<Stamps>>;
  readonly shell: Part<SavedInterpreter> | undefined;
}

/** All that a session carries on from. Nothing in it changes, so sessions may share it. */
export interface State extends Work {
  readonly startDirectory: Bytes;
  readonly logs: SavedLogs | undefined;
  readonly jobs: readonly SavedJob[];
}

/** They move with every call, so a durable session stores them only along with a real change. */
export interface Counters {
  readonly lastJobId: number;
  readonly nextPid: number;
}

const savedShells = new WeakMap<Interpreter, Part<SavedInterpreter>>();

export async function captureWork({ parts: { memories, shells } }: Session): Promise<Work> {
  const trees = await freezeAll(memories);
  const originals = new Map<Bytes, Part<Stamps>>();
  for (const [key, { overlay }] of memories) if (overlay) originals.set(key, new Part(overlay.originals.save()));
  const { kept } = shells;
  if (kept && !savedShells.has(kept)) savedShells.set(kept, new Part(await kept.save()));
  return { trees, originals, shell: kept && savedShells.get(kept) };
}

export async function captureState(session: Session, images?: JobImages): Promise<State> {
  const { logs, startDirectory } = session.parts;
  // The jobs come first, so that one which is saved as ended has all its writes in the files.
  const jobs = saveJobs(session, images);
  return { jobs, logs: logs.saved, startDirectory, ...(await captureWork(session)) };
}

export function countersOf({ jobs, parts }: Session): Counters {
  return { lastJobId: jobs.lastId, nextPid: parts.system.processes.nextPid };
}

/** Refuses a state that could not fit, before any of it is loaded. */
export function checkWeight({ trees }: Work, limit: number): void {
  if ([...trees.values()].reduce((sum, tree) => sum + weightOf(tree), 0) > limit)
    throw limitReached("maxMemorySize", limit);
}

/**
 * Gives the session the files of `work`, in those mounts that it has, and says which it could not write.
 * With `base`, only what differs from that is written, so that a job keeps its open files and its own changes.
 */
export async function restoreFiles(session: Session, work: Work, base?: Trees): Promise<Rollback["failures"]> {
  const { memories, mounts, overlays } = session.parts;
  const failures: Rollback["failures"] = [];
  for (const [key, memory] of memories) {
    const [tree, from] = [work.trees.get(key), base?.get(key)];
    if (!tree) continue;
    if (memory.inProcess && !from) memory.inProcess.restore(tree);
    else {
      for (const [path, reason] of await patch(memory.store, from ?? (await memory.freeze()), tree))
        failures.push({ path: decode(joinPath(memory.path ?? "/", path.slice(1))), reason });
    }
    const originals = memory.overlay?.originals;
    originals?.restore([...(from ? originals.save() : []), ...((await work.originals.get(key)?.load()) ?? [])]);
  }
  for (const overlay of overlays) await overlay.reload();
  mounts.table.forget();
  return failures;
}

export async function restoreShell({ parts: { shells, settings } }: Session, { shell }: Work): Promise<void> {
  if (!settings.shared) return;
  const restored = shell && (await shells.revive(await shell.load()));
  if (restored && shell) savedShells.set(restored, shell);
  shells.keep(restored);
}

export async function restoreState(
  session: Session,
  state: State,
  counters: Counters,
  { base, images }: { base?: Trees | undefined; images?: JobImages } = {},
): Promise<void> {
  const { parts, jobs } = session;
  const [failure] = await restoreFiles(session, state, base);
  if (failure && !base) throw new Error(`cannot restore ${failure.path}: ${failure.reason}`);
  if (state.startDirectory !== parts.startDirectory) await parts.restoreStartDirectory();
  await restoreShell(session, state);
  await restoreJobs(session, state.jobs, images);
  parts.logs.restore(state.logs);
  jobs.lastId = Math.max(jobs.lastId, counters.lastJobId);
  parts.system.processes.nextPid = Math.max(parts.system.processes.nextPid, counters.nextPid);
}
