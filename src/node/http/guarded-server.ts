import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface Listening {
  readonly port: number;
  /** The address to listen on; loopback by default. */
  readonly address?: string | undefined;
  /** What the Host and Origin headers may name, besides loopback. */
  readonly publicHosts?: readonly string[];
  /** Answers `GET /health`, which needs no token and no Host, since load balancers send neither. */
  readonly isHealthy?: () => Promise<boolean>;
}

export interface GuardedServer {
  /** Such as `http://127.0.0.1:4000`. */
  readonly origin: string;
  close(): Promise<void>;
}

/** Ends a request with an HTTP status. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Turns away what a web page elsewhere could make a browser send. */
export async function serveGuarded(listening: Listening, handle: Handler): Promise<GuardedServer> {
  const { port, address = "127.0.0.1", publicHosts = [], isHealthy } = listening;
  const names = [...LOOPBACK_NAMES, ...publicHosts.map((name) => name.toLowerCase())];
  const answer: Handler = async (request, response) => {
    if (isHealthy && request.url === "/health") {
      const [status, text] = (await isHealthy()) ? [200, "ok\n"] : [503, "unavailable\n"];
      response.writeHead(status, { "content-type": "text/plain", "cache-control": "no-store" }).end(text);
      return;
    }
    admit(request, names);
    await handle(request, response);
  };
  const server = createServer((request, response) => {
    answer(request, response).catch((error: unknown) => refuse(response, error));
  });
  await once(server.listen(port, address), "listening");
  return {
    origin: `http://${address.includes(":") ? `[${address}]` : address}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

function admit({ headers: { host = "", origin } }: IncomingMessage, names: readonly string[]): void {
  const isOurs = (authority: string): boolean => names.includes(authority.toLowerCase().replace(/:\d+$/, ""));
  if (!isOurs(host)) throw new HttpError(403, "the Host header must name loopback, or a host of --public-host");
  if (origin !== undefined && !isOurs(origin.replace(/^https?:\/\//, ""))) {
    throw new HttpError(403, "requests from other origins are refused");
  }
}

function refuse(response: ServerResponse, error: unknown): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const status = error instanceof HttpError ? error.status : 500;
  const message = error instanceof Error ? error.message : String(error);
  response.writeHead(status, {
    "content-type": "application/json",
    ...(status === 401 && { "www-authenticate": "Bearer" }),
  });
  response.end(JSON.stringify({ error: { message } }));
}

export function newToken(): string {
  return randomBytes(24).toString("base64url");
}

export function bearerToken(request: IncomingMessage): string | undefined {
  return /^Bearer (.+)$/i.exec(request.headers.authorization ?? "")?.[1];
}

export function requireToken(given: string | undefined, token: string): void {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  if (given === undefined || !timingSafeEqual(digest(given), digest(token))) {
    throw new HttpError(401, "the token is missing or wrong");
  }
}

/** What is too large is read to its end and dropped, so that the client gets the answer and not a reset. */
export async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
  }
  if (size > maxBytes) throw new HttpError(413, `the body is larger than ${maxBytes} bytes`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    throw new HttpError(400, "the body is not JSON");
  }
}
