import type { Bytes } from "../base/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import { type Access, type FileKind, SANDBOX_UID, type Stat } from "../kernel/filesystem.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import { Pipe } from "../kernel/pipe.ts";
import type { Handle } from "../kernel/regular-file.ts";
import { Contents } from "./contents.ts";
import type { Attributes, FifoImage, FileImage, SymlinkImage } from "./image/image.ts";

// Sizes are reported as on ext4, which is what `ls -l` and `du` lead people to expect.
export const BLOCK_SIZE = 4096;
export const LARGEST_FILE = 2 ** 44;
export const OWNER_BITS: Readonly<Record<Access, number>> = { read: 0o400, write: 0o200, execute: 0o100 };

/** A directory, as its entries know it. */
interface Parent extends BaseNode<Attributes> {
  noteChange(name: Bytes): void;
}

export abstract class BaseNode<Image extends Attributes> {
  abstract readonly kind: FileKind;
  readonly dev: number;
  readonly ino: number;
  mode: number;
  links = 0;
  ctimeMs = Date.now();
  mtimeMs = this.ctimeMs;
  atimeMs = this.ctimeMs;
  /** How it was when it was last frozen, until it changes. Then its parents lose theirs too. */
  image: Image | undefined;
  /** The directory whose image holds this node's, and the name there. */
  parent: Parent | undefined;
  name: Bytes = "";

  constructor(dev: number, ino: number, mode: number) {
    this.dev = dev;
    this.ino = ino;
    this.mode = mode;
  }

  /** One user owns everything, and is not root. */
  allows(access: Access): boolean {
    return (this.mode & OWNER_BITS[access]) !== 0;
  }

  require(access: Access): void {
    if (!this.allows(access)) throw new SystemError("EACCES");
  }

  /** Takes the times and the count of links from an image of it. */
  take(image: Image): this {
    this.image = image;
    this.links = image.links;
    this.atimeMs = image.atimeMs;
    this.mtimeMs = image.mtimeMs;
    this.ctimeMs = image.ctimeMs;
    return this;
  }

  placeIn(parent: Parent, name: Bytes): void {
    this.parent = parent;
    this.name = name;
  }

  /** Goes with every change, so that the next image has it. */
  touch(): void {
    for (let node: BaseNode<Attributes> | undefined = this; node?.image; node = node.parent) {
      node.image = undefined;
      node.parent?.noteChange(node.name);
    }
  }

  modified(): void {
    this.mtimeMs = this.ctimeMs = Date.now();
    this.touch();
  }

  unlinked(): void {
    this.links--;
    this.touch();
  }

  protected describe(size: number, stored: number, nlink = this.links): Stat {
    const { kind, mode, dev, ino, atimeMs, mtimeMs, ctimeMs } = this;
    const blocks = Math.ceil(stored / BLOCK_SIZE) * (BLOCK_SIZE / 512);
    return { kind, mode, size, blocks, nlink, uid: SANDBOX_UID, gid: SANDBOX_UID, dev, ino, atimeMs, mtimeMs, ctimeMs };
  }
}

/** It is its own handle, and lives on without a name for as long as it is open. */
export class FileNode extends BaseNode<FileImage> implements Handle {
  readonly kind = "file";
  readonly #contents: Contents;
  #opens = 0;

  constructor(dev: number, ino: number, mode: number, meter: MemoryMeter, image?: FileImage) {
    super(dev, ino, mode);
    this.#contents = new Contents(meter, image);
  }

  get size(): number {
    return this.#contents.size;
  }

  open(): Handle {
    this.#opens++;
    return this;
  }

  read(position: number, size: number): Bytes {
    return this.#contents.read(position, size);
  }

  write(position: number | "end", data: Bytes): number {
    const start = position === "end" ? this.#contents.size : position;
    if (start + data.length > LARGEST_FILE) throw new SystemError("EFBIG");
    // A write that meets the memory limit has still written its first pages.
    this.touch();
    this.#contents.write(start, data);
    this.modified();
    return start + data.length;
  }

  truncate(size: number): void {
    if (size > LARGEST_FILE) throw new SystemError("EFBIG");
    this.#contents.truncate(size);
    this.modified();
  }

  stat(): Stat {
    return this.describe(this.#contents.size, this.#contents.stored);
  }

  freeze(): FileImage {
    const { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs, size } = this;
    this.image ??= { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs, size, pages: this.#contents.freeze() };
    return this.image;
  }

  close(): void {
    this.#opens--;
    this.#freeIfUnreachable();
  }

  override unlinked(): void {
    super.unlinked();
    this.#freeIfUnreachable();
  }

  #freeIfUnreachable(): void {
    if (this.links === 0 && this.#opens === 0) this.#contents.truncate(0);
  }
}

export class LinkNode extends BaseNode<SymlinkImage> {
  readonly kind = "symlink";
  readonly target: Bytes;

  constructor(dev: number, ino: number, target: Bytes) {
    super(dev, ino, 0o777);
    this.target = target;
  }

  stat(): Stat {
    return this.describe(this.target.length, 0);
  }

  freeze(): SymlinkImage {
    const { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs, target } = this;
    this.image ??= { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs, target };
    return this.image;
  }
}

export class FifoNode extends BaseNode<FifoImage> {
  readonly kind = "fifo";
  readonly pipe = new Pipe();

  stat(): Stat {
    return this.describe(0, 0);
  }

  freeze(): FifoImage {
    const { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs } = this;
    this.image ??= { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs };
    return this.image;
  }
}
