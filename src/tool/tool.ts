import type { ExecOptions, Result } from "../session/options/options.ts";

/** A tool for a model, in terms that every framework can take. */
export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: ToolInputSchema;
  /** It does not reject for bad input: the model is told what to mend. */
  call(input: unknown, options?: ToolCallOptions): Promise<ToolResult>;
}

export interface ToolInputSchema {
  [keyword: string]: unknown;
  type: "object";
  properties: Record<string, { type: "string" | "number" | "boolean"; description: string }>;
  required?: string[];
  additionalProperties: false;
}

export interface ToolCallOptions extends Pick<ExecOptions, "signal" | "onOutput" | "approve" | "callId"> {
  /**
   * Milliseconds within which the call is answered, whatever the model asks for. A script that is then still
   * running, queued or waiting for approval goes on as a job.
   */
  answerWithinMs?: number | undefined;
}

export interface ToolResult {
  /** What the model is shown. */
  text: string;
  isError: boolean;
  /** How the script ended, once it has. */
  result?: Result;
  /** The job that the call became, or left running. */
  jobId?: string;
}

/** The characters of output that the model is shown at once. */
export const MOST_SHOWN = 30_000;

export interface ToolNames {
  readonly bash: string;
  readonly output: string;
  readonly kill: string;
  readonly input: string;
  /** What the output tool calls a job's id. */
  readonly outputId: string;
  /** What the other tools call it. */
  readonly id: string;
}

export const TOOL_NAMES = {
  default: {
    bash: "bash",
    output: "job_output",
    kill: "job_kill",
    input: "job_input",
    outputId: "shell_id",
    id: "shell_id",
  },
  claude: {
    bash: "Bash",
    output: "BashOutput",
    kill: "KillShell",
    input: "BashInput",
    outputId: "bash_id",
    id: "shell_id",
  },
  "claude-agent": {
    bash: "Bash",
    output: "TaskOutput",
    kill: "TaskStop",
    input: "TaskInput",
    outputId: "task_id",
    id: "task_id",
  },
} as const satisfies Record<string, ToolNames>;

/** Input that a tool cannot act on. Its message is the tool's answer. */
export class InputError extends Error {}
