import {
  Z_BUF_ERROR,
  Z_FINISH,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibDeflate,
  zlibDeflateInit,
  zlibInflate,
  zlibInflateInit,
  zlibInflateReset,
} from "pako";
import { deflateNow } from "#runtime/zlib";
import { type Bytes, fromBuffer, toBuffer } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import type { Process } from "../../../kernel/process.ts";
import { fatal } from "../errors.ts";

const STEP = 32 * 1024;
/** What git itself uses for loose objects. */
const LEVEL = 1;

/** Gives some of the bytes from `offset` on, or none at the end. */
export type ByteSource = (offset: number) => Maybe<Uint8Array>;

/**
 * Packs and unpacks one object at a time. Most are tiny, so it does without the streams of `#runtime/zlib`, each of
 * which waits for another thread.
 */
export class Codec {
  readonly #process: Process;
  readonly #output = new Uint8Array(STEP);
  #inflater: ZStream | undefined;

  constructor(process: Process) {
    this.#process = process;
  }

  /** `limit` sees the first of the data, and says how long all of it may be. `name` is for the error. */
  async inflate(
    source: ByteSource,
    offset: number,
    limit: (start: Bytes) => number,
    name: Bytes,
  ): Promise<{ data: Bytes; end: number }> {
    if (this.#inflater) zlibInflateReset(this.#inflater);
    else {
      this.#inflater = new ZStream();
      zlibInflateInit(this.#inflater);
    }
    const stream = this.#inflater;
    let data = "";
    let most: number | undefined;
    for (let end = offset; ; ) {
      const input = await source(end);
      const status = this.#step(stream, input, () => zlibInflate(stream, Z_NO_FLUSH));
      end += stream.next_in;
      data += fromBuffer(this.#output.subarray(0, stream.next_out));
      if (data !== "") most ??= limit(data);
      if (status === Z_BUF_ERROR) throw fatal(`${name} is corrupt: it is cut short`);
      if (status !== Z_OK && status !== Z_STREAM_END) throw fatal(`${name} is corrupt: ${stream.msg}`);
      if (data.length > (most ?? 0)) throw fatal(`${name} is corrupt: it is longer than it says`);
      this.#process.system.memory.require(data.length);
      await this.#process.tick(4 + ((stream.next_in + stream.next_out) >> 6));
      if (status === Z_STREAM_END) return { data, end };
    }
  }

  async deflate(data: Bytes): Promise<Bytes> {
    if (data.length <= STEP) {
      await this.#process.tick(16 + (data.length >> 6));
      return fromBuffer(deflateNow(toBuffer(data), LEVEL));
    }
    const stream = new ZStream();
    zlibDeflateInit(stream, LEVEL);
    let packed = "";
    for (let at = 0; ; at += stream.next_in) {
      const flush = at + STEP >= data.length ? Z_FINISH : Z_NO_FLUSH;
      const status = this.#step(stream, toBuffer(data.slice(at, at + STEP)), () => zlibDeflate(stream, flush));
      packed += fromBuffer(this.#output.subarray(0, stream.next_out));
      this.#process.system.memory.require(data.length + packed.length);
      await this.#process.tick(16 + (stream.next_in >> 4));
      if (status === Z_STREAM_END) return packed;
    }
  }

  #step(stream: ZStream, input: Uint8Array, run: () => number): number {
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    Object.assign(stream, { output: this.#output, next_out: 0, avail_out: STEP });
    return run();
  }
}
