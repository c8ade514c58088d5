import { Buffer } from "#runtime/buffer";
import { createHash } from "#runtime/hash";
import { type Bytes, encodeLossless } from "../../base/bytes.ts";
import { isWithin, joinPath } from "../../base/path.ts";
import { within } from "../../base/timers.ts";
import { hasCode, SystemError } from "../../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../../kernel/filesystem.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import { type OpenFile, syntheticStat } from "../../kernel/open-file.ts";
import { RegularFile } from "../../kernel/regular-file.ts";
import { OWNER_BITS } from "../inode.ts";
import { checkCreation, checkRemoval, checkRename, requireEntry } from "../rules.ts";
import { VolumeCache } from "./cache.ts";
import { VolumeCaller, volumeFault } from "./caller.ts";
import { OpenCopy } from "./copy.ts";
import { FIRST_RANGE, RangeReader } from "./ranges.ts";
import type { Volume, VolumeStat } from "./volume.ts";

const DEFAULT_MODES = new Map<unknown, number>([
  ["file", 0o644],
  ["directory", 0o755],
  ["symlink", 0o777],
]);

/** How many entries of a directory are asked about at once. */
const STATS_AT_ONCE = 16;
/** How long closing the session waits for writes that are still under way. */
const LAST_WRITES_MS = 5000;

/** Makes a store of an app's volume, with the errors of Linux. */
export class VolumeStore implements Store {
  readonly #caller: VolumeCaller;
  readonly #meter: MemoryMeter;
  readonly #cache = new VolumeCache();
  readonly #rangeReaders = new Set<RangeReader>();
  readonly #dev = 1 + Math.floor(Math.random() * 2 ** 30);
  readonly #mountedAt = Date.now();

  constructor(volume: Volume, meter: MemoryMeter) {
    this.#caller = new VolumeCaller(volume);
    this.#meter = meter;
  }

  async close(): Promise<void> {
    await within(LAST_WRITES_MS, this.sync());
    this.#caller.close();
  }

  /** Writes back what is gathered, and forgets what the volume has said. A failure is left for the writer to hear of. */
  async sync(): Promise<void> {
    this.#cache.clear();
    await Promise.allSettled([...this.#cache.copies].map((copy) => copy.save()));
  }

  async stat(path: Bytes): Promise<Stat | undefined> {
    let known = this.#cache.stat(path);
    if (known === undefined) {
      const { version } = this.#cache;
      const answer = await this.#caller.call("stat", path).catch((error: unknown) => {
        if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
      });
      known = answer === undefined || answer === null ? null : checkedStat("stat", answer);
      this.#cache.remember(path, known, version);
    }
    return known || path === "/" ? this.#describe(path, known ?? { kind: "directory" }) : undefined;
  }

  async allows(path: Bytes, access: Access): Promise<boolean> {
    if (access === "write" && !this.#caller.has("writeFile")) return false;
    return (((await this.stat(path))?.mode ?? 0) & OWNER_BITS[access]) !== 0;
  }

  async list(path: Bytes): Promise<DirectoryEntry[]> {
    if ((await requireEntry(this, path)).kind !== "directory") throw new SystemError("ENOTDIR");
    const { version } = this.#cache;
    const listing = await this.#caller.call("readdir", path);
    if (!Array.isArray(listing) || !listing.every((entry) => isName(entry?.name ?? entry)))
      throw volumeFault("readdir", "gave something other than a list of names");
    const entries: DirectoryEntry[] = [];
    const unknown: Bytes[] = [];
    for (const [name, entry] of new Map(listing.map((entry) => [encodeLossless(entry.name ?? entry), entry]))) {
      const stat = typeof entry === "string" ? undefined : checkedStat("readdir", entry);
      if (stat) this.#cache.remember(joinPath(path, name), stat, version);
      if (stat) entries.push({ name, kind: stat.kind });
      else unknown.push(name);
    }
    for (let at = 0; at < unknown.length; at += STATS_AT_ONCE) {
      const describe = async (name: Bytes): Promise<void> => {
        const stat = await this.stat(joinPath(path, name));
        if (stat) entries.push({ name, kind: stat.kind });
      };
      await Promise.all(unknown.slice(at, at + STATS_AT_ONCE).map(describe));
    }
    return entries;
  }

  async readlink(path: Bytes): Promise<Bytes> {
    if ((await requireEntry(this, path)).kind !== "symlink") throw new SystemError("EINVAL");
    const target = await this.#caller.call("readlink", path);
    if (typeof target !== "string") throw volumeFault("readlink", "gave no string");
    return encodeLossless(target);
  }

  async open(path: Bytes, flags: OpenFlags): Promise<OpenFile> {
    const found = await this.stat(path);
    if (flags.write) this.#requireWritable();
    if (found) checkOpening(found, flags);
    else if (!flags.create) throw new SystemError("ENOENT");
    else await this.#create(path, flags.mode, () => this.#caller.call("writeFile", path, new Uint8Array()));
    const isLarge = found && found.size > FIRST_RANGE && !this.#cache.copyOf(path);
    if (isLarge && !flags.write && this.#caller.has("readRange")) {
      return new RegularFile(new RangeReader(path, found, this.#caller, this.#meter, this.#rangeReaders), flags);
    }
    const copy = await this.#copyOf(path, found ?? (await requireEntry(this, path)), !found || flags.truncate === true);
    const file = new RegularFile(copy, flags);
    if (found && flags.truncate) {
      await copy.truncate(0).catch((error: unknown) => {
        file.release();
        throw error;
      });
    }
    return file;
  }

  mkdir(path: Bytes, mode: number): Promise<void> {
    return this.#create(path, mode, () => this.#caller.call("mkdir", path));
  }

  symlink(target: Bytes, path: Bytes): Promise<void> {
    return this.#create(path, undefined, () => this.#caller.call("symlink", target, path));
  }

  mkfifo(): never {
    this.#requireWritable();
    throw new SystemError("EPERM");
  }

  link(): never {
    return this.mkfifo();
  }

  rmdir(path: Bytes): Promise<void> {
    return this.#remove(path, true);
  }

  unlink(path: Bytes): Promise<void> {
    return this.#remove(path, false);
  }

  async rename(from: Bytes, to: Bytes): Promise<void> {
    this.#requireWritable();
    const source = await checkRename(this, from, to);
    if (!source) return;
    await this.#keepForReaders(from);
    await this.#keepForReaders(to);
    await this.sync();
    await (this.#caller.has("rename")
      ? this.#caller.call("rename", from, to)
      : this.#moveByCopying(from, to, source)
    ).finally(() => this.#cache.clear());
    this.#cache.moved(from, to);
  }

  async chmod(path: Bytes, mode: number): Promise<void> {
    this.#requireWritable();
    await requireEntry(this, path);
    if (this.#caller.has("chmod")) await this.#changing(path, this.#caller.call("chmod", path, mode));
  }

  async setTimes(path: Bytes, atimeMs: number, mtimeMs: number): Promise<void> {
    this.#requireWritable();
    await requireEntry(this, path);
    await this.#cache.copyOf(path)?.save();
    if (this.#caller.has("utimes")) await this.#changing(path, this.#caller.call("utimes", path, atimeMs, mtimeMs));
  }

  #describe(path: Bytes, stored: VolumeStat): Stat {
    const { kind, mode } = stored;
    const { size = 0, mtimeMs = this.#mountedAt } = { ...stored, ...this.#cache.copyOf(path)?.changes };
    const hash = createHash("sha1");
    hash.update(path);
    const ino = Number.parseInt(hash.hex().slice(0, 12), 16);
    const times = { atimeMs: mtimeMs, mtimeMs, ctimeMs: mtimeMs };
    const bits = (mode ?? DEFAULT_MODES.get(kind) ?? 0) & 0o7777;
    return { ...syntheticStat(kind, bits, ino), dev: this.#dev, size, blocks: Math.ceil(size / 512), ...times };
  }

  #requireWritable(): void {
    if (!this.#caller.has("writeFile")) throw new SystemError("EROFS");
  }

  async #create(path: Bytes, mode: number | undefined, make: () => Promise<unknown>): Promise<void> {
    this.#requireWritable();
    await checkCreation(this, path);
    await this.#changing(path, make());
    if (mode !== undefined && this.#caller.has("chmod"))
      await this.#changing(path, this.#caller.call("chmod", path, mode));
  }

  /** Whether or not the change succeeds, what was known of the path no longer holds. */
  #changing(path: Bytes, change: Promise<unknown>): Promise<unknown> {
    return change.finally(() => this.#cache.forget(path));
  }

  async #remove(path: Bytes, asDirectory: boolean): Promise<void> {
    this.#requireWritable();
    await checkRemoval(this, path, asDirectory);
    await this.#keepForReaders(path);
    await this.#cache
      .copyOf(path)
      ?.save()
      ?.catch(() => undefined);
    await this.#changing(path, this.#caller.call("remove", path));
    this.#cache.removed(path);
  }

  async #moveByCopying(from: Bytes, to: Bytes, source: Stat): Promise<void> {
    if (source.kind !== "file") throw new SystemError("EXDEV");
    if (!this.#caller.has("remove")) throw new SystemError("EPERM");
    const data = await this.#contents(from, source);
    if ((await this.stat(to))?.kind === "symlink") await this.#caller.call("remove", to);
    await this.#changing(to, this.#caller.call("writeFile", to, data));
    await this.chmod(to, source.mode);
    await this.setTimes(to, source.atimeMs, source.mtimeMs);
    await this.#caller.call("remove", from);
  }

  /** The caller closes it. */
  async #copyOf(path: Bytes, stat: Stat, startsEmpty: boolean): Promise<OpenCopy> {
    const cache = this.#cache;
    const data = startsEmpty || cache.copyOf(path) ? new Uint8Array() : await this.#contents(path, stat);
    const shared = cache.copyOf(path);
    if (shared) {
      shared.open();
      try {
        if (!startsEmpty) await shared.refresh(stat, () => this.#contents(path, stat));
        return shared;
      } catch (error) {
        shared.close();
        throw error;
      }
    }
    const copy: OpenCopy = new OpenCopy(path, stat, data, this.#caller, this.#meter, () => cache.closed(copy));
    cache.copies.add(copy);
    for (const reader of this.#rangeReaders) if (reader.path === path) reader.switchTo(copy);
    return copy.open();
  }

  /** An open file outlasts its name, so those at or below `path` that are read by ranges are now read whole. */
  async #keepForReaders(path: Bytes): Promise<void> {
    for (const reader of this.#rangeReaders)
      if (isWithin(path, reader.path)) (await this.#copyOf(reader.path, reader.stat(), false)).close();
  }

  async #contents(path: Bytes, { size }: Stat): Promise<Uint8Array> {
    this.#meter.require(size);
    const data = await this.#caller.call("readFile", path);
    if (typeof data === "string") return Buffer.from(data);
    if (data instanceof Uint8Array) return data;
    throw volumeFault("readFile", "gave neither a Uint8Array nor a string");
  }
}

function checkOpening({ kind, mode }: Stat, { exclusive, read, write }: OpenFlags): void {
  if (exclusive) throw new SystemError("EEXIST");
  if (kind !== "file") throw new SystemError(kind === "directory" ? "EISDIR" : "ELOOP");
  if ((read && !(mode & OWNER_BITS.read)) || (write && !(mode & OWNER_BITS.write))) throw new SystemError("EACCES");
}

function isName(name: unknown): name is string {
  return typeof name === "string" && !/^\.{0,2}$|[/\0]/.test(name);
}

/** A copy, so that the app may reuse its object. */
function checkedStat(method: "stat" | "readdir", answer: unknown): VolumeStat {
  const { kind, size, mode, mtimeMs }: VolumeStat = Object(answer);
  if (!DEFAULT_MODES.has(kind)) throw volumeFault(method, 'gave no kind: "file", "directory" or "symlink"');
  return { kind, size, mode, mtimeMs };
}
