import { SANDBOX_LIMITS } from "../../kernel/limits.ts";
import { pack, unpack } from "../snapshots/format/container.ts";
import { readCounters } from "../snapshots/format/documents.ts";
import { FORMAT, ObjectReader, ObjectWriter } from "../snapshots/format/objects.ts";
import { loadState, readSnapshot } from "../snapshots/index.ts";
import { Connection } from "./connection.ts";
import { reachableFrom } from "./record.ts";
import type { SessionStore } from "./store.ts";

// Both copy objects as they are, so they need none of the session's options: no mount is lost, and no secret's place.

const LIMITS = { ...SANDBOX_LIMITS, maxMemorySize: Infinity };
const PATIENCE_MS = 90_000;
const carryOn = (): void => {};

/** Gives a stored session as a snapshot. */
export async function exportSession(store: SessionStore, name: string): Promise<Uint8Array> {
  const connection = new Connection(store, name);
  const missing = new Error(`${connection.title} does not exist`);
  if ((await connection.head()) === undefined) throw missing;
  const reader = new ObjectReader({ name: connection.title, read: (hash) => connection.read(hash) }, undefined, LIMITS);
  return connection.hold(PATIENCE_MS, carryOn, async ({ head }) => {
    if (head === undefined) throw missing;
    const record = await reader.document(connection.parse(head).root);
    const state = record.document(record.fields.state);
    const writer = new ObjectWriter(reader.vault, "everything");
    for (const hash of await reachableFrom(reader, [state])) writer.add(await reader.object(hash), hash);
    const root = writer.document((refer) => ({ state: refer.document(state), counters: readCounters(record) }));
    return pack(root, writer.objects);
  });
}

/** Stores a snapshot as a new session, once all of it has been checked. */
export async function importSession(store: SessionStore, name: string, snapshot: Uint8Array): Promise<void> {
  const connection = new Connection(store, name);
  const unpacked = await unpack(snapshot, LIMITS);
  await loadState((await readSnapshot(unpacked, undefined, LIMITS)).state);
  await connection.hold(PATIENCE_MS, carryOn, async (lease) => {
    if (lease.head !== undefined) throw new Error(`${connection.title} exists already`);
    const head = { format: FORMAT, root: unpacked.root, written: 0, kept: 0, pins: {} };
    await connection.commit(lease, JSON.stringify(head), unpacked.objects);
  });
}
