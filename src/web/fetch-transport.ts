import { type Bytes, toBuffer } from "../base/bytes.ts";
import { type Header, type HttpRequest, isHeader, NetworkError } from "../kernel/network.ts";
import type { Reply, Transport } from "../net/transport.ts";

/** `fetch` takes a request's body whole, so it is gathered in memory first. */
const MAX_BODY_SIZE = 128 * 1024 * 1024;

/** HTTP through `fetch`, which looks names up, frames requests and decompresses replies by itself. */
export const fetchTransport: Transport = {
  resolve: undefined,
  async start(request, headers, _addresses, signal) {
    let body = "";
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    return {
      reply: ended.then(() => send(request, headers, body, signal)),
      closed: false,
      async write(data) {
        body += data;
        if (body.length > MAX_BODY_SIZE) {
          throw new NetworkError("bad-request", `A body of over ${MAX_BODY_SIZE} bytes cannot be sent through fetch`);
        }
      },
      end,
    };
  },
};

async function send(
  request: HttpRequest,
  headers: readonly Header[],
  body: Bytes,
  signal: AbortSignal,
): Promise<Reply> {
  const { url, query, method } = request;
  const response = await fetch(url.origin + url.pathname + query.replace(/[#\x80-\xff]/g, percentEncode), {
    method,
    headers: headers
      .filter((header) => !isHeader(header, "host", "content-length", "transfer-encoding"))
      .map(([name, value]): [string, string] => [name, value]),
    body: request.body ? toBuffer(body) : null,
    signal,
    // The policy must see each redirect, and a script must not act with the cookies of the page's visitor.
    redirect: "manual",
    credentials: "omit",
    referrerPolicy: "no-referrer",
  }).catch((error: unknown) => {
    const cause = error instanceof Error ? error.message : String(error);
    throw new NetworkError("unreachable", `Failed to reach ${url.host}, or it does not allow this origin: ${cause}`);
  });
  if (response.type === "opaqueredirect") {
    throw new NetworkError("redirects", "The server redirects, and a browser does not say where to");
  }
  const reply = {
    version: "1.1",
    status: response.status,
    reason: response.statusText,
    headers: [...response.headers],
    expected: undefined,
    received: 0,
    body: chunks(),
  };
  return reply;

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const reader = response.body?.getReader();
    while (reader) {
      const { done, value } = await reader.read().catch(() => {
        throw new NetworkError("truncated", "transfer closed with outstanding read data remaining");
      });
      if (done) return;
      reply.received += value.length;
      if (value.length > 0) yield value;
    }
  }
}

function percentEncode(byte: Bytes): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
}
