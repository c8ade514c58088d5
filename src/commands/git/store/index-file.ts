import { Buffer } from "#runtime/buffer";
import { type Bytes, fromBuffer, toBuffer } from "../../../base/bytes.ts";
import type { Stat } from "../../../kernel/filesystem.ts";
import type { Process } from "../../../kernel/process.ts";
import { failure, fatal, unsupported } from "../errors.ts";
import { readIfPresent, requireUnlocked, writeWhole } from "./files.ts";
import { type Entry, type Files, fromHex, NO_OID, sha1, toHex } from "./model.ts";
import { allPaths } from "./trees.ts";

export const ASSUME_UNCHANGED = 0x8000_0000;
export const SKIP_WORKTREE = 0x4000;
export const INTENT_TO_ADD = 0x2000;
const EXTENDED = 0x4000;
const BYTES_PER_ENTRY = 300;

export type CachedStat = Pick<Stat, "ctimeMs" | "mtimeMs" | "dev" | "ino" | "uid" | "gid" | "size">;

export interface IndexEntry extends Entry {
  /** How the file looked when it last had this content. */
  readonly stat?: CachedStat | undefined;
  readonly flags?: number | undefined;
}

/** The base's version of a path in conflict, ours and theirs. */
export type Stages = (Entry | undefined)[];

/** Whether a path stays inside the work tree and out of `.git`, however the host's file system spells that. */
export function isSafePath(path: Bytes): boolean {
  // HFS+ ignores these code points, and NTFS trailing dots, spaces and stream names.
  const plain = path.replace(/\xe2\x80[\x8c-\x8f\xaa-\xae]|\xe2\x81[\xaa-\xaf]|\xef\xbb\xbf/g, "");
  return !/(^|\/)\.{0,2}(\/|$)|\0|(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)/i.test(plain);
}

export function requireSafePath(path: Bytes): void {
  if (!isSafePath(path)) throw failure(`invalid path '${path}'`, 128);
}

/** The staging area. It reads versions 2 to 4, and drops the extensions that are only caches. */
export class Index {
  readonly entries = new Map<Bytes, IndexEntry>();
  readonly conflicts = new Map<Bytes, Stages>();
  /** Some entries have a newer `stat`, which is worth saving. */
  refreshed = false;
  readonly #process: Process;
  readonly #path: Bytes;
  #checksum: Bytes | undefined;

  constructor(process: Process, path: Bytes) {
    this.#process = process;
    this.#path = path;
  }

  has(path: Bytes): boolean {
    return this.entries.has(path) || this.conflicts.has(path);
  }

  paths(): Bytes[] {
    return allPaths(this.entries, this.conflicts);
  }

  /** Stages a version of a path, or its removal. Either settles a conflict. */
  set(path: Bytes, entry: IndexEntry | undefined): void {
    this.conflicts.delete(path);
    if (!entry) return void this.entries.delete(path);
    requireSafePath(path);
    this.entries.set(path, { mode: entry.mode, oid: entry.oid, stat: entry.stat, flags: entry.flags });
  }

  /** What a commit would record. */
  files(): Files {
    return new Map([...this.entries].filter(([, { flags = 0 }]) => !(flags & INTENT_TO_ADD)));
  }

  async load(): Promise<this> {
    const process = this.#process;
    const written = (await process.fs.tryStat(this.#path))?.mtimeMs ?? 0;
    const data = await readIfPresent(process.fs, this.#path);
    if (data === undefined) return this;
    const damaged = fatal("index file corrupt");
    this.#checksum = data.slice(-20);
    if (data.length < 32 || !data.startsWith("DIRC")) throw damaged;
    if (![NO_OID, await sha1(process, data.slice(0, -20))].includes(toHex(this.#checksum))) throw damaged;
    const buffer = toBuffer(data);
    const version = buffer.readUInt32BE(4);
    if (version < 2 || version > 4) throw unsupported(`version ${version} of the index`);
    let at = 12;
    const word = (number: number): number => buffer.readUInt32BE(at + number * 4);
    const paths: Bytes[] = [];
    for (let left = buffer.readUInt32BE(8), path = ""; left > 0; left--) {
      if (at + 64 > data.length - 20) throw damaged;
      const bits = buffer.readUInt16BE(at + 60);
      const flags = (bits & 0x8000 ? ASSUME_UNCHANGED : 0) + (bits & EXTENDED ? buffer.readUInt16BE(at + 62) : 0);
      const [ctimeMs, mtimeMs] = [word(0) * 1000 + word(1) / 1e6, word(2) * 1000 + word(3) / 1e6];
      const cached = { ctimeMs, mtimeMs, dev: word(4), ino: word(5), uid: word(7), gid: word(8), size: word(9) };
      // A file as new as the index may have changed again within the same tick of the clock.
      const stat = mtimeMs + 0.01 < written ? cached : undefined;
      const entry = { mode: word(6), oid: buffer.toString("hex", at + 40, at + 60), stat, flags };
      let name = at + (bits & EXTENDED ? 64 : 62);
      let dropped = path.length;
      if (version === 4) {
        dropped = -1;
        do dropped = (dropped + 1) * 128 + (buffer[name] & 0x7f);
        while (buffer[name++] & 0x80);
      }
      const end = data.indexOf("\0", name);
      if (end < 0 || dropped > path.length) throw damaged;
      path = path.slice(0, path.length - dropped) + data.slice(name, end);
      at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
      const stage = (bits >> 12) & 3;
      if (stage === 0) this.entries.set(path, entry);
      else this.conflicts.set(path, Object.assign(this.conflicts.get(path) ?? [], { [stage - 1]: entry }));
      if (!isSafePath(path)) paths.push(path);
      process.hold(BYTES_PER_ENTRY + path.length);
      const turn = process.tick(2);
      if (turn) await turn;
    }
    for (; at + 8 <= data.length - 20; at += 8 + word(1)) {
      const name = data.slice(at, at + 4);
      if (name === "link" || name === "sdir") throw unsupported(name === "link" ? "a split index" : "a sparse index");
      if (!/^[A-Z]/.test(name)) throw unsupported(`the index extension '${name}'`);
    }
    paths.forEach(requireSafePath);
    return this;
  }

  /** Fails if another git holds the index, or has changed it since it was read. */
  async requireUnchanged(): Promise<void> {
    const { fs } = this.#process;
    await requireUnlocked(fs, this.#path);
    if ((await readIfPresent(fs, this.#path))?.slice(-20) !== this.#checksum) {
      throw fatal("another git process changed the index meanwhile; try again");
    }
  }

  async save(): Promise<void> {
    const rows = this.paths().flatMap((path) => {
      const stages: (IndexEntry | undefined)[] = [this.entries.get(path), ...(this.conflicts.get(path) ?? [])];
      return stages.flatMap((entry, stage) => (entry ? [{ path, entry, stage }] : []));
    });
    const buffer = Buffer.alloc(rows.reduce((size, { path }) => size + 72 + path.length, 12));
    buffer.write("DIRC\0\0\0\x02", "latin1");
    let at = buffer.writeUInt32BE(rows.length, 8);
    for (const { path, entry, stage } of rows) {
      const { mode, oid, stat, flags = 0 } = entry;
      const start = at;
      const times = [stat?.ctimeMs ?? 0, stat?.mtimeMs ?? 0].flatMap((ms) => [ms / 1000, (ms % 1000) * 1e6]);
      for (const word of [...times, stat?.dev, stat?.ino, mode, stat?.uid, stat?.gid, stat?.size]) {
        at = buffer.writeUInt32BE((word ?? 0) >>> 0, at);
      }
      at += buffer.write(oid, at, "hex");
      const extra = flags & 0xffff;
      const bits = (flags & ASSUME_UNCHANGED ? 0x8000 : 0) | (extra ? EXTENDED : 0) | (stage << 12);
      at = buffer.writeUInt16BE(bits | Math.min(path.length, 0xfff), at);
      if (extra) [at, buffer[7]] = [buffer.writeUInt16BE(extra, at), 3];
      at += buffer.write(path, at, "latin1");
      at = start + ((at - start + 8) & ~7);
      const turn = this.#process.tick(2);
      if (turn) await turn;
    }
    const data = fromBuffer(buffer.subarray(0, at));
    const checksum = fromHex(await sha1(this.#process, data));
    await this.requireUnchanged();
    await writeWhole(this.#process.fs, this.#path, data + checksum);
    this.#checksum = checksum;
    this.refreshed = false;
  }
}
