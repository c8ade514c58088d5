import { check, isRecord, OptionError, object } from "../base/shape.ts";
import { CALL_ID } from "../session/options/option-shapes.ts";
import type { Session } from "../session/session.ts";
import { bashTool } from "./bash-tool.ts";
import type { Answer, ToolContext, ToolDefinition } from "./context.ts";
import { JobReports } from "./job-reports.ts";
import { inputTool, killTool, outputTool } from "./job-tools.ts";
import {
  InputError,
  TOOL_NAMES,
  type Tool,
  type ToolCallOptions,
  type ToolInputSchema,
  type ToolResult,
} from "./tool.ts";

/** The shell tool first, then those that read jobs, stop them and type into them. */
export function createTools(session: Session): Tool[] {
  const { hasCapability, options } = session.parts.settings;
  if (!hasCapability) return [];
  const context = { session, names: TOOL_NAMES[options.toolNames ?? "default"], reports: new JobReports(session) };
  return [
    toTool(context, bashTool(context)),
    toTool(context, outputTool(context)),
    toTool(context, killTool(context)),
    toTool(context, inputTool(context)),
  ];
}

function toTool<Input>(context: ToolContext, definition: ToolDefinition<Input>): Tool {
  const shape = object(definition.fields, definition.required);
  const inputSchema = shape.schema() as ToolInputSchema;
  const answer = async (given: unknown, options: ToolCallOptions): Promise<Answer> => {
    try {
      if (context.session.closed) throw new InputError("This shell has been closed.");
      const input = tidy(given, inputSchema);
      check(shape, input);
      return await definition.run(withShellId(input) as Input, options);
    } catch (error) {
      if (error instanceof OptionError) return { body: `Invalid input: ${error.message}`, isError: true };
      if (error instanceof InputError) return { body: error.message, isError: true };
      throw error;
    }
  };
  const respond = async (input: unknown, options: ToolCallOptions): Promise<ToolResult> => {
    const { body, footer, isError, result, jobId } = await answer(input, options);
    const paragraphs = [body, context.reports.announcements().join("\n"), footer].filter(Boolean);
    // Scripts, paths and reasons are quoted in it too.
    const text = context.session.parts.secrets.maskText(paragraphs.join("\n\n")).toWellFormed().replaceAll("\0", "");
    return { text, isError, ...(result && { result }), ...(jobId && { jobId }) };
  };
  return {
    name: definition.name,
    description: definition.description,
    inputSchema,
    async call(input, { signal, onOutput, approve, answerWithinMs = Infinity, callId } = {}): Promise<ToolResult> {
      if (callId !== undefined) check(CALL_ID, callId, ["callId"]);
      // A durable session may first have to wait for its turn.
      const deadline = performance.now() + answerWithinMs;
      const timeLeft = (): number =>
        context.session.durable ? Math.max(0, deadline - performance.now()) : answerWithinMs;
      return context.session.change(() => respond(input, { signal, onOutput, approve, answerWithinMs: timeLeft() }), {
        signal,
        callId: callId && `${definition.name} ${callId}`,
      });
    },
  };
}

/**
 * Strict schemas have a model send null for what it leaves out. An ID that looks like a number comes as one, and some
 * clients send every value as a string.
 */
function tidy(input: unknown, { properties }: ToolInputSchema): unknown {
  if (!isRecord(input)) return input ?? {};
  const convert = (name: string, value: unknown): unknown => {
    if (name.endsWith("_id") && typeof value === "number") return String(value);
    if (typeof value !== "string") return value;
    const type = properties[name]?.type;
    if (type === "number" && /^\s*\d+(\.\d+)?\s*$/.test(value)) return Number(value);
    return type === "boolean" && (value === "true" || value === "false") ? value === "true" : value;
  };
  const entries = Object.entries(input).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([name, value]) => [name, convert(name, value)]));
}

/** Whatever a set of names calls a job's id, the tools read it as `shell_id`. */
function withShellId(input: unknown): unknown {
  const entries = Object.entries(Object(input));
  return Object.fromEntries(entries.map(([name, value]) => [name.endsWith("_id") ? "shell_id" : name, value]));
}
