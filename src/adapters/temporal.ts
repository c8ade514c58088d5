import { ApplicationFailure, Context } from "@temporalio/activity";
import type { Bash } from "../bash.ts";
import { createBash } from "../index.ts";
import type { SessionStore } from "../session/durable/store.ts";
import type { BashOptions, ExecOptions, Result } from "../session/options/options.ts";
import type { ToolResult } from "../tool/tool.ts";

type SessionOptions = Omit<BashOptions, "store" | "session">;

export interface BashActivityOptions {
  store: SessionStore;
  /** For every session, or for each by its name. They stay in the worker, and never enter a workflow's history. */
  options?: SessionOptions | ((session: string) => SessionOptions | Promise<SessionOptions>);
}

export interface ExecInput extends Pick<ExecOptions, "cwd" | "timeoutMs" | "description"> {
  session: string;
  script: string;
  stdin?: string;
}

export interface ToolInput {
  session: string;
  /** The tool's name, and what the model gave it. */
  name: string;
  input: unknown;
}

/** A retry of either gives the result of the attempt that was stored, and runs nothing. */
export interface BashActivities {
  exec(input: ExecInput): Promise<Result>;
  callTool(input: ToolInput): Promise<ToolResult>;
}

const HEARTBEAT_MS = 500;

/** Activities for a Temporal worker. Each opens the named session, makes one call, and closes it, with any job. */
export function bashActivities({ store, options = {} }: BashActivityOptions): BashActivities {
  async function inSession<T>(session: string, call: (bash: Bash, common: Common) => Promise<T>): Promise<T> {
    const context = Context.current();
    const heartbeats = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    const common = commonTo(context);
    let bash: Bash | undefined;
    try {
      const own = typeof options === "function" ? await options(session) : options;
      // A job would end with the activity, so a slow call stays in the foreground.
      bash = await createBash({ autoBackgroundSecs: Infinity, ...own, store, session });
      const result = await call(bash, common);
      return common.signal.aborted ? await context.cancelled : result;
    } catch (error) {
      // Wrong input stays wrong, while a store may come back.
      throw error instanceof TypeError ? ApplicationFailure.nonRetryable(error.message, "TypeError") : error;
    } finally {
      await bash?.close();
      clearInterval(heartbeats);
    }
  }
  return {
    exec: ({ session, script, cwd, stdin, timeoutMs, description }) =>
      inSession(session, (bash, common) => bash.exec(script, { cwd, stdin, timeoutMs, description, ...common })),
    callTool: ({ session, name, input }) =>
      inSession(session, async (bash, common) => {
        const tool = bash.tools.find((candidate) => candidate.name === name);
        if (!tool) throw new TypeError(`there is no tool named ${JSON.stringify(name)}`);
        return tool.call(input, common);
      }),
  };
}

interface Common {
  readonly callId: string;
  readonly signal: AbortSignal;
}

function commonTo(context: Context): Common {
  const { workflowExecution, activityId } = context.info;
  if (!workflowExecution) throw ApplicationFailure.nonRetryable("Nacre's activities must be run by a workflow");
  const cancel = new AbortController();
  // Temporal also cancels an attempt that it means to retry. Stopping that one would store half of a call as its result.
  context.cancellationSignal.addEventListener("abort", () => {
    if (context.cancellationDetails?.cancelRequested) cancel.abort();
  });
  return { callId: JSON.stringify([workflowExecution.runId, activityId]), signal: cancel.signal };
}
