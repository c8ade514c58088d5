// What the console's server and its page say to each other. The page imports it too, so it imports nothing.

export interface RunSummary {
  /** Unique among all sessions. */
  readonly key: string;
  readonly client: number;
  /** Whether the person typed it into the console. */
  readonly isTyped: boolean;
  /** The ID that the model knows, once the run is in the background. */
  readonly jobId: string | undefined;
  readonly script: string;
  readonly description: string | undefined;
  readonly status: "running" | "exited" | "timeout" | "limit" | "denied" | "interrupted";
  readonly exitCode: number | undefined;
  readonly durationMs: number;
  /** The first of the files that it changed, and how many there are in all. */
  readonly changes: readonly { readonly path: string; readonly change: "added" | "modified" | "deleted" }[];
  readonly changeCount: number;
  readonly undo: UndoState;
}

export type UndoState =
  | { readonly state: "unavailable" }
  /** Undoing it also undoes the `later` calls that changed the same workspace. */
  | { readonly state: "available"; readonly later: number }
  | { readonly state: "undone"; readonly canRedo: boolean; readonly notes: readonly string[] };

export interface Question {
  readonly id: number;
  readonly client: number;
  readonly kind: "command" | "network" | "outside";
  readonly host?: string;
  readonly port?: number;
  readonly script: string;
  readonly description: string | undefined;
  readonly cwd: string;
  readonly reasons: readonly string[];
  readonly remembers: string | undefined;
}

/** A client, with its session. */
export interface ClientSummary {
  readonly id: number;
  readonly label: string;
  /** One that has "left" broke off its connection or fell silent, and its session is still open. */
  readonly state: "connected" | "left" | "ended";
  readonly tags: readonly string[];
  readonly cwd: string;
  readonly worktree: { readonly branch: string; readonly origin: string } | undefined;
  readonly ports: readonly { readonly port: number; readonly hostPort: number }[];
  /** A sentence for each answer of "always". */
  readonly remembered: readonly string[];
}

export interface Overview {
  readonly clients: readonly ClientSummary[];
  readonly questions: readonly Question[];
}

export type ConsoleEvent =
  /** All that the server knows follows, so the page starts afresh. */
  | { readonly type: "reset" }
  | ({ readonly type: "overview" } & Overview)
  | ({ readonly type: "run" } & RunSummary)
  | { readonly type: "output"; readonly key: string; readonly text: string }
  /** A terminal's rows, with colour codes. There are none once its job has ended. */
  | { readonly type: "screen"; readonly key: string; readonly rows: readonly string[] }
  | { readonly type: "forget"; readonly key: string };

export interface News {
  readonly events: readonly ConsoleEvent[];
  /** How long the page should wait before it asks again. */
  readonly pauseMs: number;
}

export type Answer = "once" | "always" | "deny";

export type ConsoleAction =
  | { readonly kind: "run"; readonly client: number; readonly script: string }
  | { readonly kind: "stop" | "undo" | "redo"; readonly key: string }
  | { readonly kind: "type"; readonly key: string; readonly keys: string }
  | { readonly kind: "answer"; readonly id: number; readonly answer: Answer }
  | { readonly kind: "forget"; readonly client: number; readonly allows: string }
  | { readonly kind: "apply"; readonly client: number };
