import type { PathChange } from "../checkpoints/checkpoints.ts";
import type { Approval, ApprovalRequest, Check, Result } from "../options/options.ts";

/** What happened, with secrets masked. It holds only what JSON can. */
export type BashEvent = EventDetails & {
  /** Milliseconds since 1970. */
  time: number;
  /** The durable session's name, or else a random id. */
  session: string;
  /** The call's id within the session. A job has the same id. */
  call: string;
};

export type EventDetails =
  /** With `adoptedFrom`, it is the job that takes over what that call left running. */
  | { type: "call.start"; script: string; description?: string; adoptedFrom?: string }
  | ({ type: "verdict" } & Check)
  | ({ type: "answer"; answer: Approval } & Pick<ApprovalRequest, "kind" | "host" | "port" | "reasons">)
  | { type: "command"; argv: string[]; cwd: string }
  /** The URL has no credentials or query. A tunnel's method is CONNECT. The proxy gives no `status`. */
  | { type: "request"; method: string; url: string; status?: number; error?: string }
  | { type: "changes"; changes: PathChange[] }
  | ({ type: "call.end"; reason?: string } & Pick<Result, "status" | "exitCode" | "cwd" | "durationMs">);

/** If it throws or rejects, the call is interrupted, so that nothing more runs unrecorded. */
export type EventListener = (event: BashEvent) => unknown;
