import { Buffer } from "#runtime/buffer";
import { crc32 } from "#runtime/zlib";
import { type Bytes, compareBytes, fromBuffer, toBuffer } from "../../../base/bytes.ts";
import { sortGradually } from "../../../kernel/gradual-sort.ts";
import type { Process } from "../../../kernel/process.ts";
import { fromHex, hashObject, type Oid, sha1, toHex } from "./model.ts";
import { corrupt, Pack, type PackRecord } from "./pack.ts";
import type { Codec } from "./zlib.ts";

const MAGIC = "\xfftOc\0\0\0\x02";
const NAMES = 8 + 256 * 4;
const BYTES_PER_OBJECT = 250;

/** An `.idx` file of version 2. */
export class PackIndex {
  readonly count: number;
  readonly #data: Bytes;

  constructor(data: Bytes, name: Bytes) {
    this.#data = data;
    if (!data.startsWith(MAGIC) || data.length < NAMES) throw corrupt(name, "it is no pack index of version 2");
    this.count = this.#number(NAMES - 4);
    if (data.length < NAMES + this.count * 28 + 40) throw corrupt(name, "it is cut short");
  }

  offsetOf(oid: Oid): number | undefined {
    const raw = fromHex(oid);
    const at = this.#search(raw);
    if (at === this.count || this.#name(at) !== raw) return undefined;
    const offset = this.#number(NAMES + this.count * 24 + at * 4);
    if (offset < 2 ** 31) return offset;
    const large = NAMES + this.count * 28 + (offset - 2 ** 31) * 8;
    return this.#number(large) * 2 ** 32 + this.#number(large + 4);
  }

  startingWith(prefix: string): Oid[] {
    const found: Oid[] = [];
    for (let at = this.#search(fromHex(prefix.padEnd(40, "0"))); at < this.count; at++) {
      const oid = toHex(this.#name(at));
      if (!oid.startsWith(prefix)) break;
      found.push(oid);
    }
    return found;
  }

  #search(raw: Bytes): number {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#name(middle) < raw) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #name(at: number): Bytes {
    return this.#data.slice(NAMES + at * 20, NAMES + at * 20 + 20);
  }

  #number(at: number): number {
    let value = 0;
    for (let byte = 0; byte < 4; byte++) value = value * 256 + this.#data.charCodeAt(at + byte);
    return value;
  }
}

/** Checks a pack that has been fetched, names each of its objects, and gives the text of its index. */
export async function indexPack(process: Process, codec: Codec, data: Bytes): Promise<Bytes> {
  const name = "the fetched pack";
  const checksum = data.slice(-20);
  if (data.length < 32 || !data.startsWith("PACK") || (await sha1(process, data.slice(0, -20))) !== toHex(checksum)) {
    throw corrupt(name, "its checksum is wrong");
  }
  process.hold(data.length);
  const buffer = toBuffer(data);
  const offsets = new Map<Oid, number>();
  const pack = new Pack(
    process,
    codec,
    name,
    (at) => buffer.subarray(at, at + 0x10000),
    (oid) => offsets.get(oid),
  );
  const rows: { oid: Oid; offset: number; crc: number }[] = [];
  const unnamed = new Set<number>();
  /** Deltas that come before their bases, by the base. */
  const waiting = new Map<PackRecord["base"], number[]>();
  const identify = async (offset: number, record: PackRecord): Promise<void> => {
    const object = await pack.read(offset, record);
    const oid = await hashObject(process, object.type, object.data);
    offsets.set(oid, offset);
    unnamed.delete(offset);
    rows.push({ oid, offset, crc: crc32(buffer.subarray(offset, record.end), 0) });
    for (const base of [oid, offset]) {
      const deltas = waiting.get(base) ?? [];
      waiting.delete(base);
      for (const delta of deltas) await identify(delta, await pack.record(delta));
    }
  };
  for (let left = buffer.readUInt32BE(8), offset = 12; left > 0; left--) {
    process.hold(BYTES_PER_OBJECT);
    const record = await pack.record(offset);
    const { base } = record;
    if (typeof base === "string" ? !offsets.has(base) : base !== undefined && unnamed.has(base)) {
      unnamed.add(offset);
      waiting.set(base, [...(waiting.get(base) ?? []), offset]);
    } else await identify(offset, record);
    offset = record.end;
  }
  if (unnamed.size > 0) throw corrupt(name, "a delta has no base");
  const index = Buffer.alloc(NAMES + rows.length * 28);
  index.write(MAGIC, "latin1");
  const counts = new Uint32Array(256);
  for (const [at, row] of (await sortGradually(process, rows, (a, b) => compareBytes(a.oid, b.oid))).entries()) {
    index.write(row.oid, NAMES + at * 20, "hex");
    index.writeUInt32BE(row.crc, NAMES + rows.length * 20 + at * 4);
    index.writeUInt32BE(row.offset, NAMES + rows.length * 24 + at * 4);
    counts[index[NAMES + at * 20]]++;
    await process.tick();
  }
  for (let byte = 0, sum = 0; byte < 256; byte++) {
    sum += counts[byte];
    index.writeUInt32BE(sum, 8 + byte * 4);
  }
  process.hold(-data.length);
  const text = fromBuffer(index) + checksum;
  return text + fromHex(await sha1(process, text));
}
