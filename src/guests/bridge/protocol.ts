import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Errno } from "../../kernel/errno.ts";
import type { Signal } from "../../kernel/signals.ts";

// What passes between a process and the guest that runs for it. A guest is a foreign program, such as jq, that runs
// in a worker and reaches the session only by system calls. Every message is plain JSON data.

/** Starts one run of a guest. */
export interface Start {
  readonly argv: readonly Bytes[];
  readonly env: readonly (readonly [name: Bytes, value: Bytes])[];
  readonly cwd: Bytes;
  /** Paths that the guest looks for at every start, and that do not exist. Knowing that saves round trips. */
  readonly missing?: readonly Bytes[];
}

/** A method of `SystemCalls`, or "exit": the last request of a run, and the only one that gets no reply. */
export interface Request {
  readonly name: string;
  readonly args: readonly unknown[];
  /** What the guest has printed since its last request. Sending it along saves a round trip. */
  readonly output: Bytes;
}

export interface Reply {
  readonly value?: unknown;
  readonly error?: Errno;
  /** The signals that have come since the last reply, of those that the guest catches. */
  readonly signals?: readonly Signal[];
}

/** Sends a request and gives its reply. It blocks where the runtime can, and gives a promise where it cannot. */
export type Exchange = (request: Request) => Maybe<Reply>;

/** One run of a guest, made ready ahead of time. Nothing of it is left for the next. */
export type Guest = (start: Start) => Maybe<void>;

/** Makes a fresh guest from its WebAssembly. `blocks` says whether `exchange` gives its reply at once. */
export type GuestFactory = (module: WebAssembly.Module, exchange: Exchange, blocks: boolean) => Maybe<Guest>;

/** The kernel's end of a worker. It serves one run at a time. */
export interface GuestWorker {
  /** Each gives the guest's next request, and rejects if the worker has crashed. */
  start(start: Start): Promise<Request>;
  answer(reply: Reply): Promise<Request>;
  /** Called between runs. An idle worker must not keep the app alive. */
  idle(): void;
  terminate(): void;
  /** For a worker that is a process: whether it has died, and how much memory the system says that it takes. */
  readonly hasEnded?: boolean;
  residentBytes?(): number;
}

/** The platform cannot run this guest. The message says why. */
export class Unavailable extends Error {}
