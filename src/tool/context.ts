import type { Result } from "../session/options/options.ts";
import type { Session } from "../session/session.ts";
import type { JobReports } from "./job-reports.ts";
import type { ToolNames } from "./tool.ts";

/** What the tools of one session share. */
export interface ToolSetting {
  readonly session: Session;
  readonly names: ToolNames;
}

export interface ToolContext extends ToolSetting {
  readonly reports: JobReports;
}

export interface Answer {
  readonly body: string;
  /** It stays last, below any news of other jobs. */
  readonly footer?: string;
  readonly isError: boolean;
  readonly result?: Result | undefined;
  readonly jobId?: string | undefined;
}
