import { type Bytes, fromBuffer } from "../base/bytes.ts";
import { startTimer, type Timer } from "../base/timers.ts";
import {
  findHeader,
  type Header,
  type HttpRequest,
  type HttpResponse,
  isHeader,
  NetworkError,
  type Transfer,
} from "../kernel/network.ts";
import type { Bound, Bounds } from "./bounds.ts";
import type { EgressPolicy } from "./egress.ts";
import { checkSyntax, framedHeaders } from "./headers.ts";
import type { Slots } from "./slots.ts";
import type { Exchange, Reply, Transport } from "./transport.ts";

export interface TransferContext {
  readonly transport: Transport;
  readonly policy: EgressPolicy;
  /** The headers that `network.headers` adds to each request. */
  readonly headers: readonly Header[];
  readonly slots: Slots;
  readonly bounds: Bounds;
  readonly family: 4 | 6 | undefined;
}

/** Holds one URL and its redirects to the policy and the limits. Each request has a connection of its own. */
export class HttpTransfer implements Transfer {
  readonly #context: TransferContext;
  readonly #waiters = new Set<(error: NetworkError) => void>();
  readonly #started = performance.now();
  #deadline: Timer | undefined;
  #connection: AbortController | undefined;
  #firstOrigin: string | undefined;
  #redirects = 0;
  #reply: Reply | undefined;
  #failure: NetworkError | undefined;

  constructor(context: TransferContext) {
    this.#context = context;
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    const { policy, bounds } = this.#context;
    if (this.#failure) throw this.#failure;
    const isFirst = this.#firstOrigin === undefined;
    if (!isFirst) this.#countRedirect();
    policy.checkRequest(request.url, request.method);
    this.#firstOrigin ??= request.url.origin;

    const secret = request.url.origin === this.#firstOrigin ? this.#context.headers : [];
    const open = request.headers.filter(([name]) => findHeader(secret, name) === undefined);
    const headers = framedHeaders({ ...request, headers: [...open, ...secret] });
    checkSyntax(request, headers);

    if (isFirst) await this.#start();
    const exchange = await this.#within(bounds.connectTimeoutMs, this.#connect(request, headers), "Connection");
    const shown = headers.map(
      (header): Header => (secret.some(([name]) => isHeader(header, name)) ? [header[0], "(hidden)"] : header),
    );
    request.onProgress({ stage: "sending", headers: shown });
    this.#reply = await this.#complete(exchange, request);
    return this.#bounded(this.#reply);
  }

  close(): void {
    this.#fail(new NetworkError("reset", "The transfer was closed"));
  }

  #start(): Promise<void> {
    const { bounds, slots } = this.#context;
    this.#deadline = startTimer(bounds.requestTimeoutMs.value, () =>
      this.#timeOut(bounds.requestTimeoutMs, "Operation"),
    );
    return this.#within({ value: Infinity }, slots.take(this));
  }

  #countRedirect(): void {
    const { value, option } = this.#context.bounds.maxRedirects;
    if (++this.#redirects > value) throw new NetworkError("redirects", `Maximum (${value}) redirects followed`, option);
  }

  async #connect(request: HttpRequest, headers: readonly Header[]): Promise<Exchange> {
    const { transport, policy, family } = this.#context;
    const { url, onProgress } = request;
    this.#connection?.abort();
    this.#connection = new AbortController();
    this.#reply = undefined;
    const { signal } = this.#connection;
    const addresses = await policy.addressesFor(url, family);
    if (this.#failure) throw this.#failure;
    policy.checkHostHeader(url, findHeader(headers, "host") ?? url.host, addresses);
    onProgress({ stage: "resolved" });
    return transport.start(request, headers, addresses, signal);
  }

  /** A server may answer before it has read the whole body, and then the rest is not sent. */
  async #complete(exchange: Exchange, request: HttpRequest): Promise<Reply> {
    const { reply } = exchange;
    await this.#within({ value: Infinity }, Promise.race([reply, this.#upload(exchange, request)]));
    return this.#within(this.#context.bounds.readTimeoutMs, reply);
  }

  async #upload(exchange: Exchange, { body, bodyLength }: HttpRequest): Promise<void> {
    let left = bodyLength ?? Infinity;
    for await (const chunk of body ?? []) {
      if (exchange.closed) return;
      const data = chunk.slice(0, left);
      left -= data.length;
      await this.#within(this.#context.bounds.readTimeoutMs, exchange.write(data));
      if (left === 0) break;
    }
    if (left > 0 && left < Infinity) throw new NetworkError("bad-request", "The body is shorter than its length");
    exchange.end();
  }

  /** Holds the reading of the body to the limits on size and on silence. */
  #bounded(reply: Reply): HttpResponse {
    const { maxResponseBytes: limit, readTimeoutMs } = this.#context.bounds;
    const checkSize = (size: number): void => {
      if (size > limit.value) throw new NetworkError("oversize", "Maximum file size exceeded", limit.option);
    };
    let delivered = 0;
    const read = async (): Promise<Bytes> => {
      checkSize(reply.expected ?? 0);
      const { done, value } = await this.#within(readTimeoutMs, reply.body.next());
      if (done) return "";
      delivered += value.length;
      checkSize(delivered);
      return fromBuffer(value);
    };
    const { version, status, reason, headers } = reply;
    return {
      version,
      status,
      reason,
      headers,
      get received() {
        return reply.received;
      },
      read,
    };
  }

  /** Waits for `promise`, unless its time runs out or the transfer fails first. */
  #within<T>(bound: Bound, promise: Promise<T>, subject = "Operation"): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = startTimer(bound.value, () => this.#timeOut(bound, subject));
      const giveUp = (error: unknown): void => {
        stopWaiting();
        reject(error);
      };
      const stopWaiting = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(giveUp);
      };
      this.#waiters.add(giveUp);
      promise.then(resolve, reject).then(stopWaiting);
      if (this.#failure) giveUp(this.#failure);
    });
  }

  #timeOut({ option }: Bound, subject: string): void {
    const { received = 0, expected } = this.#reply ?? {};
    const amount = expected === undefined ? received : `${received} out of ${expected}`;
    const progress = subject === "Operation" ? ` with ${amount} bytes received` : "";
    const elapsed = Math.round(performance.now() - this.#started);
    this.#fail(new NetworkError("timeout", `${subject} timed out after ${elapsed} milliseconds${progress}`, option));
  }

  #fail(error: NetworkError): void {
    this.#failure ??= error;
    for (const giveUp of this.#waiters) giveUp(this.#failure);
    clearTimeout(this.#deadline);
    this.#connection?.abort();
    this.#context.slots.leave(this);
  }
}
