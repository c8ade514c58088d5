// Which files differ.

import { type Bytes, compareBytes } from "../../../base/bytes.ts";
import { type Entry, type Files, type Oid, sameEntry, sameKind, TREE } from "../store/model.ts";
import type { ObjectStore } from "../store/objects.ts";
import { allPaths, checkGrowth, readTree } from "../store/trees.ts";
import type { Pathspec } from "../worktree/pathspec.ts";

export interface FileChange {
  /** Added, deleted, modified, of another type, renamed or unmerged. */
  readonly status: "A" | "D" | "M" | "T" | "R" | "U";
  readonly oldPath: Bytes;
  readonly path: Bytes;
  readonly old: Entry | undefined;
  readonly next: Entry | undefined;
  /** For a rename, in percent. */
  readonly similarity?: number;
}

export function changeOf(path: Bytes, old: Entry | undefined, next: Entry | undefined): FileChange {
  return { status: !old ? "A" : !next ? "D" : sameKind(old, next) ? "M" : "T", oldPath: path, path, old, next };
}

export function unmerged(path: Bytes): FileChange {
  return { status: "U", oldPath: path, path, old: undefined, next: undefined };
}

export function byPath(a: { path: Bytes }, b: { path: Bytes }): number {
  return compareBytes(a.path, b.path);
}

export function compareFiles(old: Files, next: Files, pathspec?: Pathspec): FileChange[] {
  return allPaths(old, next)
    .filter((path) => !sameEntry(old.get(path), next.get(path)) && (pathspec?.matches(path) ?? true))
    .map((path) => changeOf(path, old.get(path), next.get(path)));
}

/** It does not look into subtrees that are the same, or that `pathspec` cannot match. */
export async function compareTrees(
  objects: ObjectStore,
  old: Oid | undefined,
  next: Oid | undefined,
  pathspec?: Pathspec,
): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  const visit = async (oids: (Oid | undefined)[], prefix: Bytes): Promise<void> => {
    if (oids[0] === oids[1]) return;
    checkGrowth(objects, changes.length, prefix);
    const trees = [await readTree(objects, oids[0]), await readTree(objects, oids[1])];
    for (const name of new Set([...trees[0].keys(), ...trees[1].keys()])) {
      const entries = trees.map((tree) => tree.get(name));
      if (sameEntry(entries[0], entries[1])) continue;
      const path = prefix + name;
      const [before, after] = entries.map((entry) => (entry?.mode === TREE ? undefined : entry));
      if ((before || after) && (pathspec?.matches(path) ?? true)) changes.push(changeOf(path, before, after));
      if (pathspec?.reaches(path) ?? true)
        await visit(
          entries.map((entry) => (entry?.mode === TREE ? entry.oid : undefined)),
          `${path}/`,
        );
    }
  };
  await visit([old, next], "");
  return changes.sort(byPath);
}
