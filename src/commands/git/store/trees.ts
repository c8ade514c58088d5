import { type Bytes, compareBytes } from "../../../base/bytes.ts";
import { fatal } from "../errors.ts";
import { cut } from "../text.ts";
import { type Entry, type Files, fromHex, type Oid, parseTree, TREE } from "./model.ts";
import type { ObjectStore } from "./objects.ts";

const BYTES_PER_FILE = 200;
const LONGEST_PATH = 4096;

/** One level of a tree, by name. */
export async function readTree(objects: ObjectStore, oid: Oid | undefined): Promise<Map<Bytes, Entry>> {
  const entries = new Map<Bytes, Entry>();
  if (!oid) return entries;
  for (const [name, entry] of parseTree(oid, await objects.readAs("tree", oid))) {
    if (entries.has(name)) throw fatal(`tree ${oid} is corrupt: it has '${name}' twice`);
    entries.set(name, entry);
    const turn = objects.process.tick();
    if (turn) await turn;
  }
  return entries;
}

/** A small tree that names its subtrees many times over can stand for billions of files. */
export function checkGrowth(objects: ObjectStore, files: number, path: Bytes): void {
  if (path.length > LONGEST_PATH) throw fatal("a tree is nested too deeply");
  objects.process.system.memory.require(files * (BYTES_PER_FILE + path.length));
}

/** Every file of a tree, or of a commit's. No object at all has none. */
export async function readFiles(objects: ObjectStore, treeish: Oid | undefined): Promise<Files> {
  const files: Files = new Map();
  const visit = async (oid: Oid | undefined, prefix: Bytes): Promise<void> => {
    checkGrowth(objects, files.size, prefix);
    for (const [name, entry] of await readTree(objects, oid)) {
      if (entry.mode === TREE) await visit(entry.oid, `${prefix}${name}/`);
      else files.set(prefix + name, entry);
    }
  };
  await visit(treeish && ((await objects.peel(treeish, "tree")) ?? treeish), "");
  return files;
}

export async function entryAt(objects: ObjectStore, tree: Oid, path: Bytes): Promise<Entry | undefined> {
  let entry: Entry | undefined = { mode: TREE, oid: tree };
  for (const name of path.split("/").filter(Boolean)) {
    entry = entry?.mode === TREE ? (await readTree(objects, entry.oid)).get(name) : undefined;
  }
  return entry;
}

export async function writeTree(objects: ObjectStore, files: Iterable<[Bytes, Entry]>): Promise<Oid> {
  const directories = new Map<Bytes, [Bytes, Entry][]>();
  // A directory sorts as though its name ended in a slash.
  const rows: [key: Bytes, text: Bytes][] = [];
  const names = new Set<Bytes>();
  for (const [path, entry] of files) {
    const [name, rest] = cut(path, "/");
    if (rest === undefined) {
      names.add(name);
      rows.push([name, `${entry.mode.toString(8)} ${name}\0${fromHex(entry.oid)}`]);
    } else if (!directories.get(name)?.push([rest, entry])) directories.set(name, [[rest, entry]]);
    const turn = objects.process.tick();
    if (turn) await turn;
  }
  for (const [name, inside] of directories) {
    if (names.has(name)) throw fatal(`'${name}' appears as both a file and as a directory`);
    rows.push([`${name}/`, `40000 ${name}\0${fromHex(await writeTree(objects, inside))}`]);
  }
  rows.sort((a, b) => compareBytes(a[0], b[0]));
  return objects.write("tree", rows.map((row) => row[1]).join(""));
}

/** The paths that any of the maps has, in git's order. */
export function allPaths(...maps: ReadonlyMap<Bytes, unknown>[]): Bytes[] {
  const paths = new Set<Bytes>();
  for (const map of maps) for (const path of map.keys()) paths.add(path);
  return [...paths].sort();
}

/** `a` and `a/b`, for `a/b/c`. */
export function parentsOf(path: Bytes): Bytes[] {
  const parents: Bytes[] = [];
  for (let at = path.indexOf("/"); at >= 0; at = path.indexOf("/", at + 1)) parents.push(path.slice(0, at));
  return parents;
}

export function directoriesOf(paths: Iterable<Bytes>): Set<Bytes> {
  const directories = new Set<Bytes>();
  for (const path of paths) {
    if (directories.has(path.slice(0, path.lastIndexOf("/") + 1).slice(0, -1))) continue;
    for (const parent of parentsOf(path)) directories.add(parent);
  }
  return directories;
}
