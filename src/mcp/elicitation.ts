import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { isRecord } from "../base/shape.ts";
import type { Approval, ApprovalRequest } from "../session/options/options.ts";

const KEY = "approval";

export function canBeAsked(server: McpServer, { mcpReq }: ServerContext): boolean {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  const modes = isRecord(capabilities) && capabilities.elicitation;
  // A client that names no mode takes forms.
  return isRecord(modes) && ("form" in modes || !("url" in modes));
}

export function askUser(request: ApprovalRequest): InputRequiredResult {
  const { kind, host, port, script, description, cwd, reasons, remembers } = request;
  const question = {
    command: `Run this command in ${cwd}?`,
    outside: `Run this command in ${cwd}, outside the jail?`,
    network: `Let this command connect to ${host}, port ${port}?`,
  }[kind];
  const always = `always: ${remembers ?? "The same as once, since nothing of this can be remembered."}`;
  const purpose = description ? ` The agent says: ${description}` : "";
  const message = `${question}${purpose}\n\n${script}\n\n${reasons.map((reason) => `- ${reason}`).join("\n")}\n\n${always}`;
  const decision = {
    type: "string" as const,
    title: "Decision",
    description: always,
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
