import { check, isRecord, OptionError, type Shape } from "../base/shape.ts";
import { runScript } from "./bash-tool.ts";
import type { Answer, ToolContext, ToolSetting } from "./context.ts";
import type { ToolDefinition } from "./definitions.ts";
import { JobReports } from "./job-reports.ts";
import { killJob, readOutput, sendInput } from "./job-tools.ts";
import { InputError, type ToolCallOptions, type ToolInputSchema, type ToolResult } from "./tool.ts";

const ACTIONS = { bash: runScript, output: readOutput, kill: killJob, input: sendInput };

/** Which tool is called, and what its input must look like. */
interface Callee {
  readonly role: ToolDefinition["role"];
  readonly shape: Shape;
  readonly inputSchema: ToolInputSchema;
}

/** Carries out one call of a tool, and words its result. */
export async function respond(
  setting: ToolSetting,
  callee: Callee,
  input: unknown,
  options: ToolCallOptions,
): Promise<ToolResult> {
  const context = { ...setting, reports: new JobReports(setting.session) };
  const { body, footer, isError, result, jobId } = await answer(context, callee, input, options);
  const paragraphs = [body, context.reports.announcements().join("\n"), footer].filter(Boolean);
  // Scripts, paths and reasons are quoted in it too.
  const text = context.session.parts.secrets.maskText(paragraphs.join("\n\n")).toWellFormed().replaceAll("\0", "");
  return { text, isError, ...(result && { result }), ...(jobId && { jobId }) };
}

async function answer(context: ToolContext, callee: Callee, given: unknown, options: ToolCallOptions): Promise<Answer> {
  try {
    if (context.session.closed) throw new InputError("This shell has been closed.");
    const input = tidy(given, callee.inputSchema);
    check(callee.shape, input);
    // The check has shown that the input is of this action's type.
    return await ACTIONS[callee.role](context, withShellId(input) as never, options);
  } catch (error) {
    if (error instanceof OptionError) return { body: `Invalid input: ${error.message}`, isError: true };
    if (error instanceof InputError) return { body: error.message, isError: true };
    throw error;
  }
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
