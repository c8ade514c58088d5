import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Checkpoints, PathChange } from "./checkpoints.ts";

export const LONGEST_LABEL = 200;

/** A session's use of its checkpoints: when they are loaded, and which work is recorded. */
export interface CallHistory extends Pick<Checkpoints, "take" | "list" | "rollback"> {
  readonly isRecording: boolean;
  beforeCall(process: Process, script: Bytes): Maybe<CallRecording>;
  during<T>(write: () => Promise<T>): Promise<T>;
}

export interface CallRecording {
  /** The id of the checkpoint that was taken for the call, if one was. */
  readonly checkpoint?: string | undefined;
  /**
   * Gives the result's `changes`, if it is to have any, and never rejects.
   * If the call `goesOn` in what it left running, a new recording begins, for the next `end`.
   */
  end(goesOn: boolean, wasStopped: boolean, signal: AbortSignal | undefined): Maybe<PathChange[] | undefined>;
  /** Present where a recording keeps old files in memory. Jobs are many and last long, so they do without. */
  forget?: (() => void) | undefined;
}
