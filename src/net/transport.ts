import type { Bytes } from "../base/bytes.ts";
import type { Header, HttpRequest } from "../kernel/network.ts";

/** Gives the addresses of a host name. */
export type Resolver = (hostname: string) => Promise<readonly string[]>;

/** Carries requests that the policy has already passed: over sockets in Node, and through `fetch` elsewhere. */
export interface Transport {
  /** Absent where names cannot be looked up. Then only typed addresses and `localhost` are judged as addresses. */
  readonly resolve: Resolver | undefined;
  /** Connects to one of `addresses`, and starts the request with exactly these headers. `signal` ends it. */
  start(
    request: HttpRequest,
    headers: readonly Header[],
    addresses: readonly string[],
    signal: AbortSignal,
  ): Promise<Exchange>;
}

/** One request under way. Each failure is a `NetworkError`. */
export interface Exchange {
  readonly reply: Promise<Reply>;
  /** Whether the other side takes no more of the body. */
  readonly closed: boolean;
  write(data: Bytes): Promise<unknown>;
  end(): void;
}

export interface Reply {
  readonly version: string;
  readonly status: number;
  readonly reason: Bytes;
  readonly headers: readonly Header[];
  /** The length that the server announced. */
  readonly expected: number | undefined;
  /** Bytes of the body that have arrived, before decompression. */
  readonly received: number;
  /** Pulled as it is read, so that a slow reader holds the server back. */
  readonly body: AsyncIterator<Uint8Array>;
}
