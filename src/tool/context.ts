import type { Shape } from "../base/shape.ts";
import type { Result } from "../session/options/options.ts";
import type { Session } from "../session/session.ts";
import type { JobReports } from "./job-reports.ts";
import type { ToolCallOptions, ToolNames } from "./tool.ts";

/** What the tools of one session share. */
export interface ToolContext {
  readonly session: Session;
  readonly names: ToolNames;
  readonly reports: JobReports;
}

export interface ToolDefinition<Input> {
  readonly name: string;
  readonly description: string;
  readonly fields: Readonly<Record<string, Shape>>;
  readonly required: readonly string[];
  run(input: Input, options: ToolCallOptions): Promise<Answer>;
}

export interface Answer {
  readonly body: string;
  /** It stays last, below any news of other jobs. */
  readonly footer?: string;
  readonly isError: boolean;
  readonly result?: Result | undefined;
  readonly jobId?: string | undefined;
}
