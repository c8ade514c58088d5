import { createServer, type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { Server, Socket } from "node:net";
import { pipeline } from "node:stream";
import { startTimer } from "../../base/timers.ts";
import { NetworkError, portOf } from "../../kernel/network.ts";
import { DEFAULT_LIMITS } from "../../net/bounds.ts";
import { isLoopbackHost } from "../../net/egress.ts";
import type { NetworkOptions } from "../../net/options.ts";
import { endpointOf, ProxyPolicy, type Requester } from "../../net/proxy-policy.ts";
import type { Caller } from "../../session/programs/host-programs.ts";
import { openSocket, splice } from "./connect.ts";
import { socketTransport } from "./transport.ts";
import { Upstream } from "./upstream.ts";

const MOST_CONNECTIONS = 1024;
const HOP_BY_HOP = /^(?:proxy-.*|connection|keep-alive|te|trailer|upgrade|expect)$/;

/** A registry that the user's settings name. */
export interface Mirror {
  readonly origin: string;
  /** Added to downloads from it, so that the jail need not hold it. That can be done only where there is no tunnel. */
  readonly authorization: string | undefined;
}

export interface ProxyClient extends Requester {
  /** Tells the model why a connection has failed, since programs often do not. */
  notice(text: string): void;
  readonly onRequest?: Caller["onRequest"];
}

export interface ProxyOptions {
  readonly network: NetworkOptions;
  readonly mirrors: readonly Mirror[];
  /** The app's variables, which may name a proxy of the user's. */
  readonly variables: Readonly<Record<string, string | undefined>>;
  clientOf(socket: Socket): Promise<ProxyClient>;
  /** Where a port on "localhost" leads: to a server in the jail, to one on the host, or nowhere. */
  findLocal(port: number): Promise<Socket | "host" | undefined>;
}

interface Route {
  readonly socket: Socket;
  /** Present if the socket leads to the user's proxy, and not to the server. */
  readonly upstream?: Upstream;
  /** Whether it leads to a server in the jail. */
  readonly isInside?: boolean;
}

/** The only way out of a jail: an HTTP proxy that holds requests and tunnels to the egress policy. */
export class EgressProxy {
  readonly #options: ProxyOptions;
  readonly #policy: ProxyPolicy;
  // A request may wait for a person's answer.
  readonly #server = createServer({ requestTimeout: 0, requireHostHeader: false });
  readonly #listeners = new Set<Server>();
  readonly #clients = new WeakMap<Socket, Promise<ProxyClient>>();
  readonly #sockets = new Set<Socket>();

  constructor(options: ProxyOptions) {
    this.#options = options;
    const origins = options.mirrors.map(({ origin }) => origin);
    this.#policy = new ProxyPolicy(options.network.policy ?? {}, socketTransport.resolve, origins);
    this.#server.on("request", (incoming, response) => void this.#forward(incoming, response));
    this.#server.on("connect", (incoming, socket, head) => void this.#tunnel(incoming, socket as Socket, head));
  }

  get approvedHosts(): Set<string> {
    return this.#policy.approvedHosts;
  }

  serve(listener: Server): void {
    this.#listeners.add(listener.unref().on("error", () => undefined));
    listener.maxConnections = MOST_CONNECTIONS;
    listener.on("connection", (socket) => {
      this.#sockets.add(socket.unref().on("error", () => undefined));
      socket.once("close", () => this.#sockets.delete(socket)).allowHalfOpen = true;
      this.#server.emit("connection", socket);
    });
  }

  /** Ends every connection, and stops listening. It may serve again. */
  disconnect(): void {
    for (const listener of this.#listeners) listener.close();
    this.#listeners.clear();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url: target = "", method = "GET", socket: client } = incoming;
    if (!URL.canParse(target)) return void response.writeHead(400).end("This is a proxy, and needs a whole URL.\n");
    const url = new URL(target);
    const ending = new AbortController();
    response.once("close", () => ending.abort());
    try {
      const route = await this.#route(url, method, client, ending);
      if (!route) return void client.resetAndDestroy();
      const { socket, upstream } = route;
      const mirror = this.#options.mirrors.find(({ origin, authorization }) => origin === url.origin && authorization);
      const downloads = mirror && !route.isInside && /^(?:GET|HEAD)$/.test(method);
      // One server may stand for many sites, so the Host header is the URL's own.
      const headers = {
        ...(downloads && { authorization: mirror.authorization }),
        ...endToEnd(incoming.headers),
        ...(!route.isInside && { host: url.host }),
        ...upstream?.headers,
      };
      const path = (upstream ? url.origin : "") + url.pathname + url.search;
      const outgoing = request({ createConnection: () => socket, method, path, headers, signal: ending.signal });
      outgoing.on("error", () => response.destroy());
      outgoing.on("response", (reply) => {
        try {
          response
            .writeHead(reply.statusCode ?? 502, reply.statusMessage, endToEndRaw(reply.rawHeaders))
            .flushHeaders();
          pipeline(reply, response, () => undefined);
        } catch {
          response.destroy();
        }
      });
      incoming.pipe(outgoing);
    } catch (error) {
      const { status, text } = await this.#failure(url, error, client);
      // An error page would pass for the server's own, so only a refusal is answered.
      if (status !== 403) client.resetAndDestroy();
      else response.writeHead(status, { "content-type": "text/plain", connection: "close" }).end(`${text}\n`);
    }
  }

  async #tunnel({ url: target = "" }: IncomingMessage, client: Socket, head: Buffer): Promise<void> {
    if (!/^[^/?#@\\]+:\d+$/.test(target) || !URL.canParse(`https://${target}`)) return void client.destroy();
    const url = new URL(`https://${target}`);
    const ending = new AbortController();
    client.once("close", () => ending.abort());
    try {
      const route = await this.#route(url, undefined, client, ending);
      if (!route) return void client.resetAndDestroy();
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      route.socket.write(head);
      splice(client, route.socket);
    } catch (error) {
      const { status, text } = await this.#failure(url, error, client);
      const line = `HTTP/1.1 ${status} ${status === 403 ? "Forbidden" : "Bad Gateway"}`;
      client.end(`${line}\r\nContent-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`, () => client.destroy());
    }
  }

  /** Gives nothing for a local port on which nobody listens. With no `method`, it opens a tunnel. */
  async #route(
    url: URL,
    method: string | undefined,
    client: Socket,
    ending: AbortController,
  ): Promise<Route | undefined> {
    const { signal } = ending;
    const local = isLoopbackHost(url) ? await this.#options.findLocal(portOf(url)) : "host";
    if (!local) (await this.#clientOf(client)).notice(`no connection to ${endpointOf(url)}. Nothing listens there`);
    if (local !== "host") return local && { socket: local, isInside: true };
    const requester = await this.#clientOf(client);
    await this.#policy.admit(url, method, requester).catch((error: unknown) => {
      requester.onRequest?.(url, method ?? "CONNECT", { error });
      throw error;
    });
    requester.onRequest?.(url, method ?? "CONNECT");
    const upstream = Upstream.of(url, this.#options.variables);
    const limitMs = this.#options.network.limits?.connectTimeoutMs ?? DEFAULT_LIMITS.connectTimeoutMs;
    const timer = startTimer(limitMs, () => ending.abort());
    try {
      // Behind a proxy, this machine may be unable to look names up.
      const addresses = await this.#policy.addressesFor(url).catch((error: unknown) => {
        if (upstream && error instanceof NetworkError && error.fault === "unresolved") return [];
        throw error;
      });
      signal.throwIfAborted();
      if (upstream && method) return { socket: await upstream.connect(signal), upstream };
      if (upstream) return { socket: await upstream.tunnelTo(url, signal) };
      const server = method ? url : new URL(`http://${endpointOf(url)}`);
      return { socket: await openSocket(server, addresses, signal, () => undefined) };
    } finally {
      clearTimeout(timer);
    }
  }

  #clientOf(socket: Socket): Promise<ProxyClient> {
    const client = this.#clients.get(socket) ?? this.#options.clientOf(socket);
    this.#clients.set(socket, client);
    return client;
  }

  async #failure(url: URL, error: unknown, client: Socket): Promise<{ status: number; text: string }> {
    const known = error instanceof NetworkError ? error : undefined;
    const text = `no connection to ${endpointOf(url)}. ${known?.message ?? "It failed or timed out"}`;
    if (!client.destroyed) (await this.#clientOf(client)).notice(text);
    return { status: known?.fault === "refused" ? 403 : 502, text: `nacre: ${text}` };
  }
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

/** Drops the hop-by-hop headers from a list in the form of `rawHeaders`: name, value, name, value. */
function endToEndRaw(headers: readonly string[]): string[] {
  return headers.filter((_, at) => !HOP_BY_HOP.test(headers[at - (at % 2)].toLowerCase()));
}
