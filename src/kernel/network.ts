import type { Bytes } from "./bytes.ts";

export interface HttpRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: readonly (readonly [name: Bytes, value: Bytes])[];
  readonly signal: AbortSignal;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: readonly (readonly [name: Bytes, value: Bytes])[];
  readonly body: AsyncIterable<Bytes>;
}

/** The only way out of a sandbox. Every request is held to the egress policy. */
export interface Network {
  request(request: HttpRequest): Promise<HttpResponse>;
}
