import { once } from "node:events";
import { request } from "node:http";
import type { Socket } from "node:net";
import { NetworkError, portOf } from "../../kernel/network.ts";
import { bareHost, isLoopbackHost } from "../../net/egress.ts";
import { endpointOf } from "../../net/proxy-policy.ts";
import { openSocket } from "./connect.ts";
import { socketTransport } from "./transport.ts";

type Variables = Readonly<Record<string, string | undefined>>;

/** The user's own proxy, through which this machine reaches a URL. Its password stays here. */
export class Upstream {
  readonly #url: URL;

  private constructor(url: URL) {
    this.#url = url;
  }

  /** Reads the variables as curl does. */
  static of(url: URL, variables: Variables): Upstream | undefined {
    const setting = (name: string): string => variables[name] || variables[name.toUpperCase()] || "";
    const given = setting(`${url.protocol.slice(0, -1)}_proxy`) || setting("all_proxy");
    const address = given.includes("://") ? given : `http://${given}`;
    const host = bareHost(url);
    const isExempt = (entry: string): boolean =>
      entry === "*" || [host, endpointOf(url)].some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, "")}`));
    if (!/^https?:/.test(address) || !URL.canParse(address) || isLoopbackHost(url)) return undefined;
    return setting("no_proxy")
      .toLowerCase()
      .split(/[\s,]+/)
      .some(isExempt)
      ? undefined
      : new Upstream(new URL(address));
  }

  get headers(): Record<string, string> {
    const { username, password } = this.#url;
    return username ? { "proxy-authorization": `Basic ${btoa(`${unescape(username)}:${unescape(password)}`)}` } : {};
  }

  async connect(signal: AbortSignal): Promise<Socket> {
    const addresses = await socketTransport.resolve?.(bareHost(this.#url)).catch(() => undefined);
    if (!addresses) throw new NetworkError("unresolved", `Could not resolve proxy: ${this.#url.hostname}`);
    return openSocket(this.#url, addresses, signal, () => undefined);
  }

  async tunnelTo(url: URL, signal: AbortSignal): Promise<Socket> {
    const socket = await this.connect(signal);
    const path = endpointOf(url);
    const headers = { host: path, ...this.headers };
    const asking = request({ createConnection: () => socket, method: "CONNECT", path, headers }).end();
    const [reply, , head] = await once(asking, "connect", { signal });
    if (reply.statusCode !== 200) {
      const proxy = `${this.#url.hostname}:${portOf(this.#url)}`;
      throw new NetworkError("unreachable", `The proxy ${proxy} answered ${reply.statusCode}`);
    }
    socket.unshift(head);
    return socket;
  }
}
