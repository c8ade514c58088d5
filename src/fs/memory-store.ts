import { type Bytes, detach } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import { isWithin } from "../base/path.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../kernel/filesystem.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import { CHUNK_SIZE, type OpenFile, type Waiter } from "../kernel/open-file.ts";
import { type Handle, RegularFile } from "../kernel/regular-file.ts";
import { DirectoryNode, type Inode, type Tree } from "./directory-node.ts";
import { ENTRY_COST, extraCost, type TreeImage, totalsOf } from "./image/image.ts";
import { whenLoaded } from "./image/part.ts";
import { FifoNode, FileNode, LinkNode } from "./inode.ts";
import { Lookup } from "./lookup.ts";

interface Slot {
  readonly parent: DirectoryNode;
  readonly name: Bytes;
  readonly node: Inode | undefined;
}

/** A tree of files in memory. Its errors are those that Linux gives an owner who is not root. */
export class MemoryStore implements Store {
  readonly #meter: MemoryMeter;
  readonly #loadsLazily: boolean;
  #tree: Tree;
  #lastIno = 2;
  #root: DirectoryNode;
  #image: TreeImage | undefined;
  readonly #lookup = new Lookup();

  /** One that `loadsLazily` may be given images with parts that are not loaded, and is used through a `LoadingStore`. */
  constructor(meter: MemoryMeter, loadsLazily = false) {
    this.#meter = meter;
    this.#loadsLazily = loadsLazily;
    // Random, so that files of two stores never pass for the same file.
    this.#tree = { dev: 1 + Math.floor(Math.random() * 2 ** 30), meter, linked: undefined };
    this.#root = new DirectoryNode(this.#tree, this.#lastIno, 0o755);
  }

  /** Gives an image of the files as they are now, at the cost of what has changed since the last. */
  freeze(): TreeImage {
    const { dev, linked } = this.#tree;
    if (!this.#root.image || (linked && !linked.image)) for (const _ of this.freezeInSteps());
    const [root, listing] = [this.#root.image, linked?.image?.listing];
    if (!root) throw new Error("the root has no image");
    if (this.#image?.root !== root || this.#image.linked !== listing)
      this.#image = { dev, lastIno: this.#lastIno, root, linked: listing };
    return this.#image;
  }

  /** Does the work of `freeze` ahead, for a caller that pauses between steps. Each gives the number of names done. */
  *freezeInSteps(): Generator<number> {
    const pending = this.#tree.linked ? [this.#root, this.#tree.linked] : [this.#root];
    for (let directory = pending.at(-1); directory; directory = pending.at(-1)) {
      if (directory.image) pending.pop();
      else yield directory.freezeSome(pending);
    }
  }

  /** Whether `freeze` has nothing to do. */
  get isFrozen(): boolean {
    const { linked } = this.#tree;
    return this.#root.image !== undefined && (!linked || linked.image !== undefined);
  }

  /** Like `restore`, for an image that other stores start from too. This one keeps its own device number. */
  startFrom(image: TreeImage): void {
    this.restore({ ...image, dev: this.#tree.dev });
  }

  /** Replaces all the files at once. A file that is open is no longer among them. */
  restore(image: TreeImage): void {
    const meter = this.#meter;
    const [before, after] = [this.freeze(), image].map(({ root, linked }) => totalsOf([root.listing, linked]));
    meter.charge(after.heap + after.bytes - before.heap - before.bytes);
    meter.offHeap += after.bytes - before.bytes;
    const tree: Tree = { dev: image.dev, meter, linked: undefined };
    if (image.linked) tree.linked = DirectoryNode.thaw(tree, { ...image.root, listing: image.linked });
    this.#tree = tree;
    this.#lookup.forget();
    this.#root = DirectoryNode.thaw(tree, image.root);
    this.#lastIno = image.lastIno;
    this.#image = image;
  }

  stat(path: Bytes): Stat | undefined {
    return this.#find(path)?.stat();
  }

  allows(path: Bytes, access: Access): boolean {
    return this.#find(path)?.allows(access) ?? false;
  }

  list(path: Bytes): DirectoryEntry[] {
    const node = this.#get(path);
    if (node.kind !== "directory") throw new SystemError("ENOTDIR");
    node.require("read");
    const entries: DirectoryEntry[] = [];
    node.all().forEach(({ kind }, name) => {
      entries.push({ name, kind });
    });
    return entries;
  }

  peekDirectory(path: Bytes): DirectoryEntry[] {
    return this.list(path);
  }

  peekStat(path: Bytes): Stat | undefined {
    return this.stat(path);
  }

  isPlainDirectory(path: Bytes): boolean {
    return this.#find(path)?.kind === "directory";
  }

  peekFile(path: Bytes): Bytes | undefined {
    const node = this.#find(path);
    return node?.kind === "file" && node.allows("read") && node.size < CHUNK_SIZE
      ? node.read(0, CHUNK_SIZE)
      : undefined;
  }

  open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile> {
    const node = this.#find(path);
    if (!node) {
      if (!flags.create) throw new SystemError("ENOENT");
      return new RegularFile(this.createFile(path, flags.mode ?? 0o666).open(), flags);
    }
    if (flags.exclusive) throw new SystemError("EEXIST");
    if (node.kind === "directory") throw new SystemError("EISDIR");
    if (node.kind === "symlink") throw new SystemError("ELOOP");
    if (flags.read) node.require("read");
    if (flags.write) node.require("write");
    if (node.kind === "fifo") return node.pipe.connect(flags.read ?? false, flags.write ?? false, waiter);
    if (flags.truncate) node.truncate(0);
    return new RegularFile(this.#loadsLazily ? loading(node.open()) : node.open(), flags);
  }

  createFile(path: Bytes, mode: number): FileNode {
    const file = new FileNode(this.#tree.dev, ++this.#lastIno, mode, this.#meter);
    this.#create(path, file);
    return file;
  }

  mkdir(path: Bytes, mode: number): void {
    this.#create(path, new DirectoryNode(this.#tree, ++this.#lastIno, mode));
  }

  mkfifo(path: Bytes, mode: number): void {
    this.#create(path, new FifoNode(this.#tree.dev, ++this.#lastIno, mode));
  }

  symlink(target: Bytes, path: Bytes): void {
    this.#create(path, new LinkNode(this.#tree.dev, ++this.#lastIno, detach(target)));
  }

  link(existing: Bytes, path: Bytes): void {
    const node = this.#get(existing);
    if (node.kind === "directory" && !this.#find(path)) throw new SystemError("EPERM");
    this.#create(path, node);
  }

  readlink(path: Bytes): Bytes {
    const node = this.#get(path);
    if (node.kind !== "symlink") throw new SystemError("EINVAL");
    return node.target;
  }

  rmdir(path: Bytes): void {
    const slot = this.#slot(path);
    if (!slot.node) throw new SystemError("ENOENT");
    slot.parent.require("write");
    requireEmptyDirectory(slot.node);
    this.#remove(slot);
  }

  unlink(path: Bytes): void {
    const slot = this.#slot(path);
    if (!slot.node) throw new SystemError("ENOENT");
    slot.parent.require("write");
    if (slot.node.kind === "directory") throw new SystemError("EISDIR");
    this.#remove(slot);
  }

  rename(from: Bytes, to: Bytes): void {
    const source = this.#slot(from);
    const target = this.#slot(to);
    const { node } = source;
    if (!node) throw new SystemError("ENOENT");
    if (node === target.node) return;
    if (isWithin(from, to)) throw new SystemError("EINVAL");
    if (isWithin(to, from)) throw new SystemError("ENOTEMPTY");
    source.parent.require("write");
    target.parent.require("write");
    if (target.node && node.kind === "directory") requireEmptyDirectory(target.node);
    else if (target.node?.kind === "directory") throw new SystemError("EISDIR");
    // The extra link keeps the contents while the file has no name; freeing first lets a full store rename.
    node.links++;
    this.#remove(target);
    this.#remove(source);
    this.#add(target, node);
    node.links--;
  }

  chmod(path: Bytes, mode: number): void {
    const node = this.#get(path);
    if (node.kind === "directory") this.#lookup.forget();
    node.mode = mode & 0o7777;
    node.ctimeMs = Date.now();
    node.touch();
  }

  setTimes(path: Bytes, atimeMs: number, mtimeMs: number): void {
    Object.assign(this.#get(path), { atimeMs, mtimeMs, ctimeMs: Date.now() }).touch();
  }

  #find(path: Bytes): Inode | undefined {
    return this.#lookup.find(this.#root, path);
  }

  #get(path: Bytes): Inode {
    const node = this.#find(path);
    if (!node) throw new SystemError("ENOENT");
    return node;
  }

  #slot(path: Bytes): Slot {
    if (path === "/") throw new SystemError("EBUSY");
    const slash = path.lastIndexOf("/");
    const parent = this.#lookup.findDirectory(this.#root, path.slice(0, slash));
    if (!parent) throw new SystemError("ENOENT");
    if (parent.kind !== "directory") throw new SystemError("ENOTDIR");
    parent.require("execute");
    const name = path.slice(slash + 1);
    return { parent, name, node: parent.get(name) };
  }

  #create(path: Bytes, node: Inode): void {
    const slot = path === "/" ? undefined : this.#slot(path);
    if (!slot || slot.node) throw new SystemError("EEXIST");
    slot.parent.require("write");
    this.#add(slot, node);
  }

  #add({ parent, name }: Slot, node: Inode): void {
    const { parent: home, name: firstName } = node;
    const becomesLinked = home !== undefined && home !== this.#tree.linked;
    if (becomesLinked) this.#tree.linked ??= new DirectoryNode(this.#tree, 0, 0);
    // Looking the number up loads its place, which must come before any change.
    if (becomesLinked && this.#tree.linked?.get(String(node.ino))) throw new SystemError("EIO");
    this.#meter.charge((becomesLinked ? 2 : 1) * ENTRY_COST + (node.links === 0 ? extraCost(node) : 0));
    node.touch();
    if (becomesLinked) {
      home.noteChange(firstName);
      home.touch();
      node.parent = undefined;
      this.#tree.linked?.set(String(node.ino), node);
    }
    parent.set(name, node);
    parent.modified();
    node.links++;
    node.ctimeMs = parent.ctimeMs;
  }

  #remove({ parent, name, node }: Slot): void {
    if (!node) return;
    if (node.kind === "directory") this.#lookup.forget(node);
    parent.delete(name);
    parent.modified();
    node.unlinked();
    const wasLinked = node.links === 0 && node.parent !== undefined;
    if (wasLinked) this.#tree.linked?.delete(node.name);
    this.#meter.charge(-(wasLinked ? 2 : 1) * ENTRY_COST - (node.links === 0 ? extraCost(node) : 0));
  }
}

function loading(file: Handle): Handle {
  return {
    read: (position, size) => whenLoaded(() => file.read(position, size)),
    write: (position, data) => whenLoaded(() => file.write(position, data)),
    truncate: (size) => whenLoaded(() => file.truncate(size)),
    stat: () => file.stat(),
    close: () => file.close(),
  };
}

function requireEmptyDirectory(node: Inode): void {
  if (node.kind !== "directory") throw new SystemError("ENOTDIR");
  if (node.size > 0) throw new SystemError("ENOTEMPTY");
}
