import stream from "readable-stream";
import { Buffer, bytesOf, wrap } from "./buffer.ts";
import { wrongType } from "./errors.ts";
import { call, request } from "./host.ts";
import { nextTick, readers } from "./loop.ts";

export const CHUNK = 65_536;

export function readChunk(fd: number, size = CHUNK, position?: number): Buffer {
  return wrap(position === undefined ? request("read", [fd, size]) : request("readAt", [fd, size, position]));
}

export function readAll(fd: number): Buffer {
  const chunks: Buffer[] = [];
  for (let chunk = readChunk(fd, 16 * CHUNK); chunk.length > 0; chunk = readChunk(fd, 16 * CHUNK)) chunks.push(chunk);
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

/** A stream of what comes on a descriptor. While it is paused, it does not keep the program alive. */
export function readerOf(fd: number): InstanceType<typeof stream.Readable> {
  let isWanted = false;
  const take = (): void => {
    readers.delete(fd);
    isWanted = false;
    const chunk = readChunk(fd);
    reader.push(chunk.length > 0 ? chunk : null);
  };
  const reader = new stream.Readable({
    read() {
      isWanted = true;
      if (!reader.isPaused() || reader.listenerCount("readable") > 0) readers.set(fd, take);
    },
    destroy(error, done) {
      readers.delete(fd);
      if (fd > 2) call("close", fd);
      done(error);
    },
  });
  reader.on("pause", () => readers.delete(fd));
  reader.on("resume", () => isWanted && !reader.destroyed && readers.set(fd, take));
  return Object.assign(reader, { fd });
}

/** stdout or stderr. A write is done at once, and so passes by the stream's queue. */
export function standardOutput(fd: 1 | 2): InstanceType<typeof stream.Writable> {
  const write = (data: unknown, encoding?: unknown, done: unknown = encoding): boolean => {
    if (typeof data !== "string" && !ArrayBuffer.isView(data))
      throw wrongType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", data);
    if (fd === 2) request("write", [fd], bytesOf(data, encoding));
    else if (typeof data === "string" && typeof encoding !== "string")
      call("print", Reflect.apply(Reflect.get(String.prototype, "toWellFormed"), data, []));
    else request("print", [], bytesOf(data, encoding));
    if (typeof done === "function") nextTick(() => done());
    return true;
  };
  return Object.assign(new stream.Writable({ write }), { fd, write, _isStdio: true });
}

async function collect(source: AsyncIterable<unknown>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of source) chunks.push(bytesOf(chunk));
  return Buffer.concat(chunks);
}

export const consumers = {
  buffer: collect,
  text: async (source: AsyncIterable<unknown>) => String(await collect(source)),
  json: async (source: AsyncIterable<unknown>) => JSON.parse(String(await collect(source))),
};

export { stream };
