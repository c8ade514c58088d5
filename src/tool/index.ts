import { andThen, lazy } from "../base/maybe.ts";
import { check, object } from "../base/shape.ts";
import { CALL_ID } from "../session/options/option-shapes.ts";
import type { Session } from "../session/session.ts";
import type { ToolSetting } from "./context.ts";
import { DEFINITIONS, type ToolDefinition } from "./definitions.ts";
import { TOOL_NAMES, type Tool, type ToolInputSchema, type ToolResult } from "./tool.ts";

const responder = lazy(() => import("./respond.ts"));

export function createTools(session: Session): Tool[] {
  const { hasCapability, options } = session.parts.settings;
  if (!hasCapability) return [];
  const setting = { session, names: TOOL_NAMES[options.toolNames ?? "default"] };
  return DEFINITIONS.map((define) => toTool(setting, define(setting)));
}

function toTool(setting: ToolSetting, { role, description, fields, required }: ToolDefinition): Tool {
  const { session, names } = setting;
  const shape = object(fields, required);
  const inputSchema = shape.schema() as ToolInputSchema;
  const callee = { role, shape, inputSchema };
  return {
    name: names[role],
    description,
    inputSchema,
    async call(input, { signal, onOutput, approve, answerWithinMs = Infinity, callId } = {}): Promise<ToolResult> {
      if (callId !== undefined) check(CALL_ID, callId, ["callId"]);
      // A durable session may first have to wait for its turn.
      const deadline = performance.now() + answerWithinMs;
      const timeLeft = (): number => (session.durable ? Math.max(0, deadline - performance.now()) : answerWithinMs);
      const answer = async (): Promise<ToolResult> =>
        andThen(responder(), ({ respond }) =>
          respond(setting, callee, input, { signal, onOutput, approve, answerWithinMs: timeLeft() }),
        );
      return session.change(answer, { signal, callId: callId && `${names[role]} ${callId}` });
    },
  };
}
