import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import { type Bucket, type Entry, Listing, type NodeImage, type TreeImage, totalsOf } from "./image.ts";
import { isSame, NotLoaded, whenLoaded } from "./part.ts";

const LARGEST_LEAF = 32;
export const BRANCHES = 16;
/** The hash has this many digits. */
export const DEEPEST = 8;

/** With no entry, the name is removed. */
export type Edit = readonly [name: Bytes, entry: Entry | undefined];

/** A hexadecimal digit of the name's 32-bit FNV-1a hash, counting from the highest. Stored sessions depend on it. */
function branchOf(name: Bytes, depth: number): number {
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
  const listings = listing ? [listing] : [];
  for (const next of listings) {
    const bucket = next.loaded;
    if (!bucket) missing.push(next);
    else if (Array.isArray(bucket)) listings.push(...bucket.filter((branch) => branch !== undefined));
    else for (const entry of bucket) entries.push(entry);
  }
  if (missing.length > 0) throw new NotLoaded(() => Promise.all(missing.map((part) => part.load())));
  return entries;
}

/** Gives a new listing, which shares the buckets that the edits do not reach. */
export function withEdits(listing: Listing | undefined, edits: readonly Edit[], depth = 0): Listing | undefined {
  if (edits.length === 0) return listing;
  const bucket = listing?.value;
  if (Array.isArray(bucket)) return listingOf(editBranches(bucket, edits, depth));
  const leaf = new Map(bucket);
  for (const [name, entry] of edits) {
    if (entry) leaf.set(name, entry);
    else leaf.delete(name);
  }
  return listingOf(leaf.size <= LARGEST_LEAF || depth === DEEPEST ? leaf : editBranches([], leaf, depth));
}

function editBranches(branches: readonly (Listing | undefined)[], edits: Iterable<Edit>, depth: number): Bucket {
  const groups = Array.from({ length: BRANCHES }, (): Edit[] => []);
  for (const edit of edits) groups[branchOf(edit[0], depth)].push(edit);
  return groups.map((group, index) => withEdits(branches[index], group, depth + 1));
}

function listingOf(bucket: Bucket): Listing | undefined {
  const totals = totalsOf(bucket);
  return totals.names > 0 ? new Listing(totals, bucket) : undefined;
}

export type EntryPair = readonly [name: Bytes, before: Entry | undefined, after: Entry | undefined];

/**
 * The entries that may differ between two listings, a bucket's worth at a time.
 * With `hardlinks`, those that lead to a hard link are among them even where they are the same.
 */
export async function* entryPairs(
  before: Listing | undefined,
  after: Listing | undefined,
  hardlinks: boolean,
): AsyncGenerator<EntryPair[]> {
  const pending = [[before, after]];
  for (const [left, right] of pending) {
    if (isSame(left, right) && !(hardlinks && left?.totals.hardlinks)) continue;
    const [old, now] = [await left?.load(), await right?.load()];
    if ((!old || Array.isArray(old)) && (!now || Array.isArray(now))) {
      for (let index = 0; index < BRANCHES; index++) pending.push([old?.[index], now?.[index]]);
      continue;
    }
    const former = new Map(await whenLoaded(() => entriesOf(left)));
    const pairs: EntryPair[] = [];
    for (const [name, entry] of await whenLoaded(() => entriesOf(right))) {
      if (hardlinks || former.get(name) !== entry) pairs.push([name, former.get(name), entry]);
      former.delete(name);
    }
    for (const [name, entry] of former) pairs.push([name, entry, undefined]);
    yield pairs;
  }
}

/** The inode that an entry stands for. */
export function inodeOf(tree: Pick<TreeImage, "linked">, entry: Entry): NodeImage {
  const node = entry.kind === "hardlink" ? findEntry(tree.linked, String(entry.ino)) : entry;
  if (!node || node.kind === "hardlink") throw new SystemError("EIO");
  return node;
}
