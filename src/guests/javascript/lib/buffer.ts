import { Buffer } from "buffer/index.js";
import { StringDecoder } from "string_decoder/lib/string_decoder.js";
import { coded } from "./errors.ts";
import { request } from "./host.ts";

// The package converts text a byte at a time, which is slow in QuickJS. So the worker does that.

const { from, isEncoding } = Buffer;

function known(encoding: unknown): string {
  if (typeof encoding !== "string" || encoding === "") return "utf8";
  if (!Buffer.isEncoding(encoding)) throw coded(new TypeError(`Unknown encoding: ${encoding}`), "ERR_UNKNOWN_ENCODING");
  return encoding;
}

export function wrap(data: ArrayBuffer): Buffer {
  return Object.setPrototypeOf(new Uint8Array(data), Buffer.prototype);
}

/** Text or any view of bytes, as a buffer. */
export function bytesOf(data: unknown, encoding?: unknown): Buffer {
  if (typeof data === "string") return wrap(request("encode", [data, known(encoding)]));
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return Buffer.from(data as ArrayBuffer);
}

export function decoded(data: Buffer, encoding?: string | null): Buffer | string {
  return encoding && encoding !== "buffer" ? data.toString(encoding as BufferEncoding) : data;
}

Object.assign(Buffer, {
  isEncoding: (name: string) => name === "base64url" || isEncoding(name),
  from: (...args: unknown[]) =>
    typeof args[0] === "string" ? bytesOf(args[0], args[1]) : Reflect.apply(from, Buffer, args),
});
Buffer.prototype.toString = function (this: Buffer, encoding?: string, start?: number, end?: number): string {
  return request("decode", [known(encoding)], this.subarray(start, end));
};

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array {
    return new Uint8Array(bytesOf(String(text)).buffer);
  }
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly #decoder: StringDecoder;
  #isAtStart = true;

  constructor(encoding = "utf-8", { fatal = false } = {}) {
    this.encoding = encoding.toLowerCase().replace("utf8", "utf-8");
    this.fatal = fatal;
    this.#decoder = new StringDecoder(known(/8859-1$|1252$/.test(encoding) ? "latin1" : encoding) as BufferEncoding);
  }

  decode(input: unknown = new Uint8Array(), { stream = false } = {}): string {
    const data = bytesOf(input);
    const text = stream ? this.#decoder.write(data) : this.#decoder.end(data);
    if (this.fatal && text.includes("\ufffd") && !data.includes("\ufffd")) {
      const message = `The encoded data was not valid for encoding ${this.encoding}`;
      throw coded(new TypeError(message), "ERR_ENCODING_INVALID_ENCODED_DATA");
    }
    const skipsMark = this.#isAtStart && text[0] === "\ufeff";
    this.#isAtStart = !stream;
    return skipsMark ? text.slice(1) : text;
  }
}

export { Buffer };
