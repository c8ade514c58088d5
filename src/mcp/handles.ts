import {
  type CallToolResult,
  type InputRequiredResult,
  isInputRequiredResult,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Bash } from "../bash.ts";
import type { ToolInput } from "../tool/integration.ts";
import { type Client, type Clients, newHandle } from "./clients.ts";
import { type AnswerOptions, answerCall, definitionOf, displayOf, type ToolListing } from "./tools.ts";

// MCP's revision of 2026-07-28 has no sessions. State that spans calls is named by a handle, which the server gives in a
// result and the model passes back as an argument.

const ENDED = "That session is unknown, or has ended. Call the shell with no `session` to start a new one.";
const MISSING = "Give the `session` from the result of the call that started the job.";

export interface HandleOptions extends AnswerOptions {
  /** The tools, as every shell of this server has them. */
  readonly tools: readonly ToolListing[];
  /** How long an unused shell lasts. */
  readonly lifetimeMs: number;
}

/** What the tools of `bash` say, without what holds for that one shell only. */
export function listTools({ tools, worktree }: Bash): ToolListing[] {
  const general = (text: string): string =>
    worktree
      ? text
          .replaceAll(worktree.path, "the session's worktree")
          .replace(`the branch ${worktree.branch}`, "a new branch")
      : text;
  return tools.map(({ name, description, inputSchema }) => ({ name, description: general(description), inputSchema }));
}

/** Adds tools that take a handle. `hold` keeps a shell for as long as the request lasts. */
export function addToolsWithHandles(
  server: McpServer,
  clients: Clients,
  hold: (client: Client) => void,
  options: HandleOptions,
): void {
  const expiry = options.lifetimeMs < Infinity ? ` It ends after ${options.lifetimeMs / 1000} s unused.` : "";
  const handleOf = (index: number): object => ({
    type: "string",
    description:
      index === 0
        ? `The handle from an earlier result, to go on with its files and jobs. Leave it out only in the first call.${expiry}`
        : "The handle from the result of the call that started the job",
  });
  for (const [index, tool] of options.tools.entries()) {
    const call = async (
      { session, ...input }: ToolInput,
      context: ServerContext,
    ): Promise<CallToolResult | InputRequiredResult> => {
      // A first call that asks a question is sent again with the answer, and must find the same shell.
      const given = session || context.mcpReq.requestState();
      if (!given && index > 0) return failure(MISSING);
      const handle = given ?? newHandle();
      const client = given ? await clients.resume(given) : clients.open(String(handle));
      if (!client) return failure(ENDED);
      hold(client);
      const bash = await client.bash;
      // A client that never passes its handle back must not fill the server with shells.
      if (options.lifetimeMs < Infinity) client.isExpendable = !session;
      const result = await answerCall(server, bash, bash.tools[index], input, context, {
        ...options,
        hasTasks: true,
        amend: (answer) => withHandle(answer, String(handle), !session),
      });
      return isInputRequiredResult(result) ? { ...result, requestState: String(handle) } : result;
    };
    const definition = definitionOf(tool, index, { session: handleOf(index) });
    server.registerTool(tool.name, { ...definition, ...displayOf(server, index, options) }, call);
  }
}

function withHandle(result: CallToolResult, session: string, isNew: boolean): CallToolResult {
  const structured: { text?: unknown } = Object(result.structuredContent);
  const note = isNew ? `\n\nPass session: "${session}" in every later call.` : "";
  const text = `${structured.text}${note}`;
  return { ...result, content: [{ type: "text", text }], structuredContent: { ...structured, text, session } };
}

function failure(text: string): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent: { text }, isError: true };
}
