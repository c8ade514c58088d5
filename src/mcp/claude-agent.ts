import type { McpSdkServerConfigWithInstance } from "@anthropic-ai/claude-agent-sdk";
import type { Bash } from "../bash.ts";
import { emptyServer } from "./server.ts";
import { answerCall, definitionOf } from "./tools.ts";

const SERVER = "nacre";

/** Part of the `options` of the Claude Agent SDK's `query`. */
export interface ClaudeAgentOptions {
  mcpServers: Record<string, McpSdkServerConfigWithInstance>;
  allowedTools: string[];
  disallowedTools: string[];
}

/**
 * Serves the shell's tools to one `query`, in this process, in place of the SDK's own tools that run commands. The SDK
 * does not ask about them, since the policy and the session's `approve` decide.
 */
export function claudeAgentOptions(bash: Bash): ClaudeAgentOptions {
  const server = emptyServer();
  for (const [index, tool] of bash.tools.entries()) {
    // Otherwise the model sees a tool only after it has searched for it.
    const definition = { ...definitionOf(tool, index), _meta: { "anthropic/alwaysLoad": true } };
    server.registerTool(tool.name, definition, (input, context) =>
      answerCall(server, bash, tool, input, context, { elicit: false }),
    );
  }
  // The SDK declares the server class of MCP's 1.x package, and uses only its `connect`.
  const instance = server as unknown as McpSdkServerConfigWithInstance["instance"];
  return {
    mcpServers: { [SERVER]: { type: "sdk", name: SERVER, instance } },
    allowedTools: bash.tools.map(({ name }) => `mcp__${SERVER}__${name}`),
    disallowedTools: ["Bash", "PowerShell", "Monitor"],
  };
}
