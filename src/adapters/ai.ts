import { Condition } from "../base/maybe.ts";
import { isRecord } from "../base/shape.ts";
import type { Bash } from "../bash.ts";
import { APPROVED, questionAbout, type StandardSchema, standardSchema, type ToolInput } from "../tool/integration.ts";
import { LiveText } from "../tool/live-text.ts";
import type { Tool, ToolResult } from "../tool/tool.ts";

const MOST_LIVE_TEXT = 30_000;

/** A tool's result in the AI SDK. While it is preliminary, `text` is the end of the output so far. */
export interface AiToolOutput {
  text: string;
  isError: boolean;
  exitCode?: number;
  durationMs?: number;
  jobId?: string;
}

interface Execution {
  toolCallId: string;
  messages: readonly { content: unknown }[];
  abortSignal?: AbortSignal;
}

export interface AiTool {
  description: string;
  inputSchema: StandardSchema<ToolInput>;
  needsApproval(input: ToolInput): Promise<boolean>;
  execute(input: ToolInput, execution: Execution): AsyncIterable<AiToolOutput>;
  toModelOutput(call: { output: AiToolOutput }): { type: "text" | "error-text"; value: string };
}

export interface AiToolsOptions {
  /**
   * Takes every call that the SDK runs as approved; bans still hold. It is for a `toolApproval` that answers "approved",
   * which the SDK does not tell a tool apart from one that has no opinion.
   */
  trustToolApproval?: boolean;
}

export type AiApprovalStatus = { type: "user-approval"; reason: string } | undefined;

/** The `toolApproval` of AI SDK 7: it asks the user where the policy would, and gives the policy's reasons. */
export function aiToolApproval(bash: Bash): Record<string, (input: ToolInput) => Promise<AiApprovalStatus>> {
  const statusOf = async (tool: Tool, input: ToolInput): Promise<AiApprovalStatus> => {
    const question = await questionAbout(bash, tool, input);
    return question && { type: "user-approval", reason: question.reasons.join("; ") };
  };
  return Object.fromEntries(bash.tools.map((tool) => [tool.name, (input) => statusOf(tool, input)]));
}

/** The shell's tools for the Vercel AI SDK, by name. */
export function aiTools(bash: Bash, { trustToolApproval = false }: AiToolsOptions = {}): Record<string, AiTool> {
  const adapt = (tool: Tool): AiTool => ({
    description: tool.description,
    inputSchema: standardSchema(tool.inputSchema),
    needsApproval: async (input) => (await questionAbout(bash, tool, input)) !== undefined,
    execute: (input, execution) => execute(tool, input, execution, trustToolApproval || wasApproved(execution)),
    toModelOutput: ({ output }) => ({ type: output.isError ? "error-text" : "text", value: output.text }),
  });
  return Object.fromEntries(bash.tools.map((tool) => [tool.name, adapt(tool)]));
}

async function* execute(
  tool: Tool,
  input: ToolInput,
  execution: Execution,
  isApproved: boolean,
): AsyncGenerator<AiToolOutput> {
  const changed = new Condition();
  let [soFar, isNew, isOver] = ["", false, false];
  const live = new LiveText(MOST_LIVE_TEXT, (text) => {
    soFar = (soFar + text).slice(-MOST_LIVE_TEXT).toWellFormed();
    isNew = true;
    changed.notify();
  });
  const outcome = tool.call(input, {
    signal: execution.abortSignal,
    onOutput: ({ text }) => live.add(text),
    approve: isApproved ? APPROVED : undefined,
  });
  const end = (): void => {
    isOver = true;
    live.flush();
    changed.notify();
  };
  outcome.then(end, end);
  while (!isOver) {
    if (isNew) {
      isNew = false;
      yield { text: soFar, isError: false };
    } else {
      await changed.next();
    }
  }
  yield toOutput(await outcome);
}

/** The conversation is the record of approvals, so this holds across requests and processes. */
function wasApproved({ toolCallId, messages }: Execution): boolean {
  const parts = messages.flatMap(({ content }) => (Array.isArray(content) ? content.filter(isRecord) : []));
  const request = parts.findLast((part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId);
  return parts.some(
    (part) =>
      request && part.type === "tool-approval-response" && part.approvalId === request.approvalId && part.approved,
  );
}

function toOutput({ text, isError, result, jobId }: ToolResult): AiToolOutput {
  return {
    text,
    isError,
    ...(result && { exitCode: result.exitCode, durationMs: result.durationMs }),
    ...(jobId && { jobId }),
  };
}
