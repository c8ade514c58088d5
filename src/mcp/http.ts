import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import { createMcpHandler, isInitializeRequest, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Bash } from "../bash.ts";
import { bearerToken, HttpError, readJson, requireToken, serveOnLoopback } from "../node/http/loopback-server.ts";
import { type Client, type ClientLimits, Clients } from "./clients.ts";
import { createServer, type Serving } from "./server.ts";
import type { RegisterOptions } from "./tools.ts";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const ONE_CALL_WARNING =
  "This client sends no Nacre-Session header, so each call gets a new shell: files in memory and jobs end with the call.";

export interface HttpOptions extends RegisterOptions, ClientLimits {
  readonly port: number;
  readonly token: string;
}

/** Serves many clients at `/mcp`, each with a shell of its own from `open`. */
export async function serveOverHttp(
  open: () => Promise<Bash>,
  options: HttpOptions,
): Promise<Serving & { url: string }> {
  const router = new Router(new Clients(open, options), options);
  const server = await serveOnLoopback(options.port, (request, response) => router.route(request, response));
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
  readonly #clients: Clients;
  readonly #options: HttpOptions;
  readonly #transports = new WeakMap<Client, NodeStreamableHTTPServerTransport>();
  #closing = false;

  constructor(clients: Clients, options: HttpOptions) {
    this.#clients = clients;
    this.#options = options;
  }

  async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    requireToken(bearerToken(request), this.#options.token);
    if (request.url?.split("?", 1)[0] !== "/mcp") throw new HttpError(404, "MCP is served at /mcp");
    const body = request.method === "POST" ? await readJson(request, MAX_BODY_BYTES) : undefined;
    const hasSessions = await isLegacyRequest(await toWebRequest(request, body), body);
    return hasSessions ? this.#bySession(request, response, body) : this.#byHeader(request, response, body);
  }

  close(): Promise<void> {
    this.#closing = true;
    return this.#clients.closeAll();
  }

  /** The protocol's older revisions, where cancelling and approving need a connection that lasts. */
  async #bySession(request: IncomingMessage, response: ServerResponse, body: unknown): Promise<void> {
    const id = request.headers["mcp-session-id"];
    if (id === undefined && isInitializeRequest(body)) return this.#initialize(request, response, body);
    if (id === undefined) throw new HttpError(400, "the Mcp-Session-Id header is missing");
    const client = this.#clients.find(`session:${id}`);
    const transport = client && this.#transports.get(client);
    if (!client || !transport) throw new HttpError(404, "the session has ended");
    holdFor(client, response);
    await transport.handleRequest(request, response, body);
  }

  async #initialize(request: IncomingMessage, response: ServerResponse, body: unknown): Promise<void> {
    const id = randomUUID();
    const key = `session:${id}`;
    const client = this.#add(key);
    holdFor(client, response);
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessionclosed: () => this.#clients.remove(key),
    });
    const server = createServer(await client.bash, this.#options);
    client.onClose = () => server.close();
    this.#transports.set(client, transport);
    await server.connect(transport);
    await transport.handleRequest(request, response, body);
    if (transport.sessionId === undefined) this.#clients.remove(key);
  }

  /** The revision without sessions. A client that does not name one cannot be told from any other, so it shares nothing. */
  async #byHeader(request: IncomingMessage, response: ServerResponse, body: unknown): Promise<void> {
    const name = request.headers["nacre-session"];
    const key = name ? `named:${name}` : `request:${randomUUID()}`;
    const client = this.#clients.find(key) ?? this.#add(key);
    holdFor(client, response);
    if (!name) whenOver(response, () => this.#clients.remove(key));
    const bash = await client.bash;
    if (!name)
      for (const tool of bash.tools.slice(0, 1))
        Object.assign(tool, { description: `${tool.description}\n\n${ONE_CALL_WARNING}` });
    const handler = createMcpHandler(() => createServer(bash, { ...this.#options, endsWithCall: !name }), {
      legacy: "reject",
    });
    await toNodeHandler(handler)(request, response, body);
  }

  #add(key: string): Client {
    if (this.#closing) throw new HttpError(503, "the server is stopping");
    const client = this.#clients.add(key);
    if (!client)
      throw new HttpError(
        503,
        `there are ${this.#options.maxSessions} sessions already (raise it with --max-sessions)`,
      );
    return client;
  }
}

function holdFor(client: Client, response: ServerResponse): void {
  whenOver(response, client.hold());
  // A GET is a stream that never ends by itself.
  if (response.req.method === "POST") client.owe(new Promise((resolve) => whenOver(response, resolve)));
}

function whenOver(response: ServerResponse, act: () => void): void {
  if (response.closed) act();
  else response.once("close", act);
}
