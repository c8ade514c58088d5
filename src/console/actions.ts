import { amount, byKind, check, OptionError, object, oneOf, type Shape, string } from "../base/shape.ts";
import { within } from "../base/timers.ts";
import { HttpError } from "../node/http/guarded-server.ts";
import type { Approver } from "../session/options/options.ts";
import type { Worktree } from "../session/workspace.ts";
import { APPROVED } from "../tool/integration.ts";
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
      return void runNamed(board, action.key).job.kill();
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
      for (const { allows, forget } of clientNamed(board, action.client).remembered())
        if (allows === action.allows) forget();
      return;
    case "apply":
      return worktreeOf(clientNamed(board, action.client)).apply();
  }
}

/** Typing it is the approval, though not of the hosts that it reaches. */
function run(board: Board, { session }: Client, script: string): void {
  const approve: Approver = (request, { signal }) =>
    request.kind === "network" ? board.ask(session, request, signal, true) : "once";
  const work = async (): Promise<void> => {
    const call = session.begin(script, { approve });
    for (const entry of board.runs.values()) entry.isTyped ||= entry.job === call.job;
    // One that takes long must not hold a shared shell against the agent.
    await within(session.parts.settings.autoBackgroundSecs * 1000, call.job.done);
    call.moveToBackground();
  };
  session.requireOpen();
  session.change(work).catch((error: Error) => console.error(`nacre: ${error.message}`));
}

/** Here too typing is the approval, and bans still hold. */
async function type({ job }: Entry, keys: string): Promise<void> {
  if (!job.input) throw new HttpError(409, "that job takes no input");
  await job.input.write(keys, { approve: APPROVED });
}

export function clientNamed({ clients }: Board, id: number): Client {
  const client = clients.find((other) => other.id === id);
  if (!client) throw new HttpError(409, "that client's session has ended");
  return client;
}

export function worktreeOf({ session }: Client): Worktree {
  const worktree = session.parts.workspace?.worktree;
  if (!worktree) throw new HttpError(404, "this session has no worktree");
  return worktree;
}

function runNamed({ runs }: Board, key: string): Entry {
  const entry = runs.get(key);
  if (!entry) throw new HttpError(409, "that run is no longer kept");
  return entry;
}
