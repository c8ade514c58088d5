import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { hasCode } from "../../kernel/errno.ts";
import type { Stat, Store } from "../../kernel/filesystem.ts";
import { limitReached } from "../../kernel/unwind.ts";
import { Pace } from "../pace.ts";
import {
  type Attributes,
  type DirectoryImage,
  ENTRY_COST,
  type Entry,
  type Listing,
  type NodeImage,
  PAGE_SIZE,
  Page,
  type PlacedPage,
  type TreeImage,
} from "./image.ts";
import { type Edit, entriesOf, findEntry, withEdits } from "./listing.ts";

/** A file that changed this shortly before a scan may change again within the same tick of the disk's clock. */
const CLOCK_TICK_MS = 20;
const ATTRIBUTES = ["ino", "mode", "links", "mtimeMs", "ctimeMs"] as const;

/** Makes images of a store that others write to, such as a directory of the host. It reads only files that have changed. */
export class Scanner {
  readonly #store: Store;
  readonly #limit: number;
  readonly #pace = new Pace();
  #last: TreeImage | undefined;
  #lastAt = 0;
  #linked = new Map<Bytes, Entry>();
  #lastIno = 0;
  #weight = 0;

  constructor(store: Store, limit: number) {
    this.#store = store;
    this.#limit = limit;
  }

  /** One scan must end before the next begins. */
  async scan(): Promise<TreeImage> {
    const startedAt = Date.now();
    const last = this.#last;
    this.#linked = new Map();
    this.#weight = 0;
    const stat = await this.#store.stat("/");
    if (!stat) throw new Error("the session's temporary directory is gone");
    const root = await this.#withAccess("/", stat, () => this.#directory("/", stat, last?.root));
    const linked = updated(last?.linked, this.#linked);
    const isSame = last && root === last.root && linked === last.linked;
    this.#last = isSame ? last : { dev: stat.dev, lastIno: this.#lastIno, root, linked };
    this.#lastAt = startedAt;
    return this.#last;
  }

  async #directory(path: Bytes, stat: Stat, last: Entry | undefined): Promise<DirectoryImage> {
    const former = last?.kind === "directory" ? last : undefined;
    const entries = new Map<Bytes, Entry>();
    for (const { name } of await this.#store.list(path)) {
      await this.#pace.step();
      try {
        const entry = await this.#entry(joinPath(path, name), findEntry(former?.listing, name));
        if (entry) entries.set(name, entry);
      } catch (error) {
        // A job has just removed it.
        if (!hasCode(error, "ENOENT")) throw error;
      }
    }
    const listing = updated(former?.listing, entries);
    const attributes = this.#attributesOf(stat);
    if (former && former.listing === listing && isAlike(former, attributes)) return former;
    const subdirectories = [...entries.values()].filter(({ kind }) => kind === "directory").length;
    return { kind: "directory", ...attributes, subdirectories, listing };
  }

  async #entry(path: Bytes, last: Entry | undefined): Promise<Entry | undefined> {
    const stat = await this.#store.stat(path);
    this.#count(ENTRY_COST);
    if (stat?.kind === "directory") return this.#withAccess(path, stat, () => this.#directory(path, stat, last));
    if (!stat || stat.nlink === 1) return stat && this.#node(path, stat, last);
    const key = String(stat.ino);
    const node = this.#linked.get(key) ?? (await this.#node(path, stat, findEntry(this.#last?.linked, key)));
    if (!node) return undefined;
    this.#linked.set(key, node);
    return last?.kind === "hardlink" && last.ino === stat.ino ? last : { kind: "hardlink", ino: stat.ino };
  }

  /** Sockets and devices are left out. */
  async #node(path: Bytes, stat: Stat, last: Entry | undefined): Promise<NodeImage | undefined> {
    const { kind, size } = stat;
    const attributes = this.#attributesOf(stat);
    if (last?.kind === kind && isAlike(last, attributes) && stat.ctimeMs < this.#lastAt - CLOCK_TICK_MS) {
      if (last.kind === "file") for (const [, page] of last.pages) this.#count(page.length);
      return last;
    }
    if (kind === "symlink") return { kind, ...attributes, target: await this.#store.readlink(path) };
    if (kind === "fifo") return { kind, ...attributes };
    if (kind !== "file") return undefined;
    const known = new Map(last?.kind === "file" ? last.pages : []);
    return {
      kind,
      ...attributes,
      size,
      pages: await this.#withAccess(path, stat, () => this.#pages(path, size, known)),
    };
  }

  async #pages(path: Bytes, size: number, known: ReadonlyMap<number, Page>): Promise<PlacedPage[]> {
    const pages: PlacedPage[] = [];
    let index = 0;
    let pending = "";
    const addPage = (): void => {
      const data = pending.slice(0, Math.max(0, Math.min(PAGE_SIZE, size - index * PAGE_SIZE)));
      pending = pending.slice(PAGE_SIZE);
      if (/[^\0]/.test(data)) {
        this.#count(data.length);
        const [bytes, former] = [toBuffer(data), known.get(index)];
        pages.push([index, former?.value.equals(bytes) ? former : new Page(bytes.length, bytes)]);
      }
      index++;
    };
    for await (const chunk of this.#pace.chunksOf(this.#store, path)) {
      pending += chunk;
      if (pending.length >= PAGE_SIZE) addPage();
      if (index * PAGE_SIZE >= size) break;
    }
    addPage();
    return pages;
  }

  /** Its owner may have made it unreadable. */
  async #withAccess<T>(path: Bytes, { kind, mode }: Stat, read: () => Promise<T>): Promise<T> {
    const needed = kind === "directory" ? 0o500 : 0o400;
    if ((mode & needed) === needed) return read();
    await this.#store.chmod(path, mode | needed);
    try {
      return await read();
    } finally {
      await this.#store.chmod(path, mode);
    }
  }

  #attributesOf({ kind, ino, mode, nlink, atimeMs, mtimeMs, ctimeMs }: Stat): Attributes {
    this.#lastIno = Math.max(this.#lastIno, ino);
    return { ino, mode, links: kind === "directory" ? 1 : nlink, atimeMs, mtimeMs, ctimeMs };
  }

  #count(weight: number): void {
    this.#weight += weight;
    if (this.#weight > this.#limit) throw limitReached("maxMemorySize", this.#limit);
  }
}

function isAlike(a: Attributes, b: Attributes): boolean {
  return ATTRIBUTES.every((name) => a[name] === b[name]);
}

/** The same listing, if it has just these entries. */
function updated(listing: Listing | undefined, entries: ReadonlyMap<Bytes, Entry>): Listing | undefined {
  const edits: Edit[] = [...entries].filter(([name, entry]) => findEntry(listing, name) !== entry);
  for (const [name] of entriesOf(listing)) if (!entries.has(name)) edits.push([name, undefined]);
  return withEdits(listing, edits);
}
