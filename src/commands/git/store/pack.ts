import { type Bytes, detach } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import type { Process } from "../../../kernel/process.ts";
import { fatal, type GitError } from "../errors.ts";
import type { GitObject, ObjectType, Oid } from "./model.ts";
import type { ByteSource, Codec } from "./zlib.ts";

const TYPES: readonly (ObjectType | undefined)[] = [undefined, "commit", "tree", "blob", "tag"];
const OFFSET_DELTA = 6;
const OID_DELTA = 7;
/** Git makes no chain of deltas longer than 4095, so a longer one is a loop. */
const LONGEST_CHAIN = 10_000;
const CACHE_SIZE = 16 * 1024 * 1024;

export interface PackRecord {
  readonly type: ObjectType | undefined;
  /** For a delta, the offset or the name of what it changes. */
  readonly base: number | Oid | undefined;
  readonly data: Bytes;
  readonly end: number;
}

/** Reads the objects of a pack by their offsets. */
export class Pack {
  readonly #process: Process;
  readonly #codec: Codec;
  readonly #name: Bytes;
  readonly #source: ByteSource;
  readonly #cache = new Map<number, GitObject>();
  #cached = 0;
  readonly find: (oid: Oid) => number | undefined;

  constructor(process: Process, codec: Codec, name: Bytes, source: ByteSource, find: Pack["find"]) {
    this.#process = process;
    this.#codec = codec;
    this.#name = name;
    this.#source = source;
    this.find = find;
  }

  async record(offset: number): Promise<PackRecord> {
    let at = offset;
    const next = async (): Promise<number> => (await this.#source(at++))[0] ?? this.#corrupt("it is cut short");
    let byte = await next();
    const kind = (byte >> 4) & 7;
    let size = byte & 15;
    for (let scale = 16; byte & 0x80; scale *= 128) {
      if (at - offset > 8) this.#corrupt("an object has no valid size");
      byte = await next();
      size += (byte & 0x7f) * scale;
    }
    let base: PackRecord["base"];
    if (kind === OFFSET_DELTA) {
      let distance = -1;
      do {
        byte = await next();
        distance = (distance + 1) * 128 + (byte & 0x7f);
      } while (byte & 0x80 && distance < offset);
      if (distance === 0 || distance >= offset) this.#corrupt("a delta has no base");
      base = offset - distance;
    } else if (kind === OID_DELTA) {
      for (base = ""; base.length < 40; ) base += (await next()).toString(16).padStart(2, "0");
    } else if (!TYPES[kind]) this.#corrupt(`unknown object type ${kind}`);
    this.#process.system.memory.require(size);
    const { data, end } = await this.#codec.inflate(this.#source, at, () => size, this.#name);
    if (data.length !== size) this.#corrupt("an object is shorter than it says");
    return { type: TYPES[kind], base, data, end };
  }

  /** `known` is the record at `offset`, if the caller has read it. */
  async read(offset: number, known?: PackRecord): Promise<GitObject> {
    const deltas: [number, Bytes][] = [];
    let at = offset;
    let object = this.#cache.get(at);
    while (!object) {
      const { type, base, data } = known && at === offset ? known : await this.record(at);
      if (type) object = this.#remember(at, { type, data });
      else {
        if (deltas.push([at, data]) > LONGEST_CHAIN) this.#corrupt("its deltas form a loop");
        this.#process.hold(data.length);
        at = (typeof base === "string" ? this.find(base) : base) ?? this.#corrupt("a delta has no base");
        object = this.#cache.get(at);
      }
    }
    for (const [place, delta] of deltas.reverse()) {
      object = this.#remember(place, { type: object.type, data: await this.#applyDelta(object.data, delta) });
      this.#process.hold(-delta.length);
    }
    return object;
  }

  #remember(offset: number, object: GitObject): GitObject {
    const size = object.data.length + 100;
    if (size > CACHE_SIZE / 4) return object;
    if (this.#cached + size > CACHE_SIZE) {
      this.#process.hold(-this.#cached);
      this.#cache.clear();
      this.#cached = 0;
    }
    this.#process.hold(size);
    this.#cached += size;
    this.#cache.set(offset, object);
    return object;
  }

  async #applyDelta(base: Bytes, delta: Bytes): Promise<Bytes> {
    let at = 0;
    const varint = (): number => {
      let value = 0;
      for (let scale = 1, byte = 0x80; byte & 0x80 && at < 20; scale *= 128) {
        byte = delta.charCodeAt(at++);
        value += (byte & 0x7f) * scale;
      }
      return value;
    };
    const sparse = (present: number): number => {
      let value = 0;
      for (let bit = 0; bit < 4; bit++) if (present & (1 << bit)) value += delta.charCodeAt(at++) * 256 ** bit;
      return value;
    };
    const [baseSize, size] = [varint(), varint()];
    this.#process.system.memory.require(size + base.length);
    let result = "";
    while (at < delta.length && result.length <= size) {
      const code = delta.charCodeAt(at++);
      const start = code & 0x80 ? sparse(code & 15) : at;
      const length = code & 0x80 ? sparse((code >> 4) & 7) || 0x10000 : code;
      result += (code & 0x80 ? base : delta).slice(start, start + length);
      if (code < 0x80) at += length;
      const turn: Maybe<void> = this.#process.tick(1 + (length >> 10));
      if (turn) await turn;
    }
    if (baseSize !== base.length || result.length !== size) this.#corrupt("a delta does not fit its base");
    return detach(result);
  }

  #corrupt(reason: string): never {
    throw corrupt(this.#name, reason);
  }
}

export function corrupt(name: Bytes, reason: string): GitError {
  return fatal(`${name} is corrupt: ${reason}`);
}
