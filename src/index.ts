export { type Bash, createBash } from "./bash.ts";
export type { Volume, VolumeStat } from "./fs/volume/volume.ts";
export type { Limits } from "./kernel/limits.ts";
export type { NetworkOptions } from "./net/options.ts";
export type { BashFiles } from "./session/app-files.ts";
export type { CommandContext, CustomCommand } from "./session/custom-commands.ts";
export type { Job, JobOutput } from "./session/job.ts";
export type { FileChange } from "./session/mounts.ts";
export type {
  Approval,
  ApprovalRequest,
  Approver,
  Backend,
  BashOptions,
  Check,
  ExecOptions,
  OutputChunk,
  PolicyOptions,
  Result,
} from "./session/options.ts";
export type { Worktree } from "./session/worktree.ts";
export type { Tool, ToolCallOptions, ToolResult } from "./tool/tool.ts";
