import { amount, byKind, check, OptionError, object, oneOf, type Shape, string } from "../base/shape.ts";
import { HttpError } from "../node/http/guarded-server.ts";
import type { Approver } from "../session/options/options.ts";
import type { Worktree } from "../session/workspace.ts";
import type { Board } from "./board.ts";
import type { Client } from "./client.ts";
import type { ConsoleAction } from "./protocol.ts";
import { type Entry, redo, undo } from "./runs.ts";

const having = (fields: Record<string, Shape>): Shape => object({ kind: string, ...fields }, Object.keys(fields));

const ACTION = byKind({
  run: having({ client: amount, script: string }),
  stop: having({ key: string }),
  undo: having({ key: string }),
  redo: having({ key: string }),
  type: having({ key: string, keys: string }),
  answer: having({ id: amount, answer: oneOf("once", "always", "deny") }),
  forget: having({ client: amount, allows: string }),
  apply: having({ client: amount }),
});

export function parseAction(body: unknown): ConsoleAction {
  try {
    check(ACTION, body);
    return body as ConsoleAction;
  } catch (error) {
    throw error instanceof OptionError ? new HttpError(400, error.message) : error;
  }
}

/** Does what a person asked for on the page. */
export async function act(board: Board, action: ConsoleAction): Promise<void> {
  switch (action.kind) {
    case "run":
      return run(board, clientNamed(board, action.client), action.script);
    case "stop":
      return stop(runNamed(board, action.key));
    case "undo":
      return undo(runNamed(board, action.key), [...board.runs.values()]);
    case "redo":
      return redo(runNamed(board, action.key), [...board.runs.values()]);
    case "type":
      return type(runNamed(board, action.key), action.keys);
    case "answer":
      if (!board.answer(action.id, action.answer)) throw new HttpError(409, "that question is no longer open");
      return;
    case "forget":
      return clientNamed(board, action.client).monitor.forgetAnswer(action.allows);
    case "apply":
      return worktreeOf(clientNamed(board, action.client)).apply();
  }
}

/** Typing it is the approval, though not of the hosts that it reaches. */
function run(board: Board, { bash, monitor, isClosed }: Client, script: string): void {
  if (isClosed) throw new HttpError(409, "this shell has been closed");
  const approve: Approver = (request, { signal }) =>
    request.kind === "network" ? board.ask(bash, request, signal, true) : "once";
  monitor.run(script, approve).catch((error: Error) => console.error(`nacre: ${error.message}`));
}

function stop({ client, run }: Entry): Promise<void> {
  return client.monitor.stop(run.id);
}

async function type({ client, run }: Entry, keys: string): Promise<void> {
  if (!run.takesInput) throw new HttpError(409, "that job takes no input");
  await client.monitor.type(run.id, keys);
}

export function clientNamed({ clients }: Board, id: number): Client {
  const client = clients.find((other) => other.id === id);
  if (!client) throw new HttpError(409, "that client's session has ended");
  return client;
}

export function worktreeOf({ bash: { worktree } }: Client): Worktree {
  if (!worktree) throw new HttpError(404, "this session has no worktree");
  return worktree;
}

function runNamed({ runs }: Board, key: string): Entry {
  const entry = runs.get(key);
  if (!entry) throw new HttpError(409, "that run is no longer kept");
  return entry;
}
