import { ToolMessage } from "@langchain/core/messages";
import { tool as langchainTool, type StructuredToolInterface } from "@langchain/core/tools";
import type { Bash } from "../bash.ts";
import type { Approval, ApprovalRequest } from "../session/options/options.ts";
import { answered, questionAbout, type ToolInput } from "../tool/integration.ts";

export interface LangchainOptions {
  /**
   * Asked within the tool's own run, before anything starts, so it may call LangGraph's `interrupt`.
   * Without it, the shell's own `approve` is asked.
   */
  approve?: (request: ApprovalRequest) => Approval | Promise<Approval>;
}

/** The shell's tools for LangChain and LangGraph. A failed call's message has the status "error". */
export function langchainTools(bash: Bash, { approve }: LangchainOptions = {}): StructuredToolInterface[] {
  return bash.tools.map((tool) =>
    langchainTool(
      async (given, { signal, toolCall }) => {
        const input = given as ToolInput;
        const question = approve && (await questionAbout(bash, tool, input));
        const answer = question && (await approve(question));
        const { text, isError } = await tool.call(input, {
          signal,
          approve: question ? answered(answer ?? "deny") : undefined,
        });
        if (!toolCall?.id) return text;
        return new ToolMessage({
          name: tool.name,
          tool_call_id: toolCall.id,
          content: text,
          status: isError ? "error" : "success",
        });
      },
      { name: tool.name, description: tool.description, schema: tool.inputSchema },
    ),
  );
}
