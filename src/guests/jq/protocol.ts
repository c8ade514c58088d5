import type { Bytes } from "../../base/bytes.ts";
import type { Errno } from "../../kernel/errno.ts";

// What passes between a jq process and the worker thread that runs jq's WebAssembly for it.

export interface Job {
  readonly argv: readonly Bytes[];
  readonly env: ReadonlyMap<Bytes, Bytes>;
  readonly cwd: Bytes;
}

export type Call =
  | { readonly name: "open"; readonly path: Bytes }
  | { readonly name: "stat"; readonly path: Bytes }
  | { readonly name: "read" | "close"; readonly fd: number }
  | { readonly name: "warn"; readonly data: Bytes }
  | { readonly name: "grow"; readonly size: number }
  | { readonly name: "flush" }
  /** The last call of a job, and the only one that gets no reply. `crash` says why jq could not go on. */
  | { readonly name: "exit"; readonly status: number; readonly crash?: Bytes };

/** Each call brings along what has been printed since the one before. */
export interface Request {
  readonly output: Bytes;
  readonly call: Call;
}

export interface Reply {
  readonly error?: Errno;
  readonly data?: Bytes;
  readonly fd?: number;
  readonly directory?: boolean;
}
