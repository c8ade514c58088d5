import type { Stats } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { Pace } from "../../fs/pace.ts";
import { hasCode } from "../../kernel/errno.ts";
import { Pacer } from "../../kernel/pacer.ts";
import { Coverage, SMALL_FILE } from "./coverage.ts";
import type { Objects } from "./objects.ts";
import { parentOf, type Root } from "./root.ts";
import { type Seen, toSeen } from "./stat-cache.ts";
import { type Entry, writeTree } from "./trees.ts";
import type { Watch } from "./watch.ts";

/** How long two changes can share a timestamp: a tick of the kernel's clock, or two seconds on FAT. */
const FINE_TICK_MS = 50;
const COARSE_TICK_MS = 2050;
/** What reading meets when a file is closed to us, or has just been replaced. */
const UNREADABLE = ["EACCES", "EPERM", "EBUSY", "ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "EINVAL", "ENXIO"] as const;

export interface ScanOptions {
  readonly root: Root;
  readonly objects: Objects;
  readonly watch: Watch;
  /** Nacre's own state, if it lies in the workspace. */
  readonly excluded: Bytes | undefined;
  /** A session's first scan asks again what is ignored. */
  readonly isFirst: boolean;
  /** Whether objects that the last scan stored may be gone. */
  readonly wasPruned: boolean;
  /** Passes over directories in which the watch saw nothing. It does not see a write to a file mapped into memory. */
  readonly trustsWatch: boolean;
  /** In the scan at the end of a call: when that call began. */
  readonly callStartMs: number | undefined;
}

/** What an entry takes from the directory that holds it. */
interface Context {
  readonly ignoredAt: Bytes | undefined;
  /** Whether to look afresh even at entries that have not changed. */
  readonly recheck: boolean;
}

/** One walk over the workspace. It stores what has changed since the walk before, going by each file's status. */
export class Scan {
  readonly #options: ScanOptions;
  readonly #root: Root;
  readonly #pacer = new Pacer();
  readonly #pace = new Pace();
  readonly #coverage: Coverage;
  readonly #directories = new Set<Bytes>();
  readonly #startedAt = Date.now();
  /** The only directories that need a look. Undefined means all. */
  #changed: ReadonlySet<Bytes> | undefined;
  #last: Seen | undefined;
  #coveredInodes: Set<number> | undefined;

  constructor(options: ScanOptions) {
    this.#options = options;
    this.#root = options.root;
    this.#coverage = new Coverage(options.root, this.#pace);
  }

  async run(last: Seen | undefined): Promise<Seen> {
    const { watch, isFirst, wasPruned, trustsWatch } = this.#options;
    const changed = await watch.beginScan();
    this.#last = last;
    if (trustsWatch) this.#changed = changed;
    try {
      const stats = this.#root.stat(this.#root.path);
      const context = { ignoredAt: undefined, recheck: isFirst || wasPruned };
      const top = stats?.isDirectory() && (await this.#directory("", "", stats, last, context));
      if (!top) throw new Error(`cannot read ${this.#root.path}`);
      if (!this.#changed) watch.keepOnly(this.#directories);
      return top;
    } catch (error) {
      watch.markAllChanged();
      throw error;
    }
  }

  async #directory(
    path: Bytes,
    name: Bytes,
    stats: Stats,
    last: Seen | undefined,
    outer: Context,
  ): Promise<Seen | undefined> {
    const known = last?.children ?? [];
    const isListed = last?.kind === "directory" && isUnchanged(last, stats);
    if (isListed && !outer.recheck && this.#changed?.has(path) === false) return last;
    this.#directories.add(path);
    this.#options.watch.add(path, this.#root.locate(path), !isListed);
    const names = isListed ? undefined : await this.#list(path);
    if (!isListed && !names) return this.#locked(stats, last);
    const context = { ...outer, recheck: outer.recheck || this.#rulesChanged(path, known, names) };
    const byName = names && new Map(known.map((child) => [child.name, child]));
    const children: Seen[] = [];
    for (let index = 0; index < (names ?? known).length; index++) {
      if (this.#pacer.spend(1)) await this.#pacer.yield();
      const old = names ? byName?.get(names[index]) : known[index];
      const childName = names ? names[index] : known[index].name;
      const at = old?.at ?? this.#root.locate(`${path}/${childName}`);
      const found = this.#root.stat(at);
      if (!found) continue;
      const child =
        old && old.kind !== "directory" && !context.recheck && isUnchanged(old, found)
          ? old
          : await this.#entry(`${path}/${childName}`, childName, found, old, context);
      child.at = at;
      // A write through a name outside the workspace is announced only there.
      if (child.hasOtherLinks) this.#options.watch.markChanged(path);
      children.push(child);
    }
    const isSame = children.length === known.length && children.every((child, at) => isSameRow(child, known[at]));
    const isStored = isSame && last?.kind === "directory" && !this.#options.wasPruned;
    const value = isStored ? last.value : writeTree(this.#options.objects, children);
    return this.#seen({ name, kind: "directory", value }, stats, outer.ignoredAt !== undefined, children);
  }

  async #entry(path: Bytes, name: Bytes, stats: Stats, last: Seen | undefined, context: Context): Promise<Seen> {
    const ignoredAt = context.ignoredAt ?? ((await this.#isIgnored(path, stats, last, context)) ? path : undefined);
    const wasCovered = last !== undefined && last.kind !== "skipped";
    const isIgnored = ignoredAt !== undefined;
    if (stats.ino !== last?.ino && this.#wasMovedIn(stats)) {
      // The next scan covers it.
      this.#options.watch.markChanged(parentOf(path));
      return { ...this.#seen({ name, kind: "skipped", value: "" }, stats, isIgnored), isSettled: false };
    }
    let seen: Seen | undefined;
    if (await this.#coverage.covers(path, stats, ignoredAt, wasCovered)) {
      if (stats.isDirectory()) seen = await this.#directory(path, name, stats, last, { ...context, ignoredAt });
      else {
        const value = this.#storedValue(stats, last) ?? (await this.#read(path, stats));
        const kind = stats.isFile() ? "file" : "symlink";
        seen = value === undefined ? this.#locked(stats, last) : this.#seen({ name, kind, value }, stats, isIgnored);
      }
    }
    return seen ?? this.#seen({ name, kind: "skipped", value: "" }, stats, isIgnored);
  }

  /**
   * Whether the call has moved it here from a place that is not covered. If that counted as an addition, undoing the call
   * would delete the only copy.
   */
  #wasMovedIn({ ino, birthtimeMs }: Stats): boolean {
    const { callStartMs = 0 } = this.#options;
    if (!this.#last || birthtimeMs <= 0 || birthtimeMs >= callStartMs - FINE_TICK_MS) return false;
    this.#coveredInodes ??= coveredInodes(this.#last);
    return !this.#coveredInodes.has(ino);
  }

  async #isIgnored(path: Bytes, stats: Stats, last: Seen | undefined, { recheck }: Context): Promise<boolean> {
    if (!stats.isDirectory()) return stats.size > SMALL_FILE && this.#coverage.isIgnored(path);
    return last?.kind === "directory" && !recheck ? last.isIgnored : this.#coverage.isIgnored(path);
  }

  #rulesChanged(path: Bytes, known: readonly Seen[], names: readonly Bytes[] | undefined): boolean {
    const rules = known.find(({ name }) => name === ".gitignore");
    if (!rules) return names?.includes(".gitignore") ?? false;
    const stats = this.#root.stat(this.#root.locate(`${path}/.gitignore`));
    return !stats || !isUnchanged(rules, stats);
  }

  /** A submodule's `.git` is a file that points at its repository, and is kept so that the submodule works again. */
  async #list(path: Bytes): Promise<Bytes[] | undefined> {
    const entries = await ifReadable(async () => this.#root.store.list(path || "/"));
    return entries
      ?.filter(({ name, kind }) => name !== ".git" || (path !== "" && kind === "file"))
      .map(({ name }) => name)
      .filter((name) => `${path}/${name}` !== this.#options.excluded)
      .sort();
  }

  #storedValue(stats: Stats, last: Seen | undefined): string | undefined {
    if (last?.kind !== "file" || !isUnchanged(last, stats)) return undefined;
    return !this.#options.wasPruned || this.#options.objects.sizeOf(last.value) === last.size ? last.value : undefined;
  }

  async #read(path: Bytes, stats: Stats): Promise<string | undefined> {
    const { store } = this.#root;
    return ifReadable(async () => {
      if (stats.isSymbolicLink()) return store.readlink(path);
      if (store.stat(path)?.kind !== "file") return undefined;
      return this.#options.objects.putChunks(this.#pace.chunksOf(store, path), stats.size);
    });
  }

  /** What `chmod 000` has closed still holds what it did, so a rollback can open it again. */
  #locked(stats: Stats, last: Seen | undefined): Seen | undefined {
    if (!last || last.kind === "skipped" || this.#options.wasPruned) return undefined;
    if (last.ino !== stats.ino || last.size !== stats.size || last.mtimeMs !== stats.mtimeMs) return undefined;
    return { ...this.#seen(last, stats, last.isIgnored, last.children), isSettled: false };
  }

  #seen(
    { name, kind, value }: Omit<Entry, "mode">,
    stats: Stats,
    isIgnored: boolean,
    children?: readonly Seen[],
  ): Seen {
    const mode = kind === "file" || kind === "directory" ? stats.mode & 0o7777 : 0;
    const isSettled = this.#startedAt - stats.ctimeMs > (stats.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
    const hasOtherLinks = kind === "file" && stats.nlink > 1;
    return toSeen({ name, kind, mode, value }, stats, { isSettled, isIgnored, hasOtherLinks }, children);
  }
}

/** No program can set the time of the last change of status, so this sees an edit that keeps the size and mtime. */
function isUnchanged(seen: Seen, stats: Stats): boolean {
  return (
    seen.isSettled &&
    seen.ctimeMs === stats.ctimeMs &&
    seen.mtimeMs === stats.mtimeMs &&
    seen.size === stats.size &&
    seen.ino === stats.ino
  );
}

function coveredInodes({ kind, ino, children = [] }: Seen, found = new Set<number>()): Set<number> {
  if (kind !== "skipped") found.add(ino);
  for (const child of children) coveredInodes(child, found);
  return found;
}

function isSameRow(a: Entry, b: Entry): boolean {
  return a === b || (a.name === b.name && a.kind === b.kind && a.mode === b.mode && a.value === b.value);
}

function ifReadable<T>(read: () => Promise<T>): Promise<T | undefined> {
  return read().catch((error: unknown) => {
    if (hasCode(error, ...UNREADABLE, "ENAMETOOLONG")) return undefined;
    throw error;
  });
}
