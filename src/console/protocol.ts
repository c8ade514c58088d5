// What the console's server and its page say to each other. The page imports it too, so it imports nothing.

export interface RunSummary {
  /** Unique among all sessions. */
  readonly key: string;
  /** The ID that the model knows, once the run is in the background. */
  readonly jobId: string | undefined;
  readonly script: string;
  readonly description: string | undefined;
  readonly status: "running" | "exited" | "timeout" | "limit" | "denied" | "interrupted";
  readonly exitCode: number | undefined;
  readonly durationMs: number;
}

export interface Question {
  readonly id: number;
  readonly script: string;
  readonly description: string | undefined;
  readonly cwd: string;
  readonly reasons: readonly string[];
  readonly remembers: string | undefined;
}

export interface Overview {
  /** The newest session, in which the box runs commands. */
  readonly session: { readonly form: string; readonly cwd: string; readonly branch: string | undefined } | undefined;
  readonly questions: readonly Question[];
}

export type ConsoleEvent =
  | ({ readonly type: "overview" } & Overview)
  | ({ readonly type: "run" } & RunSummary)
  | { readonly type: "output"; readonly key: string; readonly text: string }
  | { readonly type: "forget"; readonly key: string };

export type ConsoleAction =
  | { readonly kind: "run"; readonly script: string }
  | { readonly kind: "stop"; readonly key: string }
  | { readonly kind: "answer"; readonly id: number; readonly answer: "once" | "always" | "deny" };
