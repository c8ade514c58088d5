import type { Bash } from "../bash.ts";
import { APPROVED, questionAbout } from "../tool/integration.ts";
import type { Tool, ToolCallOptions, ToolInputSchema } from "../tool/tool.ts";
import {
  type LocalShellAction,
  runAction,
  runLocalAction,
  type ShellAction,
  type ShellOutput,
} from "./openai-shell.ts";

/** A function tool as the Responses API takes it. */
export interface FunctionDefinition {
  type: "function";
  name: string;
  description: string;
  parameters: Pick<ToolInputSchema, "type" | "properties"> & { required: string[]; additionalProperties: true };
  strict: false;
}

interface RunContext {
  isToolApproved(call: { toolName: string; callId: string }): boolean | undefined;
}

export interface AgentFunctionTool extends FunctionDefinition {
  invoke(
    context: RunContext,
    input: string,
    details?: { toolCall?: { callId: string }; signal?: AbortSignal },
  ): Promise<string>;
  needsApproval(context: unknown, input: unknown): Promise<boolean>;
  isEnabled(): Promise<boolean>;
}

export interface AgentShellTool {
  type: "shell";
  name: string;
  environment: { type: "local" };
  shell: { run(action: ShellAction): Promise<{ output: ShellOutput[]; maxOutputLength?: number }> };
  needsApproval(context: unknown, action: ShellAction): Promise<boolean>;
}

/** The shell's tools as function tools, for an `Agent` or, since JSON leaves out the methods, for `responses.create`. */
export function openaiTools(bash: Bash): AgentFunctionTool[] {
  return bash.tools.map((tool) => ({
    ...definitionOf(tool),
    isEnabled: async () => true,
    needsApproval: async (_context, input) => (await questionAbout(bash, tool, input)) !== undefined,
    invoke(context, input, details): Promise<string> {
      const callId = details?.toolCall?.callId;
      const approved = callId !== undefined && context.isToolApproved({ toolName: tool.name, callId });
      return callWithJson(tool, input, { signal: details?.signal, approve: approved ? APPROVED : undefined });
    },
  }));
}

/** The Agents SDK's `shell` tool, followed by the tools for jobs. The SDK hands a shell no signal, so give the run's here. */
export function openaiShellTools(
  bash: Bash,
  { signal }: { signal?: AbortSignal } = {},
): (AgentShellTool | AgentFunctionTool)[] {
  if (bash.tools.length === 0) return [];
  // The SDK runs an action that was asked about only once it is approved.
  const asked = new Set<string>();
  const keyOf = (action: ShellAction): string => JSON.stringify(action.commands);
  const shellTool: AgentShellTool = {
    type: "shell",
    name: "shell",
    environment: { type: "local" },
    async needsApproval(_context, action): Promise<boolean> {
      const questions = await Promise.all(
        action.commands.map((command) => questionAbout(bash, bash.tools[0], { command })),
      );
      if (questions.some(Boolean)) asked.add(keyOf(action));
      else asked.delete(keyOf(action));
      return asked.has(keyOf(action));
    },
    shell: {
      run: async (action) => ({
        output: await runAction(bash, action, { signal, approve: asked.delete(keyOf(action)) ? APPROVED : undefined }),
        ...(action.maxOutputLength !== undefined && { maxOutputLength: action.maxOutputLength }),
      }),
    },
  };
  return [shellTool, ...openaiTools(bash).slice(1)];
}

export type ResponsesCall =
  | { type: "function_call"; call_id: string; name: string; arguments: string }
  | { type: "local_shell_call"; call_id: string; action: LocalShellAction }
  | {
      type: "shell_call";
      call_id: string;
      action: { commands: string[]; timeout_ms?: number | null; max_output_length?: number | null };
    };

export type ResponsesCallOutput =
  | { type: "function_call_output"; call_id: string; output: string }
  | { type: "local_shell_call_output"; id: string; call_id: string; output: string }
  | {
      type: "shell_call_output";
      call_id: string;
      max_output_length: number | null;
      output: { stdout: string; stderr: string; outcome: { type: "timeout" } | { type: "exit"; exit_code: number } }[];
    };

/** Answers a `function_call`, a `shell_call` or a `local_shell_call` of the Responses API, for a loop of your own. */
export async function runResponsesCall(
  bash: Bash,
  call: ResponsesCall,
  options: ToolCallOptions = {},
): Promise<ResponsesCallOutput> {
  const { call_id } = call;
  if (call.type === "function_call") {
    const tool = bash.tools.find(({ name }) => name === call.name);
    const output = tool ? await callWithJson(tool, call.arguments, options) : `There is no tool named ${call.name}.`;
    return { type: "function_call_output", call_id, output };
  }
  if (call.type === "local_shell_call") {
    // The API's reference calls the call's id `id`, and its guide `call_id`.
    const output = await runLocalAction(bash, call.action, options);
    return { type: "local_shell_call_output", id: call_id, call_id, output };
  }
  const { commands, timeout_ms, max_output_length = null } = call.action;
  const action = { commands, timeoutMs: timeout_ms ?? undefined, maxOutputLength: max_output_length ?? undefined };
  const output = (await runAction(bash, action, options)).map(({ stdout, stderr, outcome }) => ({
    stdout,
    stderr,
    outcome: outcome.type === "exit" ? { type: outcome.type, exit_code: outcome.exitCode } : outcome,
  }));
  return { type: "shell_call_output", call_id, max_output_length, output };
}

function definitionOf({
  name,
  description,
  inputSchema: { type, properties, required = [] },
}: Tool): FunctionDefinition {
  return {
    type: "function",
    name,
    description,
    strict: false,
    parameters: { type, properties, required, additionalProperties: true },
  };
}

async function callWithJson(tool: Tool, json: string, options: ToolCallOptions): Promise<string> {
  let input: unknown;
  try {
    input = JSON.parse(json || "{}");
  } catch {
    return "Invalid input: the arguments are not JSON.";
  }
  return (await tool.call(input, options)).text;
}
