import type { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import { Part } from "./part.ts";

// An image is a tree of files at one moment. It never changes, so later images share all that has stayed the same.

export const PAGE_SIZE = 256 * 1024;
/** Roughly what a name and its inode take on the heap, so that empty files count against the limit too. */
export const ENTRY_COST = 512;

/** Up to `PAGE_SIZE` bytes of a file. What lies between its end and the next page reads as zeros. */
export class Page extends Part<Buffer> {
  readonly length: number;
  /** The SHA-256 of its bytes, once a snapshot has needed it. */
  digest: string | undefined;

  constructor(length: number, bytes: Buffer | undefined, fetch?: () => Maybe<Buffer>) {
    super(bytes, fetch);
    this.length = length;
  }
}

/** A page with its place in the file, counted in pages. */
export type PlacedPage = readonly [index: number, page: Page];

export interface Attributes {
  readonly ino: number;
  readonly mode: number;
  readonly links: number;
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
}

export interface FileImage extends Attributes {
  readonly kind: "file";
  readonly size: number;
  readonly pages: readonly PlacedPage[];
}

export interface DirectoryImage extends Attributes {
  readonly kind: "directory";
  readonly subdirectories: number;
  /** Undefined if it is empty. */
  readonly listing: Listing | undefined;
}

export interface SymlinkImage extends Attributes {
  readonly kind: "symlink";
  readonly target: Bytes;
}

export interface FifoImage extends Attributes {
  readonly kind: "fifo";
}

export type NodeImage = FileImage | DirectoryImage | SymlinkImage | FifoImage;

/** What a name stands for. An inode that has had several names lies in the tree's `linked`, under its number. */
export type Entry = NodeImage | { readonly kind: "hardlink"; readonly ino: number };

export interface TreeImage {
  readonly dev: number;
  readonly lastIno: number;
  readonly root: DirectoryImage;
  readonly linked: Listing | undefined;
}

/** What is known of a listing without loading it. All but `names` take in its subdirectories. */
export interface Totals {
  names: number;
  hardlinks: number;
  /** What counts against the memory limit, on the heap and in pages. */
  heap: number;
  bytes: number;
}

/** A few entries by name, or for a large directory, 16 smaller listings by a digit of the name's hash. */
export type Bucket = ReadonlyMap<Bytes, Entry> | (Listing | undefined)[];

/** A directory's entries. A change copies only the buckets on the way to one name. */
export class Listing extends Part<Bucket> {
  readonly totals: Readonly<Totals>;

  constructor(totals: Totals, bucket: Bucket | undefined, fetch?: () => Promise<Bucket>) {
    super(bucket, fetch);
    this.totals = totals;
  }
}

export function totalsOf(bucket: Bucket): Totals {
  const totals = { names: 0, hardlinks: 0, heap: 0, bytes: 0 };
  const include = (listing: Listing | undefined): void => {
    totals.hardlinks += listing?.totals.hardlinks ?? 0;
    totals.heap += listing?.totals.heap ?? 0;
    totals.bytes += listing?.totals.bytes ?? 0;
  };
  if (Array.isArray(bucket)) {
    for (const listing of bucket) {
      totals.names += listing?.totals.names ?? 0;
      include(listing);
    }
    return totals;
  }
  totals.names = bucket.size;
  for (const entry of bucket.values()) {
    totals.heap += ENTRY_COST + extraCost(entry);
    if (entry.kind === "directory") include(entry.listing);
    else if (entry.kind === "file") totals.bytes += bytesIn(entry.pages);
    else if (entry.kind === "hardlink") totals.hardlinks++;
  }
  return totals;
}

/** What an inode takes on the heap beyond `ENTRY_COST`. */
export function extraCost(node: { readonly kind: string; readonly target?: Bytes }): number {
  return node.kind === "fifo" ? CHUNK_SIZE : (node.target?.length ?? 0);
}

export function bytesIn(pages: readonly PlacedPage[]): number {
  let bytes = 0;
  for (const placed of pages) bytes += placed[1].length;
  return bytes;
}

/** What the whole tree counts against the memory limit. */
export function weightOf({ root, linked }: TreeImage): number {
  const { heap, bytes } = totalsOf([root.listing, linked]);
  return heap + bytes;
}
