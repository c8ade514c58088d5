import { type Bytes, decode } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import {
  type Header,
  type HttpResponse,
  NetworkError,
  type NetworkFault,
  type Transfer,
} from "../../kernel/network.ts";
import type { Process } from "../../kernel/process.ts";

export interface GuestRequest {
  readonly url: Bytes;
  readonly method: Bytes;
  readonly headers: readonly Header[];
  readonly body?: Bytes;
  readonly timeoutMs?: number;
  readonly decompress?: boolean;
}

export type GuestResponse = Pick<HttpResponse, "version" | "status" | "reason" | "headers"> & { readonly id: number };

/** A request that was refused or has failed. The message is for the user. */
export interface HttpFailure {
  readonly fault: NetworkFault;
  readonly message: Bytes;
}

const MOST_OPEN = 256;
const NO_NETWORK = "there is no network, as no URL is allowed (network.policy.allow)";

/** HTTP under the session's network policy. A guest follows a redirect by a request of its own, checked like any. */
export function httpCalls(process: Process, onEnd: (cleanUp: () => void) => void) {
  const open = new Map<number, { transfer: Transfer; response?: HttpResponse }>();
  let nextId = 1;

  const httpClose = (id: number): void => {
    open.get(id)?.transfer.close();
    open.delete(id);
  };
  const fail = (id: number, error: unknown): HttpFailure => {
    httpClose(id);
    if (!(error instanceof NetworkError)) throw error;
    return { fault: error.fault, message: error.message };
  };
  onEnd(() => [...open.keys()].forEach(httpClose));

  return {
    /** Sends a request, and gives the head of its response. */
    async httpSend(request: GuestRequest): Promise<GuestResponse | HttpFailure> {
      const { network } = process.system;
      if (!network) return { fault: "refused", message: NO_NETWORK };
      if (!URL.canParse(decode(request.url))) return { fault: "bad-request", message: "The URL is not valid" };
      if (open.size >= MOST_OPEN) throw new SystemError("EMFILE");
      const url = new URL(decode(request.url));
      const id = nextId++;
      try {
        const transfer = await process.wait(network.begin({ timeoutMs: request.timeoutMs }));
        open.set(id, { transfer });
        const sent = transfer.send({
          url,
          query: url.search,
          method: request.method,
          headers: request.headers,
          body: request.body === undefined ? undefined : once(request.body),
          bodyLength: request.body?.length,
          decompress: request.decompress ?? false,
          onProgress() {},
        });
        const response = await process.wait(sent);
        open.set(id, { transfer, response });
        const { version, status, reason, headers } = response;
        return { id, version, status, reason, headers };
      } catch (error) {
        return fail(id, error);
      }
    },

    /** Gives the next part of the body. "" is its end, which closes the response. */
    async httpRead(id: number): Promise<Bytes | HttpFailure> {
      const response = open.get(id)?.response;
      if (!response) throw new SystemError("EBADF");
      try {
        const data = await process.wait(response.read());
        if (data === "") httpClose(id);
        return data;
      } catch (error) {
        return fail(id, error);
      }
    },

    httpClose,
  };
}

async function* once(data: Bytes): AsyncGenerator<Bytes> {
  yield data;
}
