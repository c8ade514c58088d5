import type { Bytes } from "../base/bytes.ts";

export type Header = readonly [name: Bytes, value: Bytes];

/** The only way out of a sandbox. Every request is held to the egress policy. */
export interface Network {
  /** The User-Agent to send where a script names none. */
  readonly userAgent: Bytes | undefined;
  /** The caller closes the transfer, which ends whatever it has under way. */
  begin(wishes: TransferWishes): Promise<Transfer>;
}

/** What a program asks for. The session's limits hold where they are tighter. */
export interface TransferWishes {
  readonly timeoutMs?: number | undefined;
  readonly connectTimeoutMs?: number | undefined;
  /** The longest that a server may send nothing. */
  readonly silenceMs?: number | undefined;
  readonly maxRedirects?: number | undefined;
  readonly maxResponseBytes?: number | undefined;
  readonly family?: 4 | 6 | undefined;
}

/** The fetching of one URL. Each request after the first is a redirect, and ends the response before it. */
export interface Transfer {
  /** Rejects with a `NetworkError`, or with whatever the request's body throws. */
  send(request: HttpRequest): Promise<HttpResponse>;
  close(): void;
}

export interface HttpRequest {
  readonly url: URL;
  /** With its `?`, or empty. It stands in for the URL's own, which has been re-encoded. */
  readonly query: Bytes;
  readonly method: string;
  /** Content-Length and Transfer-Encoding are corrected to fit the body. */
  readonly headers: readonly Header[];
  readonly body: AsyncIterable<Bytes> | undefined;
  /** Undefined sends the body in chunks. */
  readonly bodyLength: number | undefined;
  readonly decompress: boolean;
  onProgress(progress: Progress): void;
}

export type Progress =
  | { readonly stage: "resolved" | "secured" }
  | { readonly stage: "connected"; readonly local: Endpoint; readonly remote: Endpoint }
  /** The values of the session's own headers are hidden. */
  | { readonly stage: "sending"; readonly headers: readonly Header[] };

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

export interface HttpResponse {
  readonly version: string;
  readonly status: number;
  readonly reason: Bytes;
  readonly headers: readonly Header[];
  /** Bytes of the body that have arrived, before decompression. */
  readonly received: number;
  /** The next part of the body, or "" at its end. */
  read(): Promise<Bytes>;
}

export type NetworkFault =
  | "refused"
  | "unresolved"
  | "unreachable"
  | "handshake"
  | "certificate"
  | "timeout"
  | "redirects"
  | "oversize"
  | "bad-request"
  | "no-reply"
  | "not-http"
  | "bad-reply"
  | "bad-encoding"
  | "truncated"
  | "reset";

export class NetworkError extends Error {
  readonly fault: NetworkFault;
  /** The option behind it, where the session's policy or one of its limits is the cause. */
  readonly option: string | undefined;

  constructor(fault: NetworkFault, message: Bytes, option?: string) {
    super(option ? `${message} (${option})` : message);
    this.fault = fault;
    this.option = option;
  }
}

export function findHeader(headers: readonly Header[], name: string): Bytes | undefined {
  return headers.find((header) => isHeader(header, name))?.[1];
}

export function isHeader([name]: Header, ...names: string[]): boolean {
  return names.some((other) => other.toLowerCase() === name.toLowerCase());
}

/** The port that a URL leads to, whether or not it names one. */
export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}
