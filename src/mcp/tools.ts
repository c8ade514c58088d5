import type {
  CallToolResult,
  InputRequiredResult,
  McpServer,
  ServerContext,
  ToolAnnotations,
} from "@modelcontextprotocol/server";
import type { Bash } from "../bash.ts";
import type { Approver } from "../session/options/options.ts";
import { answered, questionAbout, type StandardSchema, standardSchema, type ToolInput } from "../tool/integration.ts";
import type { Tool, ToolResult } from "../tool/tool.ts";
import { registerApp } from "./app.ts";
import { answerIn, askUser, canBeAsked } from "./elicitation.ts";
import { PausableCall } from "./paused-calls.ts";
import { Progress } from "./progress.ts";
import { jobToAwait, startTask } from "./tasks.ts";

export interface RegisterOptions {
  /**
   * Whether to put approvals to the client's user, where the client can be asked. True by default.
   * Otherwise they go to the shell's own `approve`.
   */
  elicit?: boolean;
  /** Seconds from a request's arrival to its answer. A script that needs longer goes on as a job. 50 by default. */
  deadlineSecs?: number;
  /** Whether to serve the run display as an MCP App, which adds a resource to the server. False by default. */
  app?: boolean;
}

export interface AnswerOptions extends RegisterOptions {
  /** Whether the server has our `TASKS` extension. */
  readonly hasTasks?: boolean;
  /** Applied to the tool's result, whether it comes at once or from a task. */
  readonly amend?: (result: CallToolResult) => CallToolResult;
  /** If it is given, a call with a `callId` outlasts its request, and this is told of it. */
  readonly keep?: ((call: Promise<unknown>) => void) | undefined;
}

export type ToolListing = Pick<Tool, "name" | "description" | "inputSchema">;

interface ToolDefinition {
  readonly title: string | undefined;
  readonly description: string;
  readonly inputSchema: StandardSchema<ToolInput>;
  readonly outputSchema: StandardSchema<ToolInput>;
  readonly annotations: ToolAnnotations;
}

/** MCP clients give up on a call after 60 seconds. */
export const DEADLINE_SECS = 50;
/** A script that is approved at the last moment still gets this long to finish. */
const SHORTEST_WAIT_MS = 250;

/**
 * When each open request arrived, by its signal. For a client of an older revision, the SDK asks the user and calls
 * the handler again within one request, so the client's clock keeps running.
 */
const arrivals = new WeakMap<AbortSignal, number>();

/** The calls that wait for an answer about a host, by their input. */
const paused = new WeakMap<Bash, Map<string, PausableCall>>();

/** In the order of `bash.tools`. */
const ANNOTATIONS: readonly ToolAnnotations[] = [
  {
    title: "Run a shell command",
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: false,
    openWorldHint: true,
  },
  { title: "Read a job's output", readOnlyHint: true, openWorldHint: false },
  { title: "Stop a job", readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  { title: "Type into a job", readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
];

const OUTPUT_SCHEMA = {
  type: "object",
  properties: {
    text: { type: "string", description: "The same as the text content" },
    exitCode: { type: "number" },
    status: { type: "string", enum: ["running", "exited", "timeout", "limit", "denied", "interrupted"] },
    cwd: { type: "string" },
    durationMs: { type: "number" },
    jobId: { type: "string" },
  },
  required: ["text"],
};

/** Adds the shell's tools to a server, with progress, cancellation and approvals. */
export function registerTools(server: McpServer, bash: Bash, options: RegisterOptions = {}): void {
  addTools(server, bash, options);
}

export function addTools(server: McpServer, bash: Bash, options: AnswerOptions): void {
  for (const [index, tool] of bash.tools.entries()) {
    server.registerTool(
      tool.name,
      { ...definitionOf(tool, index), ...displayOf(server, index, options) },
      (input, context) => answerCall(server, bash, tool, input, context, options),
    );
  }
}

/** What a tool's definition needs for its calls to be shown in the MCP App. Only the shell's are. */
export function displayOf(
  server: McpServer,
  index: number,
  { app }: RegisterOptions,
): { _meta?: Record<string, unknown> } {
  return app && index === 0 ? { _meta: registerApp(server) } : {};
}

/** `more` describes further properties, which both the input and the result have. */
export function definitionOf(
  { description, inputSchema }: ToolListing,
  index: number,
  more: object = {},
): ToolDefinition {
  const extended = (schema: { properties: object }): StandardSchema<ToolInput> =>
    standardSchema({ ...schema, properties: { ...schema.properties, ...more } });
  return {
    title: ANNOTATIONS[index].title,
    description,
    inputSchema: extended(inputSchema),
    outputSchema: extended(OUTPUT_SCHEMA),
    annotations: ANNOTATIONS[index],
  };
}

/** A question ends the request. The client sends it again with the answer, and this runs from the top. */
export async function answerCall(
  server: McpServer,
  bash: Bash,
  tool: Tool,
  input: ToolInput,
  context: ServerContext,
  { deadlineSecs = DEADLINE_SECS, elicit = true, keep, hasTasks, amend = (result) => result }: AnswerOptions,
): Promise<CallToolResult | InputRequiredResult> {
  const asksClient = elicit && canBeAsked(server, context);
  const { signal } = context.mcpReq;
  const arrival = arrivals.get(signal) ?? performance.now();
  arrivals.set(signal, arrival);
  const answer = asksClient ? answerIn(context) : undefined;
  const waiting = paused.get(bash) ?? new Map<string, PausableCall>();
  paused.set(bash, waiting);
  const key = JSON.stringify([tool.name, input]);
  const resumed = waiting.get(key);
  waiting.delete(key);
  const question = asksClient && !answer && !resumed && (await questionAbout(bash, tool, input));
  if (question) return askUser(question);
  const callId = context.mcpReq._meta?.["nacre/callId"];
  const progress = new Progress(context);
  const start = (stop: AbortSignal, ask: Approver | undefined): Promise<ToolResult> =>
    tool.call(input, {
      signal: stop,
      callId: typeof callId === "string" ? callId : undefined,
      answerWithinMs: Math.max(SHORTEST_WAIT_MS, arrival + deadlineSecs * 1000 - performance.now()),
      onOutput: ({ text }) => progress.add(text),
      // An answer about the script says nothing of the hosts that it goes on to reach.
      approve: ask
        ? (request, more) => (request.kind !== "network" && answer) || ask(request, more)
        : answer && answered(answer),
    });
  const mayPause = asksClient && bash.confined;
  const call = resumed ?? (mayPause ? new PausableCall(start) : undefined);
  // Stopping it when its connection is lost would store half of the call, as the result that the retry gets.
  const isKept = keep !== undefined && typeof callId === "string" && !signal.aborted;
  const stop = isKept ? new AbortController().signal : signal;
  const running = call?.resume(resumed && answer, stop, () => waiting.delete(key)) ?? start(stop, undefined);
  if (isKept) keep(running);
  const given = await running;
  await progress.finish();
  if ("kind" in given) {
    if (call) waiting.set(key, call);
    return askUser(given);
  }
  const present = (result: ToolResult): CallToolResult =>
    amend({
      content: [{ type: "text", text: result.text }],
      isError: result.isError,
      structuredContent: structured(result),
    });
  const job = hasTasks && jobToAwait(bash, input, given, context);
  return job ? startTask(bash, job, context, present) : present(given);
}

/** Some clients show the model only this, so it holds the text too. */
function structured({ text, result, jobId }: ToolResult): Record<string, unknown> {
  if (!result) return { text, ...(jobId && { status: "running", jobId }) };
  const { exitCode, status, cwd, durationMs } = result;
  return { text, exitCode, status, cwd, durationMs: Math.round(durationMs), ...(jobId && { jobId }) };
}
