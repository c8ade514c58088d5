import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { amount, byKind, check, OptionError, object, oneOf, string } from "../base/shape.ts";
import { within } from "../base/timers.ts";
import { bearerToken, HttpError, newToken, readJson, requireToken, serveGuarded } from "../node/http/guarded-server.ts";
import type { Session } from "../session/session.ts";
import { APPROVED } from "../tool/integration.ts";
import { Board } from "./board.ts";
import { documentFor, PAGE_STYLES } from "./document.ts";
import { feed } from "./feed.ts";
import type { ConsoleAction } from "./protocol.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'",
};

const ACTION = byKind({
  run: object({ kind: string, script: string }, ["script"]),
  stop: object({ kind: string, key: string }, ["key"]),
  answer: object({ kind: string, id: amount, answer: oneOf("once", "always", "deny") }, ["id", "answer"]),
});

export interface Console {
  /** It holds the token. */
  readonly url: string;
  readonly board: Board;
  close(): Promise<void>;
}

/** Serves the page on which a person watches sessions, answers their questions and runs commands. */
export async function openConsole(port: number): Promise<Console> {
  const board = new Board();
  const token = newToken();
  const server = await serveGuarded({ port }, (request, response) => route(board, token, request, response));
  return { url: `${server.origin}/?token=${token}`, board, close: server.close };
}

async function route(board: Board, token: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(request.url ?? "/", "http://localhost");
  requireToken(url.searchParams.get("token") ?? bearerToken(request), token);
  const begin = (type: string): ServerResponse =>
    response.writeHead(200, { ...HEADERS, "content-type": `${type}; charset=utf-8` });
  const send = (type: string, body: string | Buffer): void => void begin(type).end(body);
  switch (`${request.method} ${url.pathname}`) {
    case "GET /":
      return send("text/html", documentFor(token));
    case "GET /page.css":
      return send("text/css", PAGE_STYLES);
    case "GET /page.js":
      return send("text/javascript", await readFile(new URL("./console-page.js", import.meta.url)));
    case "GET /events":
      return feed(board, begin("text/event-stream"));
    case "GET /diff":
      return send("text/plain", await diffOf(currentSession(board)));
    case "POST /actions":
      act(board, parseAction(await readJson(request, MAX_BODY_BYTES)));
      return send("application/json", "{}");
    default:
      throw new HttpError(404, "there is no such page");
  }
}

function parseAction(body: unknown): ConsoleAction {
  try {
    check(ACTION, body);
    return body as ConsoleAction;
  } catch (error) {
    throw error instanceof OptionError ? new HttpError(400, error.message) : error;
  }
}

function act(board: Board, action: ConsoleAction): void {
  if (action.kind === "run") run(currentSession(board), action.script);
  else if (action.kind === "stop") void board.runs.get(action.key)?.job.kill();
  else if (!board.answer(action.id, action.answer)) throw new HttpError(409, "that question is no longer open");
}

/** Typing it is the approval. One that takes long must not hold a shared shell against the agent. */
function run(session: Session, script: string): void {
  const work = async (): Promise<void> => {
    const call = session.begin(script, { approve: APPROVED });
    await within(session.parts.settings.autoBackgroundSecs * 1000, call.job.done);
    call.moveToBackground();
  };
  session.requireOpen();
  session.change(work).catch((error: Error) => console.error(`nacre: ${error.message}`));
}

async function diffOf({ parts: { workspace, secrets } }: Session): Promise<string> {
  if (!workspace?.worktree) throw new HttpError(404, "this session has no worktree");
  return secrets.maskText(await workspace.worktree.diff());
}

function currentSession({ session }: Board): Session {
  if (!session) throw new HttpError(409, "no client is connected, so there is no shell yet");
  return session;
}
