import CRC32 from "crc-32";
import {
  deflate,
  Z_BUF_ERROR,
  Z_DEFAULT_STRATEGY,
  Z_FINISH,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  Z_SYNC_FLUSH,
  ZStream,
  zlibDeflate,
  zlibDeflateInit2,
  zlibInflate,
  zlibInflateInit2,
} from "pako";
import type { Zlib } from "../../base/zlib.ts";

// `DecompressionStream` does not say where its stream ended, which gzip and zip must know. So this is pako.

const CHUNK_SIZE = 64 * 1024;
const DEFLATED = 8;
const MEMORY_LEVEL = 8;
/** Window sizes, which in zlib also choose the header. */
const RAW = -15;
const GZIP = 31;

export function crc32(data: Uint8Array, start: number): number {
  return CRC32.buf(data, start) >>> 0;
}

export function createDeflater(level: number): Zlib {
  const stream = new ZStream();
  zlibDeflateInit2(stream, level, DEFLATED, RAW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
  return new PakoZlib(stream, zlibDeflate);
}

export function createInflater(): Zlib {
  const stream = new ZStream();
  zlibInflateInit2(stream, RAW);
  return new PakoZlib(stream, zlibInflate);
}

/** Compresses a little data in one go, with zlib's header. */
export function deflateNow(data: Uint8Array, level: number): Uint8Array {
  return deflate(data, { level });
}

/** Expands the start of gzip data that may be cut short. */
export function gunzipStart(data: Uint8Array): Uint8Array {
  const stream = new ZStream();
  zlibInflateInit2(stream, GZIP);
  feed(stream, data);
  const output = makeRoom(stream);
  if (zlibInflate(stream, Z_SYNC_FLUSH) < Z_OK) throw new Error(stream.msg);
  return output.subarray(0, stream.next_out);
}

class PakoZlib implements Zlib {
  ended = false;
  readonly #stream: ZStream;
  readonly #step: typeof zlibInflate;

  constructor(stream: ZStream, step: typeof zlibInflate) {
    this.#stream = stream;
    this.#step = step;
  }

  get consumed(): number {
    return this.#stream.total_in;
  }

  async *push(input: Uint8Array): AsyncGenerator<Uint8Array> {
    const stream = this.#stream;
    feed(stream, input);
    do {
      const output = makeRoom(stream);
      const status = this.#step(stream, input.length === 0 ? Z_FINISH : Z_NO_FLUSH);
      this.ended = status === Z_STREAM_END;
      if (stream.next_out > 0) yield output.subarray(0, stream.next_out);
      if (status < Z_OK && status !== Z_BUF_ERROR) throw Object.assign(new Error(stream.msg), { code: "Z_DATA_ERROR" });
    } while (!this.ended && (stream.avail_in > 0 || stream.avail_out === 0));
    if (input.length === 0 && !this.ended) throw Object.assign(new Error("cut short"), { code: "Z_BUF_ERROR" });
  }

  close(): void {}
}

function feed(stream: ZStream, input: Uint8Array): void {
  Object.assign(stream, { input, next_in: 0, avail_in: input.length });
}

function makeRoom(stream: ZStream): Uint8Array {
  return Object.assign(stream, { output: new Uint8Array(CHUNK_SIZE), next_out: 0, avail_out: CHUNK_SIZE }).output;
}
