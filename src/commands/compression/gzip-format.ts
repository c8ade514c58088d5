import { Buffer } from "#runtime/buffer";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Corrupt, deflate, inflate, type Tally, TRUNCATED, type Writer } from "./deflate.ts";
import { readExactly } from "./read-exactly.ts";

const MAGIC = "\x1f\x8b";
const DEFLATE = 8;
const UNIX = 3;
const [HAS_CRC, HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [2, 4, 8, 16];
const HEADER_SIZE = 10;
const TRAILER_SIZE = 8;

/** What a member says about the file that it was made from. */
export interface Origin {
  readonly name: Bytes | undefined;
  /** In seconds; 0 if unknown. */
  readonly mtime: number;
}

export interface Totals extends Tally {
  /** The size of the headers and trailers. */
  framing: number;
}

export async function compress(
  process: Process,
  input: Input,
  write: Writer,
  level: number,
  origin: Origin,
): Promise<Totals> {
  const fixed = Buffer.from([
    0,
    0,
    DEFLATE,
    origin.name ? HAS_NAME : 0,
    0,
    0,
    0,
    0,
    level === 9 ? 2 : level === 1 ? 4 : 0,
    UNIX,
  ]);
  fixed.write(MAGIC, "latin1");
  fixed.writeUInt32LE(origin.mtime >>> 0, 4);
  const header = fixed.toString("latin1") + (origin.name ? `${origin.name}\0` : "");
  await write(header);
  const tally = await deflate(process, input, write, level);
  await write(trailer(tally.crc, tally.plain));
  return { ...tally, framing: header.length + TRAILER_SIZE };
}

function trailer(crc: number, size: number): Bytes {
  const bytes = Buffer.alloc(TRAILER_SIZE);
  bytes.writeUInt32LE(crc, 0);
  bytes.writeUInt32LE(size >>> 0, 4);
  return bytes.toString("latin1");
}

/** Reads the header of a member. If the input does not start with one, it is left as it was. */
export async function readHeader(input: Input): Promise<(Origin & { readonly size: number }) | undefined> {
  const magic = await readExactly(input, MAGIC.length);
  if (magic !== MAGIC) return void input.unread(magic);
  let size = MAGIC.length;
  const take = async (length: number): Promise<Buffer> => {
    const data = await readExactly(input, length);
    if (data.length < length) throw new Corrupt(TRUNCATED);
    size += length;
    return toBuffer(data);
  };
  const takeString = async (): Promise<Bytes> => {
    const text = await input.readLine("\0");
    if (!text.endsWith("\0")) throw new Corrupt(TRUNCATED);
    size += text.length;
    return text.slice(0, -1);
  };
  const fixed = await take(HEADER_SIZE - MAGIC.length);
  const [method, flags] = fixed;
  if (method !== DEFLATE) throw new Corrupt(`unknown method ${method} -- not supported`);
  if (flags & HAS_EXTRA) await take((await take(2)).readUInt16LE());
  const name = flags & HAS_NAME ? await takeString() : undefined;
  if (flags & HAS_COMMENT) await takeString();
  if (flags & HAS_CRC) await take(2);
  return { name, mtime: fixed.readUInt32LE(2), size };
}

/** Expands the member whose header has just been read, and those that follow it. */
export async function expand(process: Process, input: Input, write: Writer, headerSize: number): Promise<Totals> {
  const totals = { plain: 0, packed: 0, framing: 0, crc: 0 };
  for (let size: number | undefined = headerSize; size !== undefined; size = (await readHeader(input))?.size) {
    const { plain, packed, crc } = await inflate(process, input, write);
    totals.plain += plain;
    totals.packed += packed;
    totals.crc = crc;
    totals.framing += size + TRAILER_SIZE;
    const [found, expected] = [await readExactly(input, TRAILER_SIZE), trailer(crc, plain)];
    if (found.length < TRAILER_SIZE) throw new Corrupt(TRUNCATED);
    if (found !== expected) {
      throw new Corrupt(`invalid compressed data--${found.startsWith(expected.slice(0, 4)) ? "length" : "crc"} error`);
    }
  }
  return totals;
}
