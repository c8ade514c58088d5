import type { GuestResponse, HttpFailure } from "../../bridge/http-calls.ts";
import { Buffer, bytesOf, wrap } from "./buffer.ts";
import { absent } from "./errors.ts";
import { call, request } from "./host.ts";
import { promised } from "./loop.ts";
import { elapsed } from "./process.ts";
import { stream } from "./streams.ts";

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];

type Fields = Iterable<readonly [string, string]> | Record<string, string>;

interface Init {
  method?: string;
  headers?: Fields;
  body?: unknown;
  redirect?: string;
  signal?: AbortSignal & { deadline?: number };
}

class Headers {
  readonly #fields = new Map<string, string>();

  constructor(fields: Fields = {}) {
    for (const [name, value] of Symbol.iterator in fields ? fields : Object.entries(fields)) this.append(name, value);
  }

  get(name: string) {
    return this.#fields.get(name.toLowerCase()) ?? null;
  }
  has(name: string) {
    return this.#fields.has(name.toLowerCase());
  }
  set(name: string, value: string) {
    this.#fields.set(name.toLowerCase(), String(value));
  }
  append(name: string, value: string) {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }
  delete(name: string) {
    this.#fields.delete(name.toLowerCase());
  }
  entries() {
    return [...this.#fields].sort(([a], [b]) => (a < b ? -1 : 1)).values();
  }
  keys() {
    return [...this].map(([name]) => name).values();
  }
  values() {
    return [...this].map(([, value]) => value).values();
  }
  forEach(visit: (value: string, name: string) => void) {
    for (const [name, value] of this) visit(value, name);
  }
  [Symbol.iterator]() {
    return this.entries();
  }
}

class Response {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Headers;
  readonly ok: boolean;
  url = "";
  redirected = false;
  bodyUsed = false;
  readonly #body: Buffer;

  constructor(body?: unknown, { status = 200, statusText = "", headers = {} as Fields } = {}) {
    this.status = status;
    this.statusText = statusText;
    this.headers = new Headers(headers);
    this.ok = status >= 200 && status < 300;
    this.#body = bytesOf(body ?? "");
  }

  #take(): Buffer {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
    this.bodyUsed = true;
    return this.#body;
  }

  get body() {
    return stream.Readable.from([this.#body]);
  }
  async text() {
    return this.#take().toString();
  }
  async json() {
    return JSON.parse(await this.text());
  }
  async arrayBuffer() {
    return new Uint8Array(this.#take()).buffer;
  }
  clone(): Response {
    return Object.assign(new Response(this.#body), this);
  }
}

function failed(message: string, { signal }: Init): Error {
  if (signal?.deadline !== undefined && elapsed() >= signal.deadline)
    return new DOMException("The operation was aborted due to timeout", "TimeoutError");
  return new TypeError("fetch failed", { cause: new Error(message) });
}

function readBody(id: number, init: Init): Buffer {
  for (const chunks: Buffer[] = []; ; ) {
    const part = request<ArrayBuffer | HttpFailure>("httpRead", [id]);
    if ("fault" in part) throw failed(part.message, init);
    if (part.byteLength === 0) return Buffer.concat(chunks);
    chunks.push(wrap(part));
  }
}

/** Each redirect is a request of its own, which the network policy checks like the first. */
function send(address: unknown, init: Init): Response {
  if (!URL.canParse(String(address))) throw new TypeError(`Failed to parse URL from ${address}`);
  let url = new URL(String(address));
  let method = (init.method ?? "GET").toUpperCase();
  const given = init.body ?? undefined;
  if (given instanceof Blob) throw absent("A Blob as the body of a request");
  const isBinary = ArrayBuffer.isView(given) || given instanceof ArrayBuffer;
  let body = given === undefined ? undefined : bytesOf(isBinary ? given : String(given));
  const headers = new Headers(init.headers);
  const type = given instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain";
  const defaults = {
    accept: "*/*",
    "user-agent": "node",
    ...(body && !isBinary && { "content-type": `${type};charset=UTF-8` }),
  };
  for (const [name, value] of Object.entries(defaults)) if (!headers.has(name)) headers.set(name, value);

  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    init.signal?.throwIfAborted();
    const timeoutMs = init.signal?.deadline && Math.max(1, init.signal.deadline - elapsed() + 2);
    const sent = { url: url.href, method, headers: [...headers], decompress: true, timeoutMs };
    const head = request<GuestResponse | HttpFailure>("httpSend", [sent], body);
    if ("fault" in head) throw failed(head.message, init);
    const { id, status, reason: statusText } = head;
    const location = new Headers(head.headers).get("location");
    if (!location || !REDIRECTS.includes(status) || init.redirect === "manual") {
      const response = new Response(readBody(id, init), { status, statusText, headers: head.headers });
      return Object.assign(response, { url: url.href, redirected: hops > 0 });
    }
    call("httpClose", id);
    if (init.redirect === "error") throw failed("unexpected redirect", init);
    const next = new URL(location, url);
    if (next.origin !== url.origin)
      for (const name of ["authorization", "proxy-authorization", "cookie", "host"]) headers.delete(name);
    if ((status === 303 && method !== "HEAD") || (status < 303 && method === "POST")) {
      [method, body] = ["GET", undefined];
      for (const name of ["content-type", "content-length"]) headers.delete(name);
    }
    url = next;
  }
  throw failed("redirect count exceeded", init);
}

Object.assign(globalThis, {
  Headers,
  Response,
  fetch: (url: unknown, init: Init = {}) => promised(() => send(url, init)),
});
