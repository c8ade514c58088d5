import { singleQuote } from "../base/quoting.ts";
import type { Bash } from "../bash.ts";
import { internalsOf } from "../tool/internals.ts";
import type { Tool, ToolCallOptions, ToolResult } from "../tool/tool.ts";

export interface ShellAction {
  commands: string[];
  timeoutMs?: number | undefined;
  maxOutputLength?: number | undefined;
}

export interface ShellOutput {
  [extra: string]: unknown;
  stdout: string;
  stderr: string;
  outcome: { type: "timeout" } | { type: "exit"; exitCode: number };
}

/** Runs the commands of one action in order. Once one has been stopped or has become a job, the rest are not run. */
export async function runAction(bash: Bash, action: ShellAction, options: ToolCallOptions): Promise<ShellOutput[]> {
  const outputs: ShellOutput[] = [];
  const shell = shellOf(bash);
  const tidy = async (text: string): Promise<string> => {
    const shown = await internalsOf(bash).present(text);
    return clip(text.endsWith("\n") ? `${shown}\n` : shown, action.maxOutputLength);
  };
  for (const command of action.commands) {
    const answer = await shell.call({ command, ...timing(action.timeoutMs) }, options);
    const { text, result, jobId } = answer;
    // Only the tool's own text says what was wrong with the input, or how to reach the job.
    const streams =
      result && !jobId
        ? { stdout: await tidy(result.stdout), stderr: await tidy(result.stderr) }
        : { stdout: clip(text, action.maxOutputLength), stderr: "" };
    outputs.push({ ...streams, outcome: outcomeOf(answer) });
    if (result?.status !== "exited") break;
  }
  return outputs;
}

export interface LocalShellAction {
  command: string[];
  env?: Record<string, string> | null;
  timeout_ms?: number | null;
  user?: string | null;
  working_directory?: string | null;
}

/** Runs one program with its arguments, and gives the text for the model. */
export async function runLocalAction(bash: Bash, action: LocalShellAction, options: ToolCallOptions): Promise<string> {
  if (action.user) return "Invalid input: commands cannot be run as another user.";
  const variables = Object.entries(action.env ?? {});
  const wrong = variables.find(([name]) => !/^[A-Za-z_]\w*$/.test(name));
  if (wrong) return `Invalid input: "${wrong[0]}" is not a variable's name.`;
  // The model chose the variables, so they go in the script, where the policy sees them.
  const assignments = variables.map(([name, value]) => `${name}=${singleQuote(value)}`);
  const command = action.command.length > 0 ? [...assignments, ...action.command.map(singleQuote)].join(" ") : "";
  const input = { command, working_dir: action.working_directory, ...timing(action.timeout_ms) };
  return (await shellOf(bash).call(input, options)).text;
}

function shellOf({ tools: [shell] }: Bash): Tool {
  if (!shell) throw new Error('this agent lacks the "bash" capability');
  return shell;
}

/** With a time-out of its own, a command is waited for until then and does not become a job. */
function timing(timeout: number | null | undefined): object {
  return timeout ? { timeout, auto_background_after: Number.MAX_SAFE_INTEGER } : {};
}

/** The protocol has no outcome for "still running". A command that went on as a job has outlasted its time. */
function outcomeOf({ result, jobId }: ToolResult): ShellOutput["outcome"] {
  if (!result) return jobId ? { type: "timeout" } : { type: "exit", exitCode: 1 };
  return result.status === "timeout" ? { type: "timeout" } : { type: "exit", exitCode: result.exitCode };
}

function clip(text: string, most = Infinity): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(text.length - half)}`.toWellFormed();
}
