import { weightOf } from "../../fs/image/image.ts";
import type { SavedCheckpoint } from "../checkpoints/sandbox-checkpoints.ts";
import {
  readCheckpoints,
  readCounters,
  readState,
  writeCheckpoints,
  writeState,
} from "../snapshots/format/documents.ts";
import { describeListing, readListing, writeListing } from "../snapshots/format/listings.ts";
import type { ObjectReader, ObjectWriter } from "../snapshots/format/objects.ts";
import type { Counters, State } from "../snapshots/state.ts";
import type { Answers } from "./answers.ts";
import type { Head } from "./connection.ts";

/** All that a durable session stores. */
export interface SessionRecord {
  readonly state: State;
  readonly counters: Counters;
  readonly checkpoints: readonly SavedCheckpoint[];
  readonly answers: Answers;
}

/** The hashes of a record's documents. */
export interface Hashes {
  readonly root: string;
  readonly state: string;
  readonly checkpoints: string | undefined;
}

/** What an object is taken to cost in a store, beyond its bytes. */
export const OBJECT_COST = 4096;
const LEAST_GARBAGE = 2 ** 20;
/** A snapshot that was imported has no answers. */
const NONE = { since: 0, recent: null, older: null };
const READS_AT_ONCE = 16;

/** `former` spares writing the checkpoints again while they are the same. */
export async function writeRecord(
  writer: ObjectWriter,
  record: SessionRecord,
  former: { readonly record: SessionRecord; readonly hashes: Hashes } | undefined,
): Promise<Hashes> {
  const { since, recent, older } = record.answers;
  const state = await writeState(writer, record.state);
  let checkpoints = former?.record.checkpoints === record.checkpoints ? former.hashes.checkpoints : undefined;
  if (record.checkpoints.length > 0) checkpoints ??= await writeCheckpoints(writer, record.checkpoints);
  await writeListing(writer, recent);
  await writeListing(writer, older);
  const root = writer.document((refer) => ({
    state: refer.document(state),
    counters: record.counters,
    checkpoints: checkpoints && refer.document(checkpoints),
    answers: { since, recent: describeListing(writer, refer, recent), older: describeListing(writer, refer, older) },
  }));
  return { root, state, checkpoints };
}

export async function readRecord(
  reader: ObjectReader,
  root: string,
): Promise<{ record: SessionRecord; hashes: Hashes }> {
  const from = await reader.document(root);
  const { fields } = from;
  const { since, recent, older } = from.record(fields.answers ?? NONE);
  const state = from.document(fields.state);
  const checkpoints = fields.checkpoints === undefined ? undefined : from.document(fields.checkpoints);
  const record = {
    state: await readState(reader, state),
    counters: readCounters(from),
    checkpoints: checkpoints ? await readCheckpoints(reader, checkpoints) : [],
    answers: {
      since: from.natural(since),
      recent: readListing(reader, from, recent),
      older: readListing(reader, from, older),
    },
  };
  return { record, hashes: { root, state, checkpoints } };
}

/** A collection reads every document, so it waits until about as much has been written as is in use. */
export function isCollectionDue({ written, kept }: Head, { state }: SessionRecord): boolean {
  const files = [...state.trees.values()].reduce((sum, tree) => sum + weightOf(tree), 0);
  return written > Math.max(LEAST_GARBAGE, kept, 2 * files);
}

/** The objects that these documents lead to. */
export async function reachableFrom(reader: ObjectReader, roots: readonly string[]): Promise<Set<string>> {
  const documents = new Set(roots);
  // Kept apart, since a file may hold the very bytes of a document.
  const pages = new Set<string>();
  const pending = [...documents];
  while (pending.length > 0) {
    for (const found of await Promise.all(pending.splice(-READS_AT_ONCE).map((hash) => reader.document(hash)))) {
      for (const hash of found.pages) pages.add(hash);
      for (const hash of found.documents) {
        if (!documents.has(hash)) pending.push(hash);
        documents.add(hash);
      }
    }
  }
  return new Set([...documents, ...pages]);
}
