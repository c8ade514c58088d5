import type { MessagePort } from "node:worker_threads";
import type { Bytes } from "../../base/bytes.ts";
import type { Bash } from "../../bash.ts";
import type { CallOptions } from "../../session/calls/call.ts";
import type { JobIdentity } from "../../session/calls/job.ts";
import type { BashOptions, Result } from "../../session/options/options.ts";
import type { Stream } from "../../session/output/output-block.ts";
import type { Worktree } from "../../session/workspace.ts";
import type { Internals } from "../../tool/internals.ts";
import type { Tool } from "../../tool/tool.ts";

// What the app's thread and a worker say to each other.

export interface WorkerSetup {
  readonly isNacrePool: true;
  readonly port: MessagePort;
  /** In bytes. */
  readonly heapSize: number;
}

/** What a worker tells the pool. */
export type Report =
  | { kind: "warning"; warning: Error }
  /** Its sessions are lost. It goes on to end their processes, and exits. */
  | { kind: "out of memory" }
  | { kind: "crash"; error: string };

/** What the pool asks of a worker: to open a session, or with no arguments, to exit. */
export type Opener = (options: BashOptions, jobs: JobListener) => Promise<Opened>;

/** The methods of `Bash` that need nothing but to be passed on. */
export const FORWARDED = [
  "check",
  "reset",
  "overlayChanges",
  "applyOverlay",
  "checkpoint",
  "checkpoints",
  "rollback",
  "snapshot",
  "ports",
] as const;

/** What the app's thread can have a session do. Its `tool` is an index of `bash.tools`. */
export interface Actions
  extends Pick<Bash, (typeof FORWARDED)[number] | "exec" | "close">,
    Pick<Internals, "questionAbout" | "present" | "watch"> {
  callTool(tool: number, ...args: Parameters<Tool["call"]>): ReturnType<Tool["call"]>;
  /** Settles when the job has ended. It gives the result only if that has not been sent as `JobNews`. */
  start(script: string, options: CallOptions & { jobId: string }): Promise<Result | undefined>;
  writeToJob(id: string, data: string | Uint8Array): Promise<void>;
  endJobInput(id: string): Promise<void>;
  killJob(id: string): Promise<void>;
  files(method: keyof Bash["fs"], ...args: unknown[]): Promise<unknown>;
  worktree(method: "diff" | "apply" | "remove", ...args: unknown[]): Promise<unknown>;
  fork(jobs: JobListener): Promise<Opened>;
}

export type Perform = <Name extends keyof Actions>(
  name: Name,
  ...args: Parameters<Actions[Name]>
) => ReturnType<Actions[Name]>;

export interface Opened {
  readonly perform: Perform;
  readonly confined: boolean;
  readonly worktree: Pick<Worktree, "path" | "branch"> | undefined;
  readonly tools: Omit<Tool, "call">[];
  readonly internals: Pick<Internals, "form" | "hasCapability" | "storedAs" | "toolNames">;
  readonly cwd: Bytes;
  /** The last job id, which both threads count up. */
  readonly jobCounter: SharedArrayBuffer;
}

/** A change among a session's jobs. */
export type JobNews =
  | [kind: "listed", id: string, job: JobIdentity, takesInput: boolean]
  | [kind: Stream, id: string, data: Bytes]
  /** So many bytes were dropped before they could be sent. */
  | [kind: "missed", id: string, count: number]
  | [kind: "cursor", id: string, end: number]
  /** The texts are left out, since the copy of the log has them. */
  | [kind: "ended", id: string, result: Omit<Result, Stream | "output">]
  | [kind: "forgotten", id: string];

export type JobListener = (...news: JobNews) => unknown;
