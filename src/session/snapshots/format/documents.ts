import type { Bytes } from "../../../base/bytes.ts";
import type { Shape } from "../../../base/shape.ts";
import type { TreeImage } from "../../../fs/image/image.ts";
import { Part } from "../../../fs/image/part.ts";
import { WORK_PER_CHECK } from "../../../kernel/pacer.ts";
import type { SavedInterpreter } from "../../calls/shells.ts";
import type { SavedCheckpoint } from "../../checkpoints/sandbox-checkpoints.ts";
import type { SavedJob } from "../jobs.ts";
import type { Counters, Stamps, State, Work } from "../state.ts";
import { describeTree, readTree, writeTree } from "./listings.ts";
import type { Document, ObjectReader, ObjectWriter, Refer } from "./objects.ts";
import { CHECKPOINTS, COUNTERS, JOBS, LOGS, OUTPUT, PAIRS, SHELL } from "./shapes.ts";

// How a session's state and its checkpoints are written and read. Each `write` gives a hash.

/** As it is stored, with a number in place of a part. */
type Referring<T, Key extends keyof T> = Omit<T, Key> & Record<Key, number>;

/** More than a session keeps, running and ended. */
const MOST_JOBS = 1000;

export async function writeState(writer: ObjectWriter, state: State): Promise<string> {
  const describeWork = await writeWork(writer, state);
  const outputs: string[] = [];
  for (const { output } of state.jobs) outputs.push(await writer.part(output, (value) => writer.document(() => value)));
  return writer.document((refer) => ({
    ...describeWork(refer),
    startDirectory: writer.vault.hide(state.startDirectory),
    logs: state.logs,
    jobs: state.jobs.map((job, at) => ({ ...job, output: refer.document(outputs[at]) })),
  }));
}

export async function readState(reader: ObjectReader, hash: string): Promise<State> {
  const from = await reader.document(hash);
  const { startDirectory, logs, jobs } = from.fields;
  // Jobs that wrote the same share it.
  const outputs = new Map(
    from.documents.map((hash): [string, SavedJob["output"]] => [
      hash,
      readPart(reader, hash, (output) => output.shaped(output.body, OUTPUT)),
    ]),
  );
  return {
    ...readWork(reader, from),
    startDirectory: reader.vault.reveal(from.text(startDirectory)),
    logs: logs === undefined ? undefined : from.shaped(logs, LOGS),
    jobs: from
      .shaped<Referring<SavedJob, "output">[]>(jobs, JOBS)
      .slice(-MOST_JOBS)
      .map((job) => ({ ...job, output: outputs.get(from.document(job.output)) ?? from.refuse() })),
  };
}

export function readCounters(from: Document): Counters {
  return from.shaped(from.fields.counters, COUNTERS);
}

export async function writeCheckpoints(writer: ObjectWriter, all: readonly SavedCheckpoint[]): Promise<string> {
  const hashes: string[] = [];
  for (const { work } of all)
    hashes.push(await writer.part(work, async (value) => writer.document(await writeWork(writer, value))));
  return writer.document((refer) => all.map((checkpoint, at) => ({ ...checkpoint, work: refer.document(hashes[at]) })));
}

export async function readCheckpoints(reader: ObjectReader, hash: string): Promise<SavedCheckpoint[]> {
  const from = await reader.document(hash);
  return from.shaped<Referring<SavedCheckpoint, "work">[]>(from.body, CHECKPOINTS).map((checkpoint) => ({
    ...checkpoint,
    work: readPart(reader, from.document(checkpoint.work), (work) => readWork(reader, work)),
  }));
}

/** Writes what the work refers to, and gives what describes it in a document. */
async function writeWork(writer: ObjectWriter, work: Work): Promise<(refer: Refer) => object> {
  for (const tree of work.trees.values()) await writeTree(writer, tree);
  const originals = new Map<Bytes, string>();
  for (const [key, stamps] of work.originals)
    originals.set(key, await writer.part(stamps, (value) => writer.document(() => writer.vault.hide(value))));
  const shell = work.shell && (await writer.part(work.shell, (saved) => writeShell(writer, saved)));
  return (refer) => ({
    mounts: [...work.trees]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, tree]) => {
        const stamps = originals.get(key);
        return { key, ...describeTree(writer, refer, tree), originals: stamps && refer.document(stamps) };
      }),
    shell: shell && refer.document(shell),
  });
}

function writeShell(writer: ObjectWriter, saved: SavedInterpreter): string {
  // Its state is a script for the host's bash, which would run unjudged and holds the secrets in bash's own quoting.
  if ("script" in saved) throw new Error('a shared shell of the engine "system" cannot be saved');
  return writer.document(() => writer.vault.hide(saved));
}

function readWork(reader: ObjectReader, from: Document): Work {
  const trees = new Map<Bytes, TreeImage>();
  const originals = new Map<Bytes, Part<Stamps>>();
  const { mounts, shell } = from.fields;
  for (const mount of from.list(mounts).map((value) => from.record(value))) {
    const key = from.text(mount.key);
    trees.set(key, readTree(reader, from, mount));
    if (mount.originals !== undefined) originals.set(key, readHidden(reader, from.document(mount.originals), PAIRS));
  }
  return {
    trees,
    originals,
    shell: shell === undefined ? undefined : readHidden<SavedInterpreter>(reader, from.document(shell), SHELL),
  };
}

function readHidden<T>(reader: ObjectReader, hash: string, shape: Shape): Part<T> {
  return readPart(reader, hash, (from) => reader.vault.reveal(from.shaped<T>(from.body, shape)));
}

function readPart<T>(reader: ObjectReader, hash: string, read: (from: Document) => T): Part<T> {
  const load = async (): Promise<T> => {
    const value = read(await reader.document(hash));
    await reader.pacer.tick(WORK_PER_CHECK);
    return value;
  };
  return reader.at(hash, new Part(undefined, load));
}
