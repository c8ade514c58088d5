import { Buffer } from "#runtime/buffer";
import { createHash } from "#runtime/hash";
import { type Bytes, encodeLossless } from "../../base/bytes.ts";
import { isWithin, joinPath } from "../../base/path.ts";
import { hasCode, SystemError } from "../../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../../kernel/filesystem.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import { type OpenFile, syntheticStat } from "../../kernel/open-file.ts";
import { RegularFile } from "../../kernel/regular-file.ts";
import { OWNER_BITS } from "../inode.ts";
import { checkCreation, checkRemoval, checkRename, requireEntry } from "../rules.ts";
import { VolumeCaller, volumeFault } from "./caller.ts";
import { OpenCopy } from "./copy.ts";
import type { Volume, VolumeStat } from "./volume.ts";

const DEFAULT_MODES = new Map<unknown, number>([
  ["file", 0o644],
  ["directory", 0o755],
  ["symlink", 0o777],
]);

/** Makes a store of an app's volume, with the errors of Linux. */
export class VolumeStore implements Store {
  readonly #caller: VolumeCaller;
  readonly #meter: MemoryMeter;
  readonly #copies = new Set<OpenCopy>();
  readonly #dev = 1 + Math.floor(Math.random() * 2 ** 30);
  readonly #mountedAt = Date.now();

  constructor(volume: Volume, meter: MemoryMeter) {
    this.#caller = new VolumeCaller(volume);
    this.#meter = meter;
  }

  close(): void {
    this.#caller.close();
  }

  async stat(path: Bytes): Promise<Stat | undefined> {
    const answer = await this.#caller.call("stat", path).catch((error: unknown) => {
      if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
    });
    if (answer === undefined || answer === null)
      return path === "/" ? this.#describe(path, { kind: "directory" }) : undefined;
    if (DEFAULT_MODES.has(Object(answer).kind)) return this.#describe(path, answer as VolumeStat);
    throw volumeFault("stat", 'gave no kind: "file", "directory" or "symlink"');
  }

  async allows(path: Bytes, access: Access): Promise<boolean> {
    if (access === "write" && !this.#caller.has("writeFile")) return false;
    return (((await this.stat(path))?.mode ?? 0) & OWNER_BITS[access]) !== 0;
  }

  async list(path: Bytes): Promise<DirectoryEntry[]> {
    if ((await requireEntry(this, path)).kind !== "directory") throw new SystemError("ENOTDIR");
    const names = await this.#caller.call("readdir", path);
    if (!Array.isArray(names) || !names.every(isName))
      throw volumeFault("readdir", "gave something other than a list of names");
    const entries: DirectoryEntry[] = [];
    for (const name of new Set(names.map(encodeLossless))) {
      const stat = await this.stat(joinPath(path, name));
      if (stat) entries.push({ name, kind: stat.kind });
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
    if (this.#caller.has("rename")) await this.#caller.call("rename", from, to);
    else await this.#moveByCopying(from, to, source);
    this.#forget(to);
    for (const copy of this.#copies)
      if (copy.path && isWithin(from, copy.path)) copy.path = to + copy.path.slice(from.length);
  }

  async chmod(path: Bytes, mode: number): Promise<void> {
    this.#requireWritable();
    await requireEntry(this, path);
    if (this.#caller.has("chmod")) await this.#caller.call("chmod", path, mode);
  }

  async setTimes(path: Bytes, atimeMs: number, mtimeMs: number): Promise<void> {
    this.#requireWritable();
    await requireEntry(this, path);
    if (this.#caller.has("utimes")) await this.#caller.call("utimes", path, atimeMs, mtimeMs);
  }

  #describe(path: Bytes, { kind, size: storedSize = 0, mode, mtimeMs = this.#mountedAt }: VolumeStat): Stat {
    const size = this.#findCopy(path)?.unsavedSize ?? storedSize;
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
    await make();
    if (mode !== undefined && this.#caller.has("chmod")) await this.#caller.call("chmod", path, mode);
  }

  async #remove(path: Bytes, asDirectory: boolean): Promise<void> {
    this.#requireWritable();
    await checkRemoval(this, path, asDirectory);
    await this.#caller.call("remove", path);
    this.#forget(path);
  }

  async #moveByCopying(from: Bytes, to: Bytes, source: Stat): Promise<void> {
    if (source.kind !== "file") throw new SystemError("EXDEV");
    if (!this.#caller.has("remove")) throw new SystemError("EPERM");
    const data = await this.#contents(from, source);
    if ((await this.stat(to))?.kind === "symlink") await this.#caller.call("remove", to);
    await this.#caller.call("writeFile", to, data);
    await this.chmod(to, source.mode);
    await this.setTimes(to, source.atimeMs, source.mtimeMs);
    await this.#caller.call("remove", from);
  }

  /** The caller closes it. */
  async #copyOf(path: Bytes, stat: Stat, startsEmpty: boolean): Promise<OpenCopy> {
    const data = startsEmpty || this.#findCopy(path) ? new Uint8Array() : await this.#contents(path, stat);
    const shared = this.#findCopy(path);
    if (shared) return shared.retain();
    const copy: OpenCopy = new OpenCopy(path, stat, this.#caller, this.#meter, () => this.#copies.delete(copy));
    copy.fill(data);
    this.#copies.add(copy);
    return copy.retain();
  }

  #findCopy(path: Bytes): OpenCopy | undefined {
    return [...this.#copies].find((copy) => copy.path === path);
  }

  #forget(path: Bytes): void {
    const copy = this.#findCopy(path);
    if (copy) copy.path = undefined;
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
