import { type Bytes, detach } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import { isWithin } from "../base/path.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../kernel/filesystem.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import { CHUNK_SIZE, type OpenFile, type Waiter } from "../kernel/open-file.ts";
import { RegularFile } from "../kernel/regular-file.ts";
import { DirectoryNode, FifoNode, FileNode, type Inode, LinkNode } from "./inode.ts";

/** Roughly what a name and its inode take on the heap, so that empty files count against the limit too. */
const ENTRY_COST = 512;

interface Slot {
  readonly parent: DirectoryNode;
  readonly name: Bytes;
  readonly node: Inode | undefined;
}

/** A tree of files in memory. Its errors are those that Linux gives an owner who is not root. */
export class MemoryStore implements Store {
  readonly #meter: MemoryMeter;
  // Random, so that files of two stores never pass for the same file.
  readonly #dev = 1 + Math.floor(Math.random() * 2 ** 30);
  #lastIno = 2;
  readonly #root = new DirectoryNode(this.#dev, this.#lastIno, 0o755);

  constructor(meter: MemoryMeter) {
    this.#meter = meter;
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
    node.entries.forEach(({ kind }, name) => {
      entries.push({ name, kind });
    });
    return entries;
  }

  peekDirectory(path: Bytes): DirectoryEntry[] {
    return this.list(path);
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
    return new RegularFile(node.open(), flags);
  }

  createFile(path: Bytes, mode: number): FileNode {
    const file = new FileNode(this.#dev, ++this.#lastIno, mode, this.#meter);
    this.#create(path, file);
    return file;
  }

  mkdir(path: Bytes, mode: number): void {
    this.#create(path, new DirectoryNode(this.#dev, ++this.#lastIno, mode));
  }

  mkfifo(path: Bytes, mode: number): void {
    this.#create(path, new FifoNode(this.#dev, ++this.#lastIno, mode));
  }

  symlink(target: Bytes, path: Bytes): void {
    this.#create(path, new LinkNode(this.#dev, ++this.#lastIno, detach(target)));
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
    node.mode = mode & 0o7777;
    node.ctimeMs = Date.now();
  }

  setTimes(path: Bytes, atimeMs: number, mtimeMs: number): void {
    Object.assign(this.#get(path), { atimeMs, mtimeMs, ctimeMs: Date.now() });
  }

  #find(path: Bytes): Inode | undefined {
    let node: Inode | undefined = this.#root;
    for (let start = 1; node && start < path.length; ) {
      if (node.kind !== "directory") return undefined;
      node.require("execute");
      const slash = path.indexOf("/", start);
      const end = slash < 0 ? path.length : slash;
      node = node.entries.get(path.slice(start, end));
      start = end + 1;
    }
    return node;
  }

  #get(path: Bytes): Inode {
    const node = this.#find(path);
    if (!node) throw new SystemError("ENOENT");
    return node;
  }

  #slot(path: Bytes): Slot {
    if (path === "/") throw new SystemError("EBUSY");
    const slash = path.lastIndexOf("/");
    const parent = this.#get(path.slice(0, slash));
    if (parent.kind !== "directory") throw new SystemError("ENOTDIR");
    parent.require("execute");
    const name = path.slice(slash + 1);
    return { parent, name, node: parent.entries.get(name) };
  }

  #create(path: Bytes, node: Inode): void {
    const slot = path === "/" ? undefined : this.#slot(path);
    if (!slot || slot.node) throw new SystemError("EEXIST");
    slot.parent.require("write");
    this.#add(slot, node);
  }

  #add({ parent, name }: Slot, node: Inode): void {
    this.#meter.charge(entryCost(node));
    parent.entries.set(detach(name), node);
    if (node.kind === "directory") parent.subdirectories++;
    parent.modified();
    node.links++;
    node.ctimeMs = parent.ctimeMs;
  }

  #remove({ parent, name, node }: Slot): void {
    if (!node) return;
    this.#meter.charge(-entryCost(node));
    parent.entries.delete(name);
    if (node.kind === "directory") parent.subdirectories--;
    parent.modified();
    node.unlinked();
  }
}

function entryCost(node: Inode): number {
  if (node.kind === "fifo") return ENTRY_COST + CHUNK_SIZE;
  return ENTRY_COST + (node.kind === "symlink" ? node.target.length : 0);
}

function requireEmptyDirectory(node: Inode): void {
  if (node.kind !== "directory") throw new SystemError("ENOTDIR");
  if (node.entries.size > 0) throw new SystemError("ENOTEMPTY");
}
