import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import { type Bucket, type Entry, Listing, type NodeImage, type TreeImage, totalsOf } from "./image.ts";
import { NotLoaded } from "./part.ts";

const LARGEST_LEAF = 96;
export const BRANCHES = 16;
/** The hash has this many digits. */
export const DEEPEST = 8;

/** With no entry, the name is removed. */
export type Edit = readonly [name: Bytes, entry: Entry | undefined];

/** A hexadecimal digit of the name's 32-bit FNV-1a hash, counting from the highest. Stored sessions depend on it. */
export function branchOf(name: Bytes, depth: number): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return (hash >>> (4 * (DEEPEST - 1 - depth))) & (BRANCHES - 1);
}

export function findEntry(listing: Listing | undefined, name: Bytes): Entry | undefined {
  let bucket = listing?.value;
  for (let depth = 0; Array.isArray(bucket); depth++) bucket = bucket[branchOf(name, depth)]?.value;
  return bucket?.get(name);
}

export function entriesOf(listing: Listing | undefined): [Bytes, Entry][] {
  const entries: [Bytes, Entry][] = [];
  const missing: Listing[] = [];
  const listings = [listing];
  for (const next of listings) {
    if (!next) continue;
    const bucket = next.loaded;
    if (!bucket) missing.push(next);
    else if (Array.isArray(bucket)) for (const branch of bucket) listings.push(branch);
    else bucket.forEach((entry, name) => void entries.push([name, entry]));
  }
  if (missing.length > 0) throw new NotLoaded(() => Promise.all(missing.map((part) => part.load())));
  return entries;
}

/** Gives a new listing, which shares the buckets that the edits do not reach. */
export function withEdits(listing: Listing | undefined, edits: readonly Edit[], depth = 0): Listing | undefined {
  if (edits.length === 0) return listing;
  const bucket = listing?.value;
  if (Array.isArray(bucket)) return listingOf(editBranches(bucket, edits, depth));
  // Many new names go straight to their branches.
  if (!bucket && edits.length > LARGEST_LEAF && depth < DEEPEST) return listingOf(editBranches([], edits, depth));
  const leaf = new Map(bucket);
  for (const [name, entry] of edits) {
    if (entry) leaf.set(name, entry);
    else leaf.delete(name);
  }
  return listingOf(leaf.size <= LARGEST_LEAF || depth === DEEPEST ? leaf : editBranches([], leaf, depth));
}

function editBranches(branches: readonly (Listing | undefined)[], edits: Iterable<Edit>, depth: number): Bucket {
  const groups: Edit[][] = [];
  for (let index = 0; index < BRANCHES; index++) groups.push([]);
  for (const edit of edits) groups[branchOf(edit[0], depth)].push(edit);
  return groups.map((group, index) => withEdits(branches[index], group, depth + 1));
}

function listingOf(bucket: Bucket): Listing | undefined {
  const totals = totalsOf(bucket);
  return totals.names > 0 ? new Listing(totals, bucket) : undefined;
}

/** The inode that an entry stands for. */
export function inodeOf(tree: Pick<TreeImage, "linked">, entry: Entry): NodeImage {
  const node = entry.kind === "hardlink" ? findEntry(tree.linked, String(entry.ino)) : entry;
  if (!node || node.kind === "hardlink") throw new SystemError("EIO");
  return node;
}
