import type { Buffer } from "node:buffer";
import { crc32, createDeflateRaw, createInflateRaw, type DeflateRaw, type InflateRaw } from "node:zlib";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { Condition, type Maybe } from "../../base/maybe.ts";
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
  const engine = createDeflateRaw({ level, chunkSize: CHUNK_SIZE });
  for await (const data of pump(process, engine, input, (plain) => addPlain(tally, plain))) {
    tally.packed += data.length;
    await write(data.toString("latin1"));
  }
  return tally;
}

export async function inflate(process: Process, input: Input, write: Writer): Promise<Tally> {
  const tally = { plain: 0, packed: 0, crc: 0 };
  const engine = createInflateRaw({ chunkSize: CHUNK_SIZE });
  for await (const data of pump(process, engine, input)) {
    addPlain(tally, data);
    await write(data.toString("latin1"));
  }
  return { ...tally, packed: engine.bytesWritten };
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

function addPlain(tally: Tally, data: Buffer): void {
  tally.plain += data.length;
  tally.crc = crc32(data, tally.crc);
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
