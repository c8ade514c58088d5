// The public types, which are the same wherever Nacre runs.
export type { Bash } from "./bash.ts";
export type { Volume, VolumeStat } from "./fs/volume/volume.ts";
export type { Limits } from "./kernel/limits.ts";
export type { NetworkOptions } from "./net/options.ts";
export type { Job, JobOutput } from "./session/calls/job.ts";
export type { Checkpoint, PathChange, Rollback } from "./session/checkpoints/checkpoints.ts";
export type { SessionStore } from "./session/durable/store.ts";
export type { BashEvent } from "./session/events/events.ts";
export type { BashFiles } from "./session/files/app-files.ts";
export type { FileChange } from "./session/files/overlays.ts";
export type {
  Approval,
  ApprovalRequest,
  Approver,
  Backend,
  BashOptions,
  Check,
  ConfinementOptions,
  ExecOptions,
  OutputChunk,
  PolicyOptions,
  Result,
  StartOptions,
} from "./session/options/options.ts";
export type { CommandContext, CustomCommand, DescribedCommand } from "./session/programs/custom-commands.ts";
export type { ForwardedPort } from "./session/programs/host-programs.ts";
export type { Worktree } from "./session/workspace.ts";
export type { Tool, ToolCallOptions, ToolResult } from "./tool/tool.ts";
