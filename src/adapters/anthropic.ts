import { isRecord } from "../base/shape.ts";
import type { Bash } from "../bash.ts";
import type { ToolInputSchema, ToolResult } from "../tool/tool.ts";

/** What the SDK's tool runner calls. JSON leaves these out, so the same object is a plain definition too. */
interface Runnable {
  name: string;
  parse(input: unknown): unknown;
  /** Throws if the call failed, which the runner reports with `is_error`. */
  run(input: unknown, context?: { signal?: AbortSignal | null | undefined }): Promise<string>;
}

export interface AnthropicTool extends Runnable {
  description: string;
  input_schema: ToolInputSchema;
}

export interface AnthropicBashTool extends Runnable {
  type: "bash_20250124";
  name: "bash";
}

export interface ToolResultBlock {
  type: "tool_result";
  tool_use_id: string;
  content: string;
  is_error: boolean;
}

/** The shell's own tools, for `messages.create` or `toolRunner`. */
export function anthropicTools(bash: Bash): AnthropicTool[] {
  return bash.tools.map(({ name, description, inputSchema, call }) => ({
    name,
    description,
    input_schema: inputSchema,
    ...runnable((input, signal) => call(input, { signal })),
  }));
}

/** Claude's built-in bash tool, followed by the tools for jobs. The model expects a `shared` shell. */
export function anthropicBashTools(bash: Bash): (AnthropicBashTool | AnthropicTool)[] {
  const [shell] = bash.tools;
  if (!shell) return [];
  const call = async (input: unknown, signal: AbortSignal | undefined): Promise<ToolResult> => {
    const { command, restart } = isRecord(input) ? input : { command: undefined, restart: false };
    if (restart === true) await bash.reset();
    return restart === true && !command
      ? { text: "The shell was restarted.", isError: false }
      : shell.call({ command }, { signal });
  };
  return [{ type: "bash_20250124", name: "bash", ...runnable(call) }, ...anthropicTools(bash).slice(1)];
}

/** Answers one `tool_use` block, for a loop of your own. */
export async function runToolUse(
  tools: readonly Runnable[],
  { id, name, input }: { id: string; name: string; input: unknown },
  options: { signal?: AbortSignal } = {},
): Promise<ToolResultBlock> {
  const block = { type: "tool_result", tool_use_id: id } as const;
  try {
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) throw new Error(`There is no tool named ${name}.`);
    return { ...block, content: await tool.run(input, options), is_error: false };
  } catch (error) {
    return { ...block, content: error instanceof Error ? error.message : String(error), is_error: true };
  }
}

function runnable(
  call: (input: unknown, signal: AbortSignal | undefined) => Promise<ToolResult>,
): Omit<Runnable, "name"> {
  return {
    parse: (input) => input,
    async run(input, context): Promise<string> {
      const { text, isError } = await call(input, context?.signal ?? undefined);
      if (isError) throw new Error(text);
      return text;
    },
  };
}
