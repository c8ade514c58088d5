import { type Bash, SessionBash } from "../bash.ts";
import { present } from "../tool/output.ts";
import type { ToolCallOptions } from "../tool/tool.ts";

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

/** Runs the commands of one action in order. Once one has been stopped, the rest are not run. */
export async function runAction(bash: Bash, action: ShellAction, options: ToolCallOptions): Promise<ShellOutput[]> {
  const outputs: ShellOutput[] = [];
  const [shell] = bash.tools;
  if (!shell) throw new Error('this agent lacks the "bash" capability');
  const tidy = async (text: string): Promise<string> => {
    const shown = await present(SessionBash.sessionOf(bash), text);
    return clip(text.endsWith("\n") ? `${shown}\n` : shown, action.maxOutputLength);
  };
  for (const command of action.commands) {
    const { text, isError, result, jobId } = await shell.call({ command, timeout: action.timeoutMs }, options);
    if (!result || jobId) {
      // Only the tool's own text says what was wrong with the input, or how to reach the job.
      outputs.push({
        stdout: text,
        stderr: "",
        outcome: { type: "exit", exitCode: result?.exitCode ?? Number(isError) },
      });
      continue;
    }
    const outcome: ShellOutput["outcome"] =
      result.status === "timeout" ? { type: "timeout" } : { type: "exit", exitCode: result.exitCode };
    outputs.push({ stdout: await tidy(result.stdout), stderr: await tidy(result.stderr), outcome });
    if (result.status !== "exited") break;
  }
  return outputs;
}

function clip(text: string, most = Infinity): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(text.length - half)}`.toWellFormed();
}
