import { Buffer } from "#runtime/buffer";
import type { Limits } from "../../../kernel/limits.ts";
import { Pacer } from "../../../kernel/pacer.ts";
import { limitReached } from "../../../kernel/unwind.ts";
import { checkFormat, damaged, FORMAT, hashOf, type Objects } from "./objects.ts";

// A snapshot is a header and its objects, each after its length. docs/formats.md describes it.

const MAGIC = "NACRESNP";
const [FORMAT_AT, COUNT_AT, ROOT_AT, HEADER_SIZE] = [8, 12, 16, 48];
const LENGTH_SIZE = 4;
/** Every object but a few documents stands for at least this much of the session's memory. */
const LEAST_WEIGHT = 128;
const FEW_DOCUMENTS = 4096;
const SOURCE = "the snapshot";

export async function pack(root: string, objects: Objects): Promise<Uint8Array> {
  let size = HEADER_SIZE;
  for (const object of objects.values()) size += LENGTH_SIZE + object.length;
  const bytes = new Uint8Array(size);
  const view = Buffer.from(bytes.buffer);
  view.write(MAGIC, 0, "latin1");
  view.writeUInt32BE(FORMAT, FORMAT_AT);
  view.writeUInt32BE(objects.size, COUNT_AT);
  view.write(root, ROOT_AT, "hex");
  const pacer = new Pacer();
  let at = HEADER_SIZE;
  for (const object of objects.values()) {
    view.writeUInt32BE(object.length, at);
    bytes.set(object, at + LENGTH_SIZE);
    at += LENGTH_SIZE + object.length;
    if (pacer.spend(1 + (object.length >> 10))) await pacer.yield();
  }
  return bytes;
}

/** Each object is filed under the hash of its bytes, so one that was altered is missed when it is asked for. */
export async function unpack(bytes: Uint8Array, limits: Limits): Promise<{ root: string; objects: Objects }> {
  const view = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (view.toString("latin1", 0, MAGIC.length) !== MAGIC) throw new Error("these bytes are not a snapshot of Nacre's");
  if (view.length < HEADER_SIZE) throw damaged(SOURCE, "it is cut short");
  checkFormat(SOURCE, view.readUInt32BE(FORMAT_AT));
  const count = view.readUInt32BE(COUNT_AT);
  const objects = new Map<string, Uint8Array>();
  const pacer = new Pacer();
  let at = HEADER_SIZE;
  for (let index = 0; index < count; index++) {
    if (index > FEW_DOCUMENTS + limits.maxMemorySize / LEAST_WEIGHT)
      throw limitReached("maxMemorySize", limits.maxMemorySize);
    const start = at + LENGTH_SIZE;
    at = start <= view.length ? start + view.readUInt32BE(at) : Infinity;
    if (at > view.length) throw damaged(SOURCE, "it is cut short");
    const object = new Uint8Array(bytes.buffer, bytes.byteOffset + start, at - start);
    objects.set(hashOf(object), object);
    if (pacer.spend(1 + (object.length >> 8))) await pacer.yield();
  }
  if (at < view.length) throw damaged(SOURCE, "it has bytes after its end");
  return { root: view.toString("hex", ROOT_AT, HEADER_SIZE), objects };
}
