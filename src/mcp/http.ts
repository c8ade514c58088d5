import type { IncomingMessage, ServerResponse } from "node:http";
import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import { createMcpHandler, isInitializeRequest, isLegacyRequest, type McpServer } from "@modelcontextprotocol/server";
import { within } from "../base/timers.ts";
import {
  bearerToken,
  HttpError,
  type Listening,
  readJson,
  requireToken,
  serveGuarded,
} from "../node/http/guarded-server.ts";
import { type Client, type ClientLimits, Clients, newHandle, type ShellSource } from "./clients.ts";
import { Exchange } from "./exchange.ts";
import { addToolsWithHandles } from "./handles.ts";
import { createServer, emptyServer, type Serving } from "./server.ts";
import type { AnswerOptions, RegisterOptions, ToolListing } from "./tools.ts";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const HEALTH_CHECK_MS = 2000;

export interface HttpOptions extends RegisterOptions, ClientLimits, Omit<Listening, "isHealthy"> {
  readonly token: string;
  readonly tools: readonly ToolListing[];
  /** How long closing waits for the calls that are under way, before it interrupts them. */
  readonly drainMs: number;
}

/** Serves many clients at `/mcp`, each with a shell of its own. */
export async function serveOverHttp(source: ShellSource, options: HttpOptions): Promise<Serving & { url: string }> {
  const router = new Router(source, options);
  const server = await serveGuarded({ ...options, isHealthy: () => router.isHealthy() }, (request, response) =>
    router.route(request, response).catch((error: Error & { code?: string }) => {
      throw error.code === "ESTORE" ? new HttpError(503, error.message) : error;
    }),
  );
  return {
    url: `${server.origin}/mcp`,
    ended: new Promise(() => {}),
    async close(): Promise<void> {
      await router.close();
      await server.close();
    },
  };
}

class Router {
  readonly #source: ShellSource;
  readonly #clients: Clients;
  readonly #options: HttpOptions;
  readonly #transports = new WeakMap<Client, NodeStreamableHTTPServerTransport>();
  readonly #answers = new Set<Promise<void>>();
  #isDraining = false;

  constructor(source: ShellSource, options: HttpOptions) {
    this.#source = source;
    this.#clients = new Clients(source, options);
    this.#options = options;
  }

  /** A replica that cannot reach its store can serve no call. */
  async isHealthy(): Promise<boolean> {
    const asking = Promise.resolve(this.#source.isStored?.("health")).then(
      () => true,
      () => false,
    );
    return !this.#isDraining && (await within(HEALTH_CHECK_MS, asking)) && asking;
  }

  async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    requireToken(bearerToken(request), this.#options.token);
    if (request.url?.split("?", 1)[0] !== "/mcp") throw new HttpError(404, "MCP is served at /mcp");
    if (this.#isDraining) throw new HttpError(503, "the server is stopping");
    const exchange = new Exchange(request, response);
    if (request.method === "POST") {
      const answer = exchange.over.then(() => void this.#answers.delete(answer));
      this.#answers.add(answer);
    }
    const body = request.method === "POST" ? await readJson(request, MAX_BODY_BYTES) : undefined;
    if (!(await isLegacyRequest(await toWebRequest(request, body), body))) return this.#sessionless(exchange, body);
    const id = request.headers["mcp-session-id"];
    if (id === undefined && !isInitializeRequest(body))
      throw new HttpError(400, "the Mcp-Session-Id header is missing");
    const name = id === undefined ? newHandle() : String(id);
    const client = id === undefined ? this.#clients.open(name) : await this.#clients.resume(name);
    if (!client) throw new HttpError(404, "the session has ended");
    exchange.hold(client, body);
    const transport = await (this.#source.isStored
      ? this.#forOneRequest(client, name, exchange)
      : this.#lasting(client, name));
    await transport.handleRequest(request, response, body);
    if (!this.#source.isStored && transport.sessionId === undefined) this.#clients.remove(name);
  }

  async close(): Promise<void> {
    this.#isDraining = true;
    await within(this.#options.drainMs, Promise.all(this.#answers));
    await this.#clients.closeAll();
  }

  /** The protocol's older revisions, where cancelling and approving need a connection that lasts. */
  async #lasting(client: Client, name: string): Promise<NodeStreamableHTTPServerTransport> {
    const known = this.#transports.get(client);
    if (known) return known;
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: () => name,
      onsessionclosed: () => this.#clients.remove(name),
    });
    const server = createServer(await client.bash, this.#options);
    client.onClose = () => server.close();
    this.#transports.set(client, transport);
    await server.connect(transport);
    return transport;
  }

  /** The same revisions with a store. Any replica may get the next request, so nothing but the shell outlasts this one. */
  async #forOneRequest(client: Client, name: string, exchange: Exchange): Promise<NodeStreamableHTTPServerTransport> {
    if (exchange.request.method !== "POST") throw new HttpError(405, "a server with a store takes only POST");
    const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    const server = createServer(await client.bash, { ...this.#optionsFor(exchange), elicit: false });
    void exchange.over.then(() => server.close());
    exchange.response.setHeader("mcp-session-id", name);
    await server.connect(transport);
    return transport;
  }

  /** The revision without sessions. A client names its shell in a header, or else the model passes a handle. */
  async #sessionless(exchange: Exchange, body: unknown): Promise<void> {
    const { request, response } = exchange;
    const name = request.headers["nacre-session"];
    const options = this.#optionsFor(exchange);
    const serve = (): McpServer => {
      const server = emptyServer();
      const lifetimeMs = this.#source.isStored ? Infinity : this.#options.idleMs;
      addToolsWithHandles(server, this.#clients, (client) => exchange.hold(client, body), { ...options, lifetimeMs });
      return server;
    };
    const named = name ? await this.#clients.named(String(name)) : undefined;
    if (named) exchange.hold(named, body);
    const bash = await named?.bash;
    const handler = createMcpHandler(bash ? () => createServer(bash, options) : serve, { legacy: "reject" });
    await toNodeHandler(handler)(request, response, body);
  }

  #optionsFor(exchange: Exchange): HttpOptions & AnswerOptions {
    return { ...this.#options, keep: this.#source.isStored && ((call) => exchange.keep(call)) };
  }
}
