import { lazy } from "./base/maybe.ts";
import { check, type Shape } from "./base/shape.ts";
import type { CallOptions } from "./session/calls/call.ts";
import type { Job } from "./session/calls/job.ts";
import type { Checkpoint, Rollback, RollbackOptions } from "./session/checkpoints/checkpoints.ts";
import { AppFiles, type BashFiles } from "./session/files/app-files.ts";
import type { FileChange } from "./session/files/overlays.ts";
import { openSession } from "./session/open.ts";
import { CHECK_OPTIONS, EXEC_OPTIONS, ROLLBACK_OPTIONS, START_OPTIONS } from "./session/options/option-shapes.ts";
import type { Check, ExecOptions, Result, StartOptions } from "./session/options/options.ts";
import type { ForwardedPort } from "./session/programs/host-programs.ts";
import type { Session } from "./session/session.ts";
import type { Worktree } from "./session/workspace.ts";
import { createTools } from "./tool/index.ts";
import type { Tool } from "./tool/tool.ts";

/** A shell for an agent: a sandbox, or with the `workspace` option, a real directory. */
export interface Bash extends AsyncDisposable {
  /** Runs a script to its end. It never rejects for something that the script did. */
  exec(script: string, options?: ExecOptions): Promise<Result>;
  /** Runs a script in the background. */
  start(script: string, options?: StartOptions): Job;
  /** Gives the policy's verdict on a script, and runs nothing. */
  check(script: string, options?: { cwd?: string }): Promise<Check>;
  /** Forgets a shared shell's variables, functions and directory, and kills its jobs. Files stay. */
  reset(): Promise<void>;
  readonly jobs: { list(): Job[]; get(id: string): Job | undefined };
  /** For the model: the shell, then the tools that read jobs, stop them and type into them. */
  readonly tools: Tool[];
  readonly fs: BashFiles;
  /** Present with the `worktree` option. */
  readonly worktree: Worktree | undefined;
  /** What has been added, changed or deleted in the overlay mounts. */
  overlayChanges(): Promise<FileChange[]>;
  /** Writes those changes to the lower layers, and gives them. It rejects, and writes none, if those have changed too. */
  applyOverlay(): Promise<FileChange[]>;
  /** Saves the state of the files. In auto mode this happens before each call that may write. */
  checkpoint(label?: string): Promise<Checkpoint>;
  /** Oldest first. */
  checkpoints(): Promise<Checkpoint[]>;
  /** Undoes what calls have done to the files since a checkpoint. It takes a checkpoint first, so it can be undone. */
  rollback(id: string, options?: RollbackOptions): Promise<Rollback>;
  /** The files in memory, the shared shell and the jobs' output, for the option `restore`. It holds no secret of `env`. */
  snapshot(): Promise<Uint8Array>;
  /** A session with the same options and a copy of the state. It rejects if both would write to one mount. */
  fork(): Promise<Bash>;
  /** Whether the host's programs run in a jail. In auto mode, false means that the session asks. */
  readonly confined: boolean;
  /** The ports on which programs in the jail listen, each with the port on the host's loopback that leads to it. */
  ports(): Promise<ForwardedPort[]>;
  /** Ends every job and process, and removes temporary files. */
  close(): Promise<void>;
}

const NO_OPTIONS = {};
const snapshots = lazy(() => import("./session/snapshots/index.ts"));

export class SessionBash implements Bash {
  readonly #session: Session;
  #tools: Tool[] | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  /** For the adapters. */
  static sessionOf(bash: Bash): Session {
    if (!(#session in bash)) throw new TypeError("expected what createBash gave");
    return (bash as SessionBash).#session;
  }

  async exec(script: string, options: ExecOptions = NO_OPTIONS): Promise<Result> {
    checkCall(script, EXEC_OPTIONS, options);
    return this.#session.exec(script, options);
  }

  start(script: string, options: StartOptions = NO_OPTIONS): Job {
    return this.#session.start(script, checkStart(script, options));
  }

  async check(script: string, options: { cwd?: string } = {}): Promise<Check> {
    checkCall(script, CHECK_OPTIONS, options);
    return this.#session.check(script, options.cwd);
  }

  reset(): Promise<void> {
    return this.#session.reset();
  }

  overlayChanges(): Promise<FileChange[]> {
    return this.#session.inspect(() => this.#session.parts.mounts.overlayChanges());
  }

  async applyOverlay(): Promise<FileChange[]> {
    // A file that a script has open would go on being written in the emptied upper layer.
    if (this.#session.isBusy) throw new Error("cannot apply the overlay while a call or a job is running");
    return this.#session.change(() => this.#session.parts.mounts.applyOverlays());
  }

  async checkpoint(label?: string): Promise<Checkpoint> {
    if (label !== undefined) checkString("label", label);
    return this.#open.change(() => this.#session.history.take(label));
  }

  async checkpoints(): Promise<Checkpoint[]> {
    return this.#open.inspect(() => this.#session.history.list());
  }

  async rollback(id: string, options: RollbackOptions = {}): Promise<Rollback> {
    checkString("checkpoint's id", id);
    check(ROLLBACK_OPTIONS, options);
    return this.#open.change(() => this.#session.history.rollback(id, options));
  }

  async snapshot(): Promise<Uint8Array> {
    const session = this.#open;
    return session.inspect(async () => (await snapshots()).takeSnapshot(session));
  }

  async fork(): Promise<Bash> {
    const session = this.#open;
    const open = openSession.bind(undefined, session.parts.runtime);
    return new SessionBash(await session.inspect(async () => (await snapshots()).forkSession(session, open)));
  }

  get #open(): Session {
    this.#session.requireOpen();
    return this.#session;
  }

  get confined(): boolean {
    return this.#session.parts.host?.jail !== undefined;
  }

  async ports(): Promise<ForwardedPort[]> {
    return (await this.#session.parts.host?.jail?.ports()) ?? [];
  }

  get jobs(): Bash["jobs"] {
    const { jobs } = this.#session;
    return { list: () => jobs.list(), get: (id) => jobs.get(id) };
  }

  get tools(): Tool[] {
    this.#tools ??= createTools(this.#session);
    return this.#tools;
  }

  get fs(): BashFiles {
    const session = this.#session;
    return new AppFiles(session.parts.system, () => session.parts.files, {
      read: (read) => session.inspect(read),
      write: (write) => (session.durable ? this.#open : session).change(() => session.history.during(write)),
    });
  }

  get worktree(): Worktree | undefined {
    return this.#session.parts.workspace?.worktree;
  }

  close(): Promise<void> {
    return this.#session.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function checkString(name: string, value: unknown): void {
  if (typeof value !== "string") throw new TypeError(`the ${name} must be a string, not ${typeof value}`);
}

export function checkCall(script: unknown, shape: Shape, options: unknown): void {
  checkString("script", script);
  if (options !== NO_OPTIONS) check(shape, options);
}

/** Gives the options as the session takes them. */
export function checkStart(script: string, options: StartOptions): CallOptions {
  checkCall(script, START_OPTIONS, options);
  if (options.callId !== undefined) throw new TypeError('option "callId" is for exec, and not for start');
  const { stdin, ...rest } = options;
  if (options.tty && stdin !== undefined && stdin !== "open")
    throw new TypeError('option "stdin" cannot be used with "tty": type with job.write');
  return stdin === "open" ? { ...rest, openStdin: true } : options;
}
