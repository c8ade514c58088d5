import { statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Pace } from "../../fs/pace.ts";
import { tryHost } from "../files/errors.ts";
import { Archive } from "./archive.ts";
import { DRAFT_PREFIX, namesIn, writeWhole } from "./private-files.ts";
import { readTree } from "./trees.ts";

export interface Retention {
  readonly maxAgeMs: number;
  /** For the older checkpoints of one workspace, beyond what the newest takes. */
  readonly maxBytes: number;
}

const DAY_MS = 24 * 60 * 60 * 1000;
export const RETENTION: Retention = { maxAgeMs: 14 * DAY_MS, maxBytes: 2 * 1024 ** 3 };
/** Its time is that of the last pruning. */
const MARKER = "pruned";

export function isPruningDue({ directory, objects }: Archive): boolean {
  const prunedAt = tryHost(() => statSync(join(directory, MARKER)).mtimeMs) ?? 0;
  return Date.now() - prunedAt > DAY_MS || objects.written > RETENTION.maxBytes / 8;
}

/** Removes the oldest checkpoints, and then the objects that no other needs. The caller holds the lock. */
export async function prune(archive: Archive, { maxAgeMs, maxBytes } = RETENTION): Promise<void> {
  const { objects, directory } = archive;
  const header = archive.readHeader();
  if (!header) return;
  // Noted first, so that a pruning that fails is not tried again at every call.
  writeWhole(join(directory, MARKER), "");
  objects.written = 0;
  const pace = new Pace();
  const needed = new Set<string>();
  const walked = new Set<string>();

  /** Adds to `found` the objects of a tree that no newer checkpoint needs, and gives their size. */
  async function weigh(hash: string, isTree: boolean, found: Set<string>): Promise<number> {
    await pace.step();
    let size = needed.has(hash) || found.has(hash) ? 0 : (objects.sizeOf(hash) ?? 0);
    found.add(hash);
    if (!isTree || walked.has(hash)) return size;
    walked.add(hash);
    for (const { kind, value } of readTree(objects, hash))
      if (kind === "directory" || kind === "file") size += await weigh(value, kind === "directory", found);
    return size;
  }

  const kept = new Set<string>();
  let room = maxBytes;
  for (const { id, createdAt, tree, end } of archive.records().reverse()) {
    if (Date.now() - Date.parse(createdAt) > maxAgeMs) break;
    const found = new Set<string>();
    const size = (await weigh(tree, true, found)) + (end ? await weigh(end.tree, true, found) : 0);
    if (kept.size > 0) room -= size;
    if (room < 0) break;
    kept.add(id);
    for (const hash of found) needed.add(hash);
  }

  for (const id of archive.ids()) if (!kept.has(id)) archive.remove(id);
  const garbage: string[] = [];
  for (const prefix of namesIn(objects.directory)) {
    await pace.step();
    for (const rest of namesIn(join(objects.directory, prefix)))
      if (!needed.has(prefix + rest)) garbage.push(objects.pathOf(prefix + rest));
  }
  if (garbage.length > 0) archive.newGeneration(header.workspace);
  for (const place of [directory, join(directory, "log")])
    for (const name of namesIn(place)) if (name.startsWith(DRAFT_PREFIX)) garbage.push(join(place, name));
  for (const path of garbage) await rm(path, { force: true });
}

/** Empties the archives of other workspaces whose checkpoints are all too old, since no session may come to do it. */
export async function pruneAbandoned(own: Archive): Promise<void> {
  const parent = dirname(own.directory);
  const isAbandoned = ({ directory }: Archive): boolean =>
    Date.now() - (tryHost(() => statSync(join(directory, "log")).mtimeMs) ?? Date.now()) > RETENTION.maxAgeMs;
  for (const archive of namesIn(parent).map((name) => new Archive(join(parent, name)))) {
    if (!isAbandoned(archive)) continue;
    await archive.locked(async () => {
      if (!isAbandoned(archive) || !archive.readHeader()) return;
      // The header goes first: without it, no cache is trusted.
      for (const name of new Set(["archive.json", "log", ...namesIn(archive.directory)]))
        if (name !== "lock" && name !== "conflicts")
          await rm(join(archive.directory, name), { recursive: true, force: true });
    });
  }
}
