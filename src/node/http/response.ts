import type { IncomingMessage } from "node:http";
import { pipeline, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";
import type { Bytes } from "../../base/bytes.ts";
import { type Header, type HttpRequest, NetworkError } from "../../kernel/network.ts";
import type { Reply } from "../../net/transport.ts";

const MAX_ENCODINGS = 5;

/** A reply whose body is pulled from the socket as it is read, so a slow reader holds the server back. */
export class SocketReply implements Reply {
  readonly version: string;
  readonly status: number;
  readonly reason: Bytes;
  readonly headers: Header[] = [];
  readonly expected: number | undefined;
  received = 0;
  readonly body: AsyncIterator<Buffer>;

  constructor(message: IncomingMessage, request: HttpRequest) {
    this.version = message.httpVersion;
    this.status = message.statusCode ?? 0;
    this.reason = message.statusMessage ?? "";
    const { rawHeaders, headers } = message;
    for (let at = 0; at < rawHeaders.length; at += 2) this.headers.push([rawHeaders[at], rawHeaders[at + 1]]);
    const hasBody = request.method.toUpperCase() !== "HEAD" && this.status !== 304;
    this.expected = hasBody && headers["content-length"] ? Number(headers["content-length"]) : undefined;
    const codings = request.decompress ? (headers["content-encoding"]?.toLowerCase().match(/[^\s,]+/g) ?? []) : [];
    const raw = this.#arrivals(message);
    this.body = codings.length > MAX_ENCODINGS ? decoded(raw, "nested") : codings.reduceRight(decoded, raw);
  }

  async *#arrivals(message: IncomingMessage): AsyncGenerator<Buffer> {
    const counted = (chunk: Buffer): Buffer => {
      this.received += chunk.length;
      return chunk;
    };
    try {
      for await (const chunk of message) yield counted(chunk);
    } catch {
      // What arrived just before the connection broke is still in the stream's buffer.
      const rest: Buffer | null = message.read();
      if (rest) yield counted(rest);
      const missing =
        this.expected === undefined
          ? "outstanding read data remaining"
          : `${this.expected - this.received} bytes remaining to read`;
      throw new NetworkError("truncated", `transfer closed with ${missing}`);
    }
  }
}

async function* decoded(source: AsyncGenerator<Buffer>, coding: string): AsyncGenerator<Buffer> {
  if (coding === "identity" || coding === "none") return yield* source;
  const first = await source.next();
  if (first.done) return;
  const decoder = decoderFor(coding, first.value);
  decoder.write(first.value);
  try {
    yield* pipeline(source, decoder, () => {});
  } catch (error) {
    if (error instanceof NetworkError) throw error;
    throw new NetworkError("bad-encoding", `Error while processing content unencoding: ${(error as Error).message}`);
  }
}

function decoderFor(coding: string, start: Buffer): Transform {
  const options = { chunkSize: 64 * 1024, finishFlush: constants.Z_SYNC_FLUSH };
  if (coding === "br") return createBrotliDecompress({ chunkSize: options.chunkSize });
  // Some servers send "deflate" without the zlib header that it should have.
  if (coding === "deflate" && (start[0] & 0x0f) !== 8) return createInflateRaw(options);
  if (coding === "deflate" || coding === "gzip" || coding === "x-gzip") return createUnzip(options);
  throw new NetworkError(
    "bad-encoding",
    "Unrecognized content encoding type. curl understands deflate, gzip, br content encodings.",
  );
}
