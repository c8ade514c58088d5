import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { bearerToken, HttpError, newToken, readJson, requireToken, serveGuarded } from "../node/http/guarded-server.ts";
import { act, clientNamed, parseAction, worktreeOf } from "./actions.ts";
import { Board } from "./board.ts";
import { documentFor, LOCKED_DOCUMENT } from "./document.ts";
import { Feed } from "./feed.ts";
import { PAGE_STYLES } from "./styles.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'",
};

interface Site {
  readonly board: Board;
  readonly feed: Feed;
  readonly token: string;
}

export interface Console {
  /** It holds the token. */
  readonly url: string;
  readonly board: Board;
  close(): Promise<void>;
}

/** Serves the page on which a person watches sessions, answers their questions and runs commands. */
export async function openConsole(port: number): Promise<Console> {
  const board = new Board();
  const feed = new Feed(board);
  const token = newToken();
  const server = await serveGuarded({ port }, (request, response) => route({ board, feed, token }, request, response));
  return { url: `${server.origin}/?token=${token}`, board, close: server.close };
}

async function route({ board, feed, token }: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
  const target = `${request.method} ${pathname}`;
  const send = (type: string, body: string | Buffer, status = 200): void =>
    void response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
  // The page that asks for the token needs its styles too.
  if (target === "GET /page.css") return send("text/css", PAGE_STYLES);
  try {
    requireToken(searchParams.get("token") ?? bearerToken(request), token);
  } catch (error) {
    if (target !== "GET /") throw error;
    return send("text/html", LOCKED_DOCUMENT, 401);
  }
  switch (target) {
    case "GET /":
      return send("text/html", documentFor(token));
    case "GET /page.js":
      return send("text/javascript", await readFile(new URL("./console-page.js", import.meta.url)));
    case "GET /events": {
      const gone = new AbortController();
      response.once("close", () => gone.abort());
      return send("application/json", JSON.stringify(await feed.next(searchParams.get("page") ?? "", gone.signal)));
    }
    case "GET /diff": {
      const client = clientNamed(board, Number(searchParams.get("client")));
      return send("text/plain", await client.monitor.mask(await worktreeOf(client).diff()));
    }
    case "POST /actions":
      await act(board, parseAction(await readJson(request, MAX_BODY_BYTES))).finally(() => board.changed.notify());
      return send("application/json", "{}");
    default:
      throw new HttpError(404, "there is no such page");
  }
}
