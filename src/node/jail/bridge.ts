import { Server, Socket } from "node:net";
import { isRecord } from "../../base/shape.ts";
import type { Jail } from "./jail.ts";

/** The helper's name in `ps`, so that a script's `pkill node` does not end it. */
const BRIDGE_NAME = "nacre-bridge";
const [RETRY_MS, MOST_TRIES] = [1000, 10];

// A socket that is paused before it connects has read nothing when it is handed over.
const SCRIPT = `process.title = "${BRIDGE_NAME}";
const net = require("net");
process.on("message", ({ id, action, host, port }) => {
  if (action === "exit") process.exit();
  const made = action === "listen" ? net.createServer().listen(port, host) : net.connect(port, host).pause();
  made.on("error", () => process.send({ id })).on(action === "listen" ? "listening" : "connect", () => process.send({ id }, made));
});`;

/** Whether this runtime can pass a socket from one process to another. */
export const PASSES_SOCKETS = !process.versions.bun && !process.versions.deno;

/**
 * Makes sockets on the jail's loopback. A small Node program in the jail opens each one and hands it out, so no traffic
 * passes through it, and it runs only when it is needed.
 */
export class Bridge {
  readonly #jail: Jail;
  readonly #waiting = new Map<number, (handle: unknown) => void>();
  #lastId = 0;

  constructor(jail: Jail) {
    this.#jail = jail;
    jail.child.on("message", (message, handle) => {
      const answer = isRecord(message) ? this.#waiting.get(Number(message.id)) : undefined;
      if (answer) answer(handle);
      else if (handle instanceof Socket) handle.destroy();
      else if (handle instanceof Server) handle.close();
    });
    jail.child.channel?.unref();
    void jail.ended.then(() => {
      for (const answer of this.#waiting.values()) answer(undefined);
    });
  }

  async listen(port: number): Promise<Server | undefined> {
    const handle = await this.#request({ action: "listen", host: "127.0.0.1", port });
    // While the helper lives it shares the listening socket, and would accept some of the connections.
    this.#send({ action: "exit" });
    await this.#jail.whenGone(BRIDGE_NAME);
    return handle instanceof Server ? handle : undefined;
  }

  async connect(host: string, port: number): Promise<Socket | undefined> {
    const handle = await this.#request({ action: "connect", host, port });
    return handle instanceof Socket ? handle.on("error", () => undefined) : undefined;
  }

  #request(request: object): Promise<unknown> {
    const id = ++this.#lastId;
    let tries = 0;
    // A script may have killed it. The request waits in the channel meanwhile.
    const start = (): void => {
      if (++tries > MOST_TRIES) this.#waiting.get(id)?.(undefined);
      else this.#jail.startHelper([process.execPath, "-e", SCRIPT]);
    };
    const timer = setInterval(start, RETRY_MS);
    return new Promise((resolve) => {
      this.#waiting.set(id, (handle) => {
        clearInterval(timer);
        this.#waiting.delete(id);
        resolve(handle);
      });
      start();
      this.#send({ ...request, id });
    });
  }

  #send(message: object): void {
    if (this.#jail.child.connected) this.#jail.child.send(message, () => undefined);
  }
}
