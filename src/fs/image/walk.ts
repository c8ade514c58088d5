import { andThen, attempt } from "../../base/maybe.ts";
import { Pacer } from "../../kernel/pacer.ts";
import { type Bucket, Listing, type Page, type TreeImage } from "./image.ts";

const AT_ONCE = 16;

interface Visitor {
  readonly loadsPages?: boolean;
  each?(part: Listing | Page): void;
}

/** Visits every listing and page of a tree, and waits for a few at a time. It loads the listings. */
async function walk({ root, linked }: TreeImage, visitor: Visitor): Promise<void> {
  const pending: (Listing | Page | undefined)[] = [root.listing, linked];
  const expand = (bucket: Bucket): void => {
    if (Array.isArray(bucket)) pending.push(...bucket);
    for (const entry of Array.isArray(bucket) ? [] : bucket.values()) {
      if (entry.kind === "directory") pending.push(entry.listing);
      else if (entry.kind === "file") for (const [, page] of entry.pages) pending.push(page);
    }
  };
  const pacer = new Pacer();
  while (pending.length > 0) {
    const parts = pending.splice(-AT_ONCE).filter((part) => part !== undefined);
    const visits = parts.map((part) => {
      visitor.each?.(part);
      if (part instanceof Listing) return andThen(part.load(), expand);
      // Thrown from here, a failure would leave the loads that are under way with nobody to hear of theirs.
      return visitor.loadsPages
        ? attempt(
            () => part.load(),
            (error) => Promise.reject(error),
          )
        : undefined;
    });
    const waiting = visits.filter((visit) => visit instanceof Promise);
    if (waiting.length > 0) await Promise.all(waiting);
    if (pacer.spend(AT_ONCE)) await pacer.yield();
  }
}

export function loadTree(tree: TreeImage): Promise<void> {
  return walk(tree, { loadsPages: true });
}

/** Has the parts of `tree` forget where they were stored, but for those that `stored` has too. */
export async function forgetAddresses(tree: TreeImage, stored: TreeImage): Promise<void> {
  const kept = new Set<string | undefined>();
  const forget = (part: Listing | Page): void => {
    if (!kept.has(part.address)) part.address = undefined;
  };
  await walk(stored, { each: ({ address }) => kept.add(address) });
  await walk(tree, { each: forget });
}
