import { Buffer } from "#runtime/buffer";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { andThen } from "../../../base/maybe.ts";
import {
  type Bucket,
  type Entry,
  type FileImage,
  Listing,
  PAGE_SIZE,
  Page,
  type PlacedPage,
  type Totals,
  type TreeImage,
  totalsOf,
} from "../../../fs/image/image.ts";
import { BRANCHES, DEEPEST } from "../../../fs/image/listing.ts";
import { LARGEST_FILE } from "../../../fs/inode.ts";
import { describeText, readNames, readTarget } from "./names.ts";
import { type Document, hashOf, type ObjectReader, type ObjectWriter, type Refer } from "./objects.ts";
import { isCut } from "./vault.ts";

// How trees of files are written and read.

/** A page up to this length lies in its directory's document. */
const LONGEST_INLINE = 256;
const TOTALS = ["names", "hardlinks", "heap", "bytes"] as const;

/** Writes what a tree refers to. After that, `describeTree` can name it in a document. */
export async function writeTree(writer: ObjectWriter, { root, linked }: TreeImage): Promise<void> {
  await writeListing(writer, root.listing);
  await writeListing(writer, linked);
}

export async function writeListing(writer: ObjectWriter, listing: Listing | undefined): Promise<void> {
  if (!listing || writer.known(listing)) return;
  // Waiting also empties the stack, which directories may be too deep for.
  const bucket = await listing.load();
  if (Array.isArray(bucket)) for (const branch of bucket) await writeListing(writer, branch);
  else {
    for (const entry of bucket.values()) {
      if (entry.kind === "directory") await writeListing(writer, entry.listing);
      else if (entry.kind === "file" && !isInline(writer, entry)) await writePages(writer, entry);
    }
  }
  const describe = (refer: Refer): unknown =>
    Array.isArray(bucket)
      ? { branches: bucket.map((branch) => describeListing(writer, refer, branch)) }
      : {
          entries: Array.from(bucket, ([name, entry]) => [
            describeText(writer.vault, name),
            ...describeEntry(writer, refer, entry),
          ]),
        };
  writer.note(listing, writer.document(describe));
  await writer.pacer.tick(32);
}

function isInline(writer: ObjectWriter, { size, pages }: FileImage): boolean {
  const bytes = pages[0]?.[1].loaded;
  return size <= LONGEST_INLINE && bytes !== undefined && !writer.vault.cutOut("", bytes, "");
}

async function writePages(writer: ObjectWriter, { pages }: FileImage): Promise<void> {
  const { vault } = writer;
  const neighbours = new Map(vault.isEmpty ? [] : pages);
  const edge = async (index: number, start: number): Promise<Bytes> =>
    (await neighbours.get(index)?.load())?.toString("latin1", start, start + vault.reach) ?? "";
  for (const [index, page] of pages) {
    if (writer.known(page)) continue;
    const bytes = page.loaded ?? (await page.load());
    const blanked = vault.isEmpty
      ? undefined
      : vault.cutOut(await edge(index - 1, Math.max(0, PAGE_SIZE - vault.reach)), bytes, await edge(index + 1, 0));
    if (!blanked) page.digest ??= hashOf(bytes);
    writer.note(page, blanked ? writer.add(blanked) : writer.add(bytes, page.digest));
    if (writer.pacer.spend(1 + (page.length >> 8))) await writer.pacer.yield();
  }
}

export function describeTree(writer: ObjectWriter, refer: Refer, { dev, lastIno, root, linked }: TreeImage): object {
  return { dev, lastIno, root: describeEntry(writer, refer, root), linked: describeListing(writer, refer, linked) };
}

export function describeListing(writer: ObjectWriter, refer: Refer, listing: Listing | undefined): unknown {
  return listing ? [refer.document(writer.known(listing) ?? ""), ...TOTALS.map((name) => listing.totals[name])] : null;
}

function describeEntry(writer: ObjectWriter, refer: Refer, entry: Entry): unknown[] {
  if (entry.kind === "hardlink") return [entry.kind, entry.ino];
  const fields: unknown[] = [
    entry.kind,
    entry.ino,
    entry.mode,
    entry.links,
    entry.atimeMs,
    entry.mtimeMs,
    entry.ctimeMs,
  ];
  if (entry.kind === "directory") fields.push(entry.subdirectories, describeListing(writer, refer, entry.listing));
  else if (entry.kind === "symlink") fields.push(describeText(writer.vault, entry.target));
  else if (entry.kind === "file") {
    const pages = entry.pages.map(([index, page]) => {
      const hash = writer.known(page);
      return [index, page.length, hash ? refer.page(hash) : page.value.toString("latin1")];
    });
    fields.push(entry.size, pages);
  }
  return fields;
}

export function readTree(
  reader: ObjectReader,
  from: Document,
  { dev, lastIno, ...rest }: Record<string, unknown>,
): TreeImage {
  const root = readEntry(reader, from, from.list(rest.root));
  if (root.kind !== "directory") return from.refuse();
  return {
    dev: from.natural(dev),
    lastIno: from.natural(lastIno),
    root,
    linked: readListing(reader, from, rest.linked),
  };
}

/** It is loaded when it is needed, and must then have the totals that were claimed for it. `way` lists the branches to it. */
export function readListing(
  reader: ObjectReader,
  from: Document,
  value: unknown,
  way: readonly number[] = [],
): Listing | undefined {
  if (value === null) return undefined;
  const [index, names, hardlinks, heap, bytes] = from.list(value).map((field) => from.natural(field));
  const totals: Totals = { names, hardlinks, heap, bytes: from.natural(bytes) };
  const hash = names > 0 && way.length <= DEEPEST ? from.document(index) : from.refuse();
  return lazyListing(reader, hash, totals, way);
}

function lazyListing(reader: ObjectReader, hash: string, totals: Totals, way: readonly number[]): Listing {
  const fetch = async (): Promise<Bucket> => {
    const bucket = readBucket(reader, await reader.document(hash), way);
    const found = totalsOf(bucket);
    if (TOTALS.some((name) => found[name] !== totals[name]))
      throw reader.damaged("a directory's size is not as stated");
    return bucket;
  };
  return reader.at(hash, new Listing(totals, undefined, fetch));
}

function readBucket(reader: ObjectReader, from: Document, way: readonly number[]): Bucket {
  const { branches, entries } = from.fields;
  if (branches !== undefined) {
    const listings = from.list(branches).map((branch, at) => readListing(reader, from, branch, [...way, at]));
    return listings.length === BRANCHES ? listings : from.refuse();
  }
  const leaf = new Map<Bytes, Entry>();
  const rows = from.list(entries).map((entry) => from.list(entry));
  const names = readNames(
    reader.vault,
    from,
    rows.map((fields) => fields[0]),
    way,
  );
  for (let at = 0; at < rows.length; at++) leaf.set(names[at], readEntry(reader, from, rows[at].slice(1)));
  return leaf;
}

function readEntry(reader: ObjectReader, from: Document, fields: unknown[]): Entry {
  const [kind, first, second] = [fields[0], fields[7], fields[8]];
  const ino = from.natural(fields[1]);
  if (kind === "hardlink") return { kind, ino };
  const [mode, links] = [from.natural(fields[2]) & 0o7777, from.natural(fields[3])];
  const [atimeMs, mtimeMs, ctimeMs] = [timeOf(fields[4]), timeOf(fields[5]), timeOf(fields[6])];
  if (kind === "file") {
    const size = from.natural(first, LARGEST_FILE);
    return { kind, ino, mode, links, atimeMs, mtimeMs, ctimeMs, size, pages: readPages(reader, from, second, size) };
  }
  const attributes = { ino, mode, links, atimeMs, mtimeMs, ctimeMs };
  if (kind === "symlink") return { kind, ...attributes, target: readTarget(reader.vault, from, first) };
  if (kind === "fifo") return { kind, ...attributes };
  if (kind !== "directory") return from.refuse();
  return { kind, ...attributes, subdirectories: from.natural(first), listing: readListing(reader, from, second) };
}

/** JSON has null for a time that is no finite number. */
function timeOf(value: unknown): number {
  return typeof value === "number" ? value : 0;
}

function readPages(reader: ObjectReader, from: Document, value: unknown, size: number): PlacedPage[] {
  const pages = from.list(value).map((placed): PlacedPage => {
    const fields = from.list(placed);
    const [index, content] = [from.natural(fields[0]), fields[2]];
    const length = from.natural(fields[1], Math.min(PAGE_SIZE, size - index * PAGE_SIZE)) || from.refuse();
    if (typeof content !== "string") return [index, lazyPage(reader, from.page(content), length)];
    return content.length === length ? [index, new Page(length, toBuffer(content))] : from.refuse();
  });
  return pages.length < 2 || new Map(pages).size === pages.length ? pages : from.refuse();
}

function lazyPage(reader: ObjectReader, hash: string, length: number): Page {
  const page: Page = new Page(length, undefined, () =>
    andThen(reader.object(hash), (object) => {
      if (object.length < length) throw reader.damaged("a file's size is not as stated");
      // A copy, so that the page neither keeps a whole snapshot alive nor changes with it.
      const bytes = Buffer.allocUnsafe(length);
      bytes.set(object.length > length ? object.subarray(0, length) : object);
      const cuts = object.length > length ? reader.parse(object.subarray(length)) : undefined;
      if (cuts === undefined) page.digest = hash;
      else if (!Array.isArray(cuts) || !cuts.every(isCut)) throw reader.damaged("a file's size is not as stated");
      else for (const cut of cuts) reader.vault.putBack(bytes, cut);
      return bytes;
    }),
  );
  return reader.at(hash, page);
}
