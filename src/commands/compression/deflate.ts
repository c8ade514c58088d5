import { crc32, createDeflater, createInflater } from "#runtime/zlib";
import { type Bytes, fromBuffer, toBuffer } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Zlib } from "../../base/zlib.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";

// The compressed streams that gzip and zip both hold.

export const TRUNCATED = "unexpected end of file";

/** The sizes of a stream, and the checksum of its plain bytes. */
export interface Tally {
  plain: number;
  packed: number;
  crc: number;
}

export type Writer = (data: Bytes) => Maybe<void>;

/** The input is not sound compressed data. */
export class Corrupt {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export async function deflate(process: Process, input: Input, write: Writer, level: number): Promise<Tally> {
  const tally = { plain: 0, packed: 0, crc: 0 };
  const zlib = createDeflater(level);
  for await (const data of pump(process, zlib, input, (plain) => addPlain(tally, plain))) {
    tally.packed += data.length;
    await write(fromBuffer(data));
  }
  return tally;
}

export async function inflate(process: Process, input: Input, write: Writer): Promise<Tally> {
  const tally = { plain: 0, packed: 0, crc: 0 };
  const zlib = createInflater();
  for await (const data of pump(process, zlib, input)) {
    addPlain(tally, data);
    await write(fromBuffer(data));
  }
  return { ...tally, packed: zlib.consumed };
}

/** Copies at most `size` bytes as they are. */
export async function store(input: Input, write: Writer, size: number): Promise<Tally> {
  const tally = { plain: 0, packed: 0, crc: 0 };
  while (tally.plain < size) {
    const chunk = await input.read(Math.min(CHUNK_SIZE, size - tally.plain));
    if (chunk === "") break;
    addPlain(tally, toBuffer(chunk));
    await write(chunk);
  }
  return { ...tally, packed: tally.plain };
}

function addPlain(tally: Tally, data: Uint8Array): void {
  tally.plain += data.length;
  tally.crc = crc32(data, tally.crc);
}

/** Runs the input through zlib. What follows the end of a compressed stream goes back to the input. */
async function* pump(
  process: Process,
  zlib: Zlib,
  input: Input,
  see?: (data: Uint8Array) => void,
): AsyncGenerator<Uint8Array> {
  let chunk = "";
  let fed = 0;
  try {
    while (!zlib.ended) {
      chunk = await input.read();
      fed += chunk.length;
      const bytes = toBuffer(chunk);
      see?.(bytes);
      const output = zlib.push(bytes)[Symbol.asyncIterator]();
      for (;;) {
        const { done, value } = await process.wait(output.next().catch(asCorrupt));
        if (done) break;
        yield value;
        await process.tick(value.length >> 8);
      }
    }
    input.unread(chunk.slice(chunk.length - (fed - zlib.consumed)));
  } finally {
    zlib.close();
  }
}

function asCorrupt({ code }: { code?: string }): never {
  throw new Corrupt(code === "Z_BUF_ERROR" ? TRUNCATED : "invalid compressed data--format violated");
}
