import { Buffer } from "node:buffer";
import { crc32, createDeflateRaw, createInflateRaw, type DeflateRaw, type InflateRaw } from "node:zlib";
import { type Bytes, toBuffer } from "../../kernel/bytes.ts";
import { Condition, type Maybe } from "../../kernel/maybe.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { readExactly } from "./read-exactly.ts";

const MAGIC = "\x1f\x8b";
const DEFLATE = 8;
const UNIX = 3;
const [HAS_CRC, HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [2, 4, 8, 16];
const HEADER_SIZE = 10;
const TRAILER_SIZE = 8;
const TRUNCATED = "unexpected end of file";

/** What a member says about the file that it was made from. */
export interface Origin {
  readonly name: Bytes | undefined;
  /** In seconds; 0 if unknown. */
  readonly mtime: number;
}

export interface Totals {
  plain: number;
  /** The compressed data alone, and what frames it. */
  packed: number;
  framing: number;
  crc: number;
}

export type Writer = (data: Bytes) => Maybe<void>;

/** The input is not sound gzip data. */
export class Corrupt {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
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
  const totals = { plain: 0, packed: 0, framing: header.length + TRAILER_SIZE, crc: 0 };
  const see = (data: Buffer): void => {
    totals.plain += data.length;
    totals.crc = crc32(data, totals.crc);
  };
  for await (const data of pump(process, createDeflateRaw({ level, chunkSize: CHUNK_SIZE }), input, see)) {
    totals.packed += data.length;
    await write(data.toString("latin1"));
  }
  await write(trailer(totals.crc, totals.plain));
  return totals;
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
    const engine = createInflateRaw({ chunkSize: CHUNK_SIZE });
    const before = totals.plain;
    totals.crc = 0;
    for await (const data of pump(process, engine, input)) {
      totals.plain += data.length;
      totals.crc = crc32(data, totals.crc);
      await write(data.toString("latin1"));
    }
    totals.packed += engine.bytesWritten;
    totals.framing += size + TRAILER_SIZE;
    const [found, expected] = [await readExactly(input, TRAILER_SIZE), trailer(totals.crc, totals.plain - before)];
    if (found.length < TRAILER_SIZE) throw new Corrupt(TRUNCATED);
    if (found !== expected) {
      throw new Corrupt(`invalid compressed data--${found.startsWith(expected.slice(0, 4)) ? "length" : "crc"} error`);
    }
  }
  return totals;
}

/**
 * Runs the input through zlib, which works off the main thread and only as fast as its output is taken.
 * What follows the end of a compressed stream goes back to the input.
 */
async function* pump(
  process: Process,
  engine: DeflateRaw | InflateRaw,
  input: Input,
  see?: (data: Buffer) => void,
): AsyncGenerator<Buffer> {
  const changed = new Condition();
  const notify = (): void => changed.notify();
  engine.on("readable", notify).on("end", notify).on("error", notify);
  let chunk = "";
  let fed = 0;
  let busy = false;
  try {
    for (;;) {
      const data: Buffer | null = engine.read();
      if (data) yield data;
      else if (engine.errored) {
        throw new Corrupt(
          engine.errored.message === TRUNCATED ? TRUNCATED : "invalid compressed data--format violated",
        );
      } else if (engine.readableEnded) break;
      else if (busy || engine.writableEnded || engine.bytesWritten < fed) await process.wait(changed.next());
      else {
        chunk = await input.read();
        fed += chunk.length;
        const bytes = toBuffer(chunk);
        see?.(bytes);
        busy = true;
        if (chunk === "") engine.end();
        else {
          engine.write(bytes, () => {
            busy = false;
            notify();
          });
        }
      }
    }
    input.unread(chunk.slice(chunk.length - (fed - engine.bytesWritten)));
  } finally {
    engine.destroy();
  }
}
