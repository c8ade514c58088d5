import { type Bytes, detach } from "../base/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Stat } from "../kernel/filesystem.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import type { DirectoryImage, Entry, Listing } from "./image/image.ts";
import { type Edit, entriesOf, findEntry, withEdits } from "./image/listing.ts";
import { BaseNode, BLOCK_SIZE, FifoNode, FileNode, LinkNode } from "./inode.ts";

export type Inode = FileNode | DirectoryNode | LinkNode | FifoNode;

/** How many names one step of freezing takes on. */
const BATCH = 8192;

/** What the nodes of one store share. */
export interface Tree {
  readonly dev: number;
  readonly meter: MemoryMeter;
  /** Holds, by number, the inodes that have had several names. No path leads to it. */
  linked: DirectoryNode | undefined;
}

/** Its entries are those of its last image, but for the names that have changed since. Each becomes a node on first use. */
export class DirectoryNode extends BaseNode<DirectoryImage> {
  readonly kind = "directory";
  subdirectories = 0;
  size = 0;
  readonly #tree: Tree;
  readonly #nodes = new Map<Bytes, Inode>();
  #listing: Listing | undefined;
  /** Whether every entry has its node. */
  #isWhole = true;
  /** Not kept while there is no listing, since then every name is new. */
  #changed: Set<Bytes> | undefined;

  constructor(tree: Tree, ino: number, mode: number, listing?: Listing) {
    super(tree.dev, ino, mode);
    this.#tree = tree;
    this.#listing = listing;
    this.#isWhole = !listing;
    this.size = listing?.totals.names ?? 0;
  }

  static thaw(tree: Tree, image: DirectoryImage): DirectoryNode {
    const directory = new DirectoryNode(tree, image.ino, image.mode, image.listing).take(image);
    directory.subdirectories = image.subdirectories;
    return directory;
  }

  get(name: Bytes): Inode | undefined {
    const node = this.#nodes.get(name);
    if (node || this.#isWhole || this.#changed?.has(name)) return node;
    const entry = findEntry(this.#listing, name);
    return entry && this.#thaw(detach(name), entry);
  }

  all(): ReadonlyMap<Bytes, Inode> {
    if (this.#isWhole) return this.#nodes;
    for (const [name, entry] of entriesOf(this.#listing))
      if (!this.#nodes.has(name) && !this.#changed?.has(name)) this.#thaw(name, entry);
    this.#isWhole = true;
    return this.#nodes;
  }

  /** The name must have been looked up, and be free. */
  set(given: Bytes, node: Inode): void {
    const name = detach(given);
    this.#nodes.set(name, node);
    this.size++;
    if (node.kind === "directory") this.subdirectories++;
    if (!node.parent) node.placeIn(this, name);
    this.noteChange(name);
    this.touch();
  }

  delete(name: Bytes): void {
    const node = this.#nodes.get(name);
    this.#nodes.delete(name);
    this.size--;
    if (node?.kind === "directory") this.subdirectories--;
    if (node?.parent === this) node.parent = undefined;
    if (findEntry(this.#listing, name)) this.noteChange(detach(name));
    else this.#changed?.delete(name);
    this.touch();
  }

  noteChange(name: Bytes): void {
    if (this.#listing) this.#changed = (this.#changed ?? new Set()).add(name);
  }

  stat(): Stat {
    return this.describe(BLOCK_SIZE, BLOCK_SIZE, 2 + this.subdirectories);
  }

  /**
   * Does a step towards its image, and gives the number of names that it took on.
   * Subdirectories that need an image first are pushed on `pending`.
   */
  freezeSome(pending: DirectoryNode[]): number {
    const changed = this.#changed ?? new Set(this.#listing ? [] : this.#nodes.keys());
    const edits: Edit[] = [];
    const waiting = pending.length;
    for (const name of changed) {
      if (edits.length + pending.length - waiting >= BATCH) break;
      const node = this.#nodes.get(name);
      if (node?.kind === "directory" && !node.image) pending.push(node);
      else edits.push([name, node && this.#entryFor(node)]);
    }
    this.#listing = withEdits(this.#listing, edits);
    for (const [name] of edits) changed.delete(name);
    this.#changed = this.#listing && changed.size > 0 ? changed : undefined;
    if (changed.size > 0) return edits.length;
    const { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs, subdirectories } = this;
    this.image = { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs, subdirectories, listing: this.#listing };
    return edits.length;
  }

  #entryFor(node: Inode): Entry | undefined {
    if (node.kind === "directory") return node.image;
    return node.parent === this ? node.freeze() : { kind: "hardlink", ino: node.ino };
  }

  #thaw(name: Bytes, entry: Entry): Inode {
    const node = entry.kind === "hardlink" ? this.#linkedNode(entry.ino) : thaw(this.#tree, entry);
    if (entry.kind !== "hardlink") node.placeIn(this, name);
    this.#nodes.set(name, node);
    return node;
  }

  #linkedNode(ino: number): Inode {
    const { linked } = this.#tree;
    const node = linked === this ? undefined : linked?.get(String(ino));
    if (!node || node.kind === "directory") throw new SystemError("EIO");
    return node;
  }
}

function thaw(tree: Tree, image: Exclude<Entry, { kind: "hardlink" }>): Inode {
  switch (image.kind) {
    case "directory":
      return DirectoryNode.thaw(tree, image);
    case "file":
      return new FileNode(tree.dev, image.ino, image.mode, tree.meter, image).take(image);
    case "symlink":
      return new LinkNode(tree.dev, image.ino, image.target).take(image);
    case "fifo":
      return new FifoNode(tree.dev, image.ino, image.mode).take(image);
  }
}
