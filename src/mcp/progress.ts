import type { ServerContext } from "@modelcontextprotocol/server";
import { LiveText } from "../tool/live-text.ts";

const MOST_PER_MESSAGE = 4000;

/** Sends output as progress messages to a client that asked for them. */
export class Progress {
  readonly #live: LiveText | undefined;
  #sending: Promise<void> = Promise.resolve();
  #count = 0;

  constructor({ mcpReq }: ServerContext) {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken === undefined) return;
    this.#live = new LiveText(MOST_PER_MESSAGE, (message) => {
      const params = { progressToken, progress: ++this.#count, message };
      // A client that has gone misses nothing that the result would not have told it.
      this.#sending = mcpReq.notify({ method: "notifications/progress", params }).catch(() => undefined);
    });
  }

  add(text: string): void {
    this.#live?.add(text);
  }

  async finish(): Promise<void> {
    this.#live?.flush();
    await this.#sending;
  }
}
