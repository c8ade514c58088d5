import type { IncomingMessage, ServerResponse } from "node:http";
import { CLIENT_INFO_META_KEY } from "@modelcontextprotocol/server";
import type { Client } from "./clients.ts";

/** One HTTP request and its response. */
export class Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Settles once the response has closed, and the calls that were to outlast it have ended. */
  readonly over: Promise<void>;
  readonly #kept: Promise<unknown>[] = [];
  #wasCutOff: boolean;

  constructor(request: IncomingMessage, response: ServerResponse) {
    this.request = request;
    this.response = response;
    this.#wasCutOff = response.closed;
    // The transport ends a response that has closed, after which the two cannot be told apart.
    response.prependOnceListener("close", () => {
      this.#wasCutOff = !response.writableEnded;
    });
    const closed = new Promise<void>((resolve) => (response.closed ? resolve() : response.once("close", resolve)));
    this.over = closed.then(async () => void (await Promise.allSettled(this.#kept)));
  }

  keep(call: Promise<unknown>): void {
    this.#kept.push(call);
  }

  /** Keeps the client's shell until this is over. */
  hold(client: Client, body: unknown): void {
    const release = client.hold(clientNameIn(body));
    void this.over.then(() => release(this.#wasCutOff));
    // A GET is a stream that never ends by itself.
    if (this.request.method === "POST") client.owe(this.over);
  }
}

/** A client names itself when it initializes, or in each request of the revision without sessions. */
function clientNameIn(body: unknown): string | undefined {
  const { clientInfo, _meta } = Object(Object(body).params);
  const { name } = Object(clientInfo ?? Object(_meta)[CLIENT_INFO_META_KEY]);
  return typeof name === "string" ? name : undefined;
}
