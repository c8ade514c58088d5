import type { Maybe } from "../../base/maybe.ts";
import { loadTree } from "../../fs/image/walk.ts";
import type { Limits } from "../../kernel/limits.ts";
import { Halt } from "../../kernel/unwind.ts";
import { isVolume } from "../options/option-shapes.ts";
import type { Backend, BashOptions, EnvOptions } from "../options/options.ts";
import type { Session } from "../session.ts";
import { pack, unpack } from "./format/container.ts";
import { readCounters, readState, writeState } from "./format/documents.ts";
import { ObjectReader, type Objects, ObjectWriter } from "./format/objects.ts";
import { Vault } from "./format/vault.ts";
import { type Counters, captureState, checkWeight, countersOf, restoreState, type State } from "./state.ts";

const VOLUME_WRITES = ["writeFile", "appendFile", "mkdir", "remove", "rename", "symlink", "chmod", "utimes"] as const;

export async function takeSnapshot(session: Session): Promise<Uint8Array> {
  if (session.parts.workspace)
    throw new Error("a workspace has no snapshots, as its files are the host's: use checkpoint()");
  const writer = new ObjectWriter(new Vault(session.parts.settings.options.env), "everything");
  const state = await writeState(writer, await captureState(session).catch(asError));
  const root = writer.document((refer) => ({ state: refer.document(state), counters: countersOf(session) }));
  return pack(root, writer.objects);
}

export async function restoreSnapshot(session: Session, bytes: Uint8Array): Promise<void> {
  const { options, limits } = session.parts.settings;
  const { state, counters } = await readSnapshot(await unpack(bytes, limits), options.env, limits);
  await loadState(state);
  await restoreState(session, state, counters);
}

export async function readSnapshot(
  { root, objects }: { root: string; objects: Objects },
  env: EnvOptions | undefined,
  limits: Limits,
): Promise<{ state: State; counters: Counters }> {
  const reader = new ObjectReader({ name: "the snapshot", read: (hash) => objects.get(hash) }, env, limits);
  const head = await reader.document(root);
  const state = await readState(reader, head.document(head.fields.state));
  checkWeight(state, limits.maxMemorySize);
  return { state, counters: readCounters(head) };
}

/** `open` makes a session with the given options, and has `fill` give it its state. */
export async function forkSession(
  session: Session,
  open: (options: BashOptions, fill: (fork: Session) => Maybe<void>) => Promise<Session>,
): Promise<Session> {
  const { files: _files, restore: _restore, store, session: _name, ...options } = session.parts.settings.options;
  if (session.parts.workspace)
    throw new Error("cannot fork a workspace, which both sessions would write to: use a worktree");
  const shared = options.filesystem?.mounts?.find(({ backend }) => writesOutside(backend));
  if (shared) throw new Error(`cannot fork: both sessions would write to the mount at ${shared.path}`);
  const state = await captureState(session).catch(asError);
  // A fork outlives the stored state that it came from.
  if (store) await loadState(state);
  return open(options, (fork) => restoreState(fork, state, countersOf(session)));
}

export async function loadState({ trees, originals, shell, jobs }: State): Promise<void> {
  for (const tree of trees.values()) await loadTree(tree);
  for (const part of [...originals.values(), shell, ...jobs.map(({ output }) => output)]) await part?.load();
}

function writesOutside(backend: Backend): boolean {
  if (isVolume(backend)) return VOLUME_WRITES.some((method) => backend[method] !== undefined);
  return backend.kind === "overlay" ? writesOutside(backend.upper) : backend.kind === "host";
}

function asError(error: unknown): never {
  throw error instanceof Halt ? new Error(error.reason) : error;
}
