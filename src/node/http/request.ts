import { type ClientRequest, request as httpRequest, type IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { findHeader, type Header, type HttpRequest, NetworkError } from "../../kernel/network.ts";

const MAX_HEADER_SIZE = 300 * 1024;

/** Starts a request on an open socket, with exactly these headers. */
export function startRequest(
  socket: Socket,
  { url, query, method }: HttpRequest,
  headers: readonly Header[],
): ClientRequest {
  const outgoing = httpRequest({
    createConnection: () => socket,
    method,
    path: url.pathname + query,
    setHost: false,
    maxHeaderSize: MAX_HEADER_SIZE,
    // As lenient as curl about line ends. That is safe where a connection carries only one reply.
    insecureHTTPParser: true,
  });
  // Removing these keeps Node from adding its own.
  for (const name of ["connection", "content-length", "transfer-encoding"]) {
    if (findHeader(headers, name) === undefined) outgoing.removeHeader(name);
  }
  for (const [name, value] of headers) outgoing.appendHeader(name, value);
  return outgoing;
}

export function awaitReply(outgoing: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    outgoing.on("response", resolve).on("upgrade", resolve);
    outgoing.on("error", (error) => reject(describeFailure(error)));
    outgoing.on("close", () => reject(new NetworkError("no-reply", "Empty reply from server")));
  });
}

function describeFailure({ code, message, syscall }: NodeJS.ErrnoException): NetworkError {
  if (code === "HPE_INVALID_CONSTANT") return new NetworkError("not-http", "Received HTTP/0.9 when not allowed");
  if (code?.startsWith("HPE_")) return new NetworkError("bad-reply", `Weird server reply: ${message}`);
  if (code === "ECONNRESET" && !syscall) return new NetworkError("no-reply", "Empty reply from server");
  return new NetworkError("reset", "Recv failure: Connection reset by peer");
}
