import { type Bytes, detach } from "../base/bytes.ts";
import { DirectoryNode, type Inode } from "./directory-node.ts";

/** The directories on shorter paths than this are found as quickly from the root. */
const DEEP_PATH = 96;
const RECENT_DIRECTORIES = 4;

/** Finds the nodes of a tree in memory by their paths. It follows no link. */
export class Lookup {
  /** Deep directories that were reached lately, the latest first. Work in a tree seldom goes far from one of them. */
  #recent: { readonly path: Bytes; readonly node: DirectoryNode }[] = [];

  find(root: DirectoryNode, path: Bytes): Inode | undefined {
    if (path.length < DEEP_PATH) return descend(root, path, 0);
    const slash = path.lastIndexOf("/");
    const parent = this.findDirectory(root, path.slice(0, slash));
    return parent && descend(parent, path, slash);
  }

  /** The same for what should be a directory. It starts from a recent one, or its parent, if that lies on the way. */
  findDirectory(root: DirectoryNode, path: Bytes): Inode | undefined {
    if (path.length < DEEP_PATH) return descend(root, path, 0);
    const recent = this.#recent;
    let [start, depth, used] = [root, 0, RECENT_DIRECTORIES - 1];
    for (const [index, { path: known, node }] of recent.entries()) {
      if (known === path) return node;
      const isAbove = known.length < path.length;
      const length = isAbove ? known.length : known.lastIndexOf("/");
      const leadsThere = (path[length] ?? "/") === "/" && path.slice(0, length) === known.slice(0, length);
      const from = isAbove ? node : node.parent;
      if (length > depth && leadsThere && from instanceof DirectoryNode) [start, depth, used] = [from, length, index];
    }
    const node = descend(start, path, depth);
    if (node?.kind !== "directory") return node;
    // A neighbour replaces the entry that led to it, not the oldest: so a copy keeps both its source and its target.
    recent.splice(path.includes("/", depth + 1) ? RECENT_DIRECTORIES - 1 : used, 1);
    recent.unshift({ path: detach(path), node });
    return node;
  }

  /** Call it after a rename or a change of mode, or with a directory that is being removed. */
  forget(removed?: DirectoryNode): void {
    this.#recent = removed?.size === 0 ? this.#recent.filter(({ node }) => node !== removed) : [];
  }
}

/** Follows the names of `path` that come after the slash at `from`. */
function descend(top: Inode, path: Bytes, from: number): Inode | undefined {
  let node: Inode | undefined = top;
  for (let start = from + 1; node && start < path.length; ) {
    if (node.kind !== "directory") return undefined;
    node.require("execute");
    const slash = path.indexOf("/", start);
    const end = slash < 0 ? path.length : slash;
    node = node.get(path.slice(start, end));
    start = end + 1;
  }
  return node;
}
