import {
  constants,
  createDeflateRaw,
  createInflateRaw,
  type DeflateRaw,
  deflateSync,
  gunzipSync,
  type InflateRaw,
} from "node:zlib";
import { Condition } from "../../base/maybe.ts";
import type { Zlib } from "../../base/zlib.ts";

export { crc32 } from "node:zlib";

const chunkSize = 64 * 1024;

export function createDeflater(level: number): Zlib {
  return new NodeZlib(createDeflateRaw({ level, chunkSize }));
}

export function createInflater(): Zlib {
  return new NodeZlib(createInflateRaw({ chunkSize }));
}

/** Compresses a little data in one go, with zlib's header. */
export function deflateNow(data: Uint8Array, level: number): Uint8Array {
  return deflateSync(data, { level });
}

/** Expands gzip data that may be cut short. */
export function gunzipStart(data: Uint8Array): Uint8Array {
  return gunzipSync(data, { finishFlush: constants.Z_SYNC_FLUSH });
}

/** Node's zlib works off the main thread. */
class NodeZlib implements Zlib {
  readonly #stream: DeflateRaw | InflateRaw;
  readonly #changed = new Condition();
  #fed = 0;

  constructor(stream: DeflateRaw | InflateRaw) {
    const notify = (): void => this.#changed.notify();
    this.#stream = stream.on("readable", notify).on("end", notify).on("error", notify);
  }

  get ended(): boolean {
    return this.#stream.readableEnded;
  }

  get consumed(): number {
    return this.#stream.bytesWritten;
  }

  async *push(input: Uint8Array): AsyncGenerator<Uint8Array> {
    const stream = this.#stream;
    let isTaken = false;
    this.#fed += input.length;
    if (input.length === 0) stream.end();
    else {
      stream.write(input, () => {
        isTaken = true;
        this.#changed.notify();
      });
    }
    for (;;) {
      const data: Uint8Array | null = stream.read();
      if (data) yield data;
      else if (stream.errored) throw stream.errored;
      // Input that is left over means that the stream's end is on its way.
      else if (this.ended || (isTaken && this.consumed === this.#fed)) return;
      else await this.#changed.next();
    }
  }

  close(): void {
    this.#stream.destroy();
  }
}
