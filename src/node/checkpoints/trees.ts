import type { Bytes } from "../../base/bytes.ts";
import { Pace } from "../../fs/pace.ts";
import type { Objects } from "./objects.ts";

/** What a checkpoint knows of one name in a directory. */
export interface Entry {
  readonly name: Bytes;
  /** "skipped" is something that was there, and is not covered. */
  readonly kind: "file" | "directory" | "symlink" | "skipped";
  readonly mode: number;
  /** The hash of a file's contents or of a directory's tree, or a link's target. */
  readonly value: string;
}

export interface Difference {
  /** From the workspace's root, which is `/`. */
  readonly path: Bytes;
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
}

type Row = [Entry["name"], Entry["kind"], Entry["mode"], Entry["value"]];

export function writeTree(objects: Objects, entries: readonly Entry[]): string {
  const rows = entries.map(({ name, kind, mode, value }): Row => [name, kind, mode, value]);
  return objects.put(Buffer.from(JSON.stringify(rows)));
}

export function readTree(objects: Objects, hash: string): Entry[] {
  const rows: Row[] = JSON.parse(objects.read(hash).toString());
  return rows.map(([name, kind, mode, value]) => ({ name, kind, mode, value }));
}

/** Compares the entries themselves: what two directories hold plays no part. */
export function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.kind === b?.kind && a?.mode === b?.mode && (a?.kind === "directory" || a?.value === b?.value);
}

/** Parents come first. It reads only the trees that differ, and passes over what was not covered. */
export async function compareTrees(objects: Objects, from: string, to: string): Promise<Difference[]> {
  const differences: Difference[] = [];
  const pace = new Pace();
  const treeOf = (entry: Entry | undefined): string | undefined =>
    entry?.kind === "directory" ? entry.value : undefined;
  const byName = (tree: string | undefined): Map<Bytes, Entry> =>
    new Map((tree ? readTree(objects, tree) : []).map((entry) => [entry.name, entry]));

  async function compare(directory: Bytes, first: string | undefined, second: string | undefined): Promise<void> {
    await pace.step();
    const [old, current] = [byName(first), byName(second)];
    for (const name of [...new Set([...old.keys(), ...current.keys()])].sort()) {
      const [path, before, after] = [`${directory}/${name}`, old.get(name), current.get(name)];
      if (before?.kind === "skipped" || (!before && after?.kind === "skipped")) continue;
      if (!isSame(before, after)) differences.push({ path, before, after });
      if (treeOf(before) !== treeOf(after)) await compare(path, treeOf(before), treeOf(after));
    }
  }

  if (from !== to) await compare("", from, to);
  return differences;
}

/** Looks paths up in one tree, and reads each directory once. */
export function finderIn(objects: Objects, root: string): (path: Bytes) => Entry | undefined {
  const listings = new Map<string, Map<Bytes, Entry>>();
  return (path) => {
    let found: Entry | undefined = { name: "", kind: "directory", mode: 0, value: root };
    for (const name of path.split("/").slice(1)) {
      if (found?.kind !== "directory") return found?.kind === "skipped" ? found : undefined;
      const tree: string = found.value;
      if (!listings.has(tree)) listings.set(tree, new Map(readTree(objects, tree).map((each) => [each.name, each])));
      found = listings.get(tree)?.get(name);
    }
    return found;
  };
}
