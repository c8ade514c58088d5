import { join } from "node:path";
import { type Bytes, decode } from "../../base/bytes.ts";
import { applyEdits, type Content } from "../../fs/edits.ts";
import type { Archive } from "./archive.ts";
import type { Objects } from "./objects.ts";
import type { Plan } from "./plan.ts";
import { makePrivateDirectory } from "./private-files.ts";
import { Root } from "./root.ts";
import type { Entry } from "./trees.ts";

/** Copies the files that give way to a place that is never pruned, and gives the path of each copy. */
export async function saveDisplaced(archive: Archive, id: string, { displaced }: Plan): Promise<Map<Bytes, string>> {
  if (displaced.size === 0) return new Map();
  const directory = join(archive.directory, "conflicts", id);
  makePrivateDirectory(directory);
  const copies = new Root(directory);
  for (const [path, error] of await write(copies, archive.objects, displaced))
    throw new Error(`cannot keep a copy of ${decode(path.slice(1))}: ${error.message}`);
  return new Map([...displaced.keys()].map((path) => [path, copies.hostPathOf(path)]));
}

/** Changes the workspace, and gives the reason for each path that it could not change. */
export async function restore(root: Root, objects: Objects, { wanted, uncovered }: Plan): Promise<Map<Bytes, string>> {
  const failures = new Map(uncovered.map((path) => [path, "It now holds something that checkpoints do not cover"]));
  for (const [path, { code, message }] of await write(root, objects, wanted)) {
    // A directory stays if it holds somebody else's files, or ones that are not covered.
    if (wanted.get(path) || code !== "ENOTEMPTY") failures.set(path, message);
  }
  return failures;
}

function write(
  root: Root,
  objects: Objects,
  entries: ReadonlyMap<Bytes, Entry | undefined>,
): ReturnType<typeof applyEdits> {
  const toContent = ({ kind, mode, value }: Entry): Content => {
    if (kind === "file") return { kind, mode, chunks: () => objects.chunksOf(value) };
    return kind === "symlink" ? { kind, target: value } : { kind: "directory", mode };
  };
  return applyEdits(root.store, new Map([...entries].map(([path, entry]) => [path, entry && toContent(entry)])));
}
