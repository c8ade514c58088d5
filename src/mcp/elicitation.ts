import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { isRecord } from "../base/shape.ts";
import type { Approval, Check } from "../session/options/options.ts";
import type { ToolInput } from "../tool/integration.ts";

const KEY = "approval";

export function canBeAsked(server: McpServer, { mcpReq }: ServerContext): boolean {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  const modes = isRecord(capabilities) && capabilities.elicitation;
  // A client that names no mode takes forms.
  return isRecord(modes) && ("form" in modes || !("url" in modes));
}

export function askUser({ command, description, working_dir }: ToolInput, { reasons }: Check): InputRequiredResult {
  const place = working_dir ? ` in ${working_dir}` : "";
  const purpose = description ? ` The agent says: ${description}` : "";
  const message = `Run this command${place}?${purpose}\n\n${command}\n\n${reasons.map((reason) => `- ${reason}`).join("\n")}`;
  const decision = {
    type: "string" as const,
    title: "Decision",
    description: "always: also allow commands like this one for the rest of the session",
    enum: ["once", "always", "deny"],
    default: "once",
  };
  const form = inputRequired.elicit({ message, requestedSchema: { type: "object", properties: { decision } } });
  return inputRequired({ inputRequests: { [KEY]: form } });
}

/** Anything but a clear yes is a no. */
export function answerIn({ mcpReq }: ServerContext): Approval | undefined {
  const response = inputResponse(mcpReq.inputResponses, KEY);
  if (response.kind === "missing") return undefined;
  if (response.kind !== "elicit" || response.action !== "accept") return "deny";
  const decision = response.content?.decision ?? "once";
  return decision === "once" || decision === "always" ? decision : "deny";
}
