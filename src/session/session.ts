import { type Bytes, decode, encode } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import { resolvePath } from "../base/path.ts";
import { startTimer } from "../base/timers.ts";
import type { OverlayStore } from "../fs/overlay/store.ts";
import { DescriptorTable } from "../kernel/descriptors.ts";
import { systemError } from "../kernel/errno.ts";
import type { FileSystem } from "../kernel/filesystem.ts";
import type { Platform } from "../kernel/platform.ts";
import { Process } from "../kernel/process.ts";
import { Run } from "../kernel/run.ts";
import type { Environment, System } from "../kernel/system.ts";
import { Halt } from "../kernel/unwind.ts";
import type { Approvals, Judgement } from "./calls/approval.ts";
import { Call, type CallOptions } from "./calls/call.ts";
import type { JailedCall, JailUse } from "./calls/jailed-call.ts";
import type { Job, JobRecord } from "./calls/job.ts";
import { JobTable } from "./calls/job-table.ts";
import type { Interpreter, Shells } from "./calls/shells.ts";
import type { CallHistory } from "./checkpoints/history.ts";
import { SandboxHistory } from "./checkpoints/sandbox-history.ts";
import type { Durable, TurnOptions } from "./durable/durable.ts";
import type { CallReporter } from "./events/call-events.ts";
import type { Memories } from "./files/memory.ts";
import type { Mounts } from "./files/mounts.ts";
import type { Host } from "./host.ts";
import type { Check, Result } from "./options/options.ts";
import { LACKS_CAPABILITY, type Settings } from "./options/settings.ts";
import type { Backlog } from "./output/capture.ts";
import type { Logs } from "./output/logs.ts";
import type { Secrets } from "./output/secrets.ts";
import type { CommandSet } from "./programs/command-set.ts";
import type { HostPrograms } from "./programs/host-programs.ts";
import type { Workspace } from "./workspace.ts";

/** What `openSession` wires together. */
export interface SessionParts {
  readonly settings: Settings;
  readonly platform: Platform;
  readonly workspace: Workspace | undefined;
  readonly system: System;
  readonly mounts: Mounts;
  readonly commands: CommandSet;
  readonly host: HostPrograms | undefined;
  readonly hasGit: boolean;
  readonly environment: Environment;
  readonly secrets: Secrets;
  readonly umask: number;
  readonly startDirectory: Bytes;
  /** The files behind `bash.fs`. */
  readonly files: FileSystem;
  readonly logs: Logs;
  readonly approvals: Approvals | undefined;
  readonly shells: Shells;
  /** Present in a workspace. */
  readonly history: CallHistory | undefined;
  readonly memories: Memories;
  readonly overlays: readonly OverlayStore[];
  /** Where it runs, for its forks. */
  readonly runtime: Host;
  /** Present in a confined workspace. Gives the maker of shells that run outside the jail. */
  readonly outsideShells: (() => Maybe<() => Interpreter>) | undefined;
  /** Present with a jail. */
  readonly useJail: ((use: JailUse) => JailedCall) | undefined;
  /** Present with the option `onEvent`. */
  readonly reportCall: CallReporter | undefined;
  restoreStartDirectory(): Promise<void>;
  cleanUp(): Promise<void>;
}

/** One shell's world, from `createBash` to `close`: its calls and its jobs. */
export class Session {
  readonly parts: SessionParts;
  readonly jobs = new JobTable();
  /** Told of every run as it begins, and of every job that is adopted. */
  onRun: ((job: JobRecord) => void) | undefined;
  readonly history: CallHistory;
  /** Present with the option `store`. */
  durable: Durable | undefined;
  /** Present where `onOutput` and `onEvent` are on another thread. Each call opens its own. */
  openBacklog: (() => Backlog) | undefined;
  readonly #calls = new Set<Call>();
  #closing: Promise<void> | undefined;

  constructor(parts: SessionParts) {
    this.parts = parts;
    this.history = parts.history ?? new SandboxHistory(this);
  }

  /** Does work that may change the session. A durable one is brought up to date before, and stored after. */
  change<T>(work: () => Promise<T>, options?: TurnOptions): Promise<T> {
    return this.durable && !this.closed ? this.durable.run(work, options) : work();
  }

  /** The same, for work that only looks. */
  inspect<T>(work: () => Promise<T>): Promise<T> {
    return this.durable && !this.closed ? this.durable.read(work) : work();
  }

  /** Runs a script to its end. */
  exec(script: string, options: CallOptions): Promise<Result> {
    if (!this.durable) return this.begin(script, options).job.done;
    const { callId, signal } = options;
    return this.change(() => this.begin(script, options).job.done, { signal, callId: callId && `exec ${callId}` });
  }

  /** Runs a script in the background. */
  start(script: string, options: CallOptions): Job {
    return this.durable?.start(script, options) ?? this.begin(script, { ...options, background: true }).job;
  }

  /** Where the next call starts. */
  get cwd(): Bytes {
    return this.parts.shells.cwd ?? this.parts.startDirectory;
  }

  /** A directory that a caller named, as scripts know it. */
  absolute(path: string, from: Bytes): Bytes {
    const { platform, environment } = this.parts;
    return resolvePath(
      from,
      platform.acceptPath(encode(path)).replace(/^~(?=\/|$)/, () => environment.get("HOME") ?? "~"),
    );
  }

  begin(script: string, options: CallOptions): Call {
    this.requireOpen();
    const call = new Call(this, script, options);
    this.#calls.add(call);
    void call.finished.then(() => this.#calls.delete(call));
    this.onRun?.(call.job);
    return call;
  }

  /** A `foreign` shell is another agent's, in which nothing checks the commands again as they run. */
  async check(script: string, cwd: string | undefined, foreign = false): Promise<Check> {
    const { verdict, reasons, commands } = await this.judge(script, cwd, foreign);
    return { verdict, reasons, commands };
  }

  judge(script: string, cwd: string | undefined, foreign = false): Promise<Judgement> {
    const judge = (): Promise<Judgement> => this.#judge(script, cwd, foreign);
    return this.parts.approvals ? this.inspect(judge) : judge();
  }

  async #judge(script: string, cwd: string | undefined, foreign: boolean): Promise<Judgement> {
    this.requireOpen();
    const { approvals, settings } = this.parts;
    if (!settings.hasCapability) return { verdict: "deny", reasons: [LACKS_CAPABILITY], commands: [] };
    if (!approvals) return { verdict: "allow", reasons: [], commands: [] };
    try {
      return await this.perform(async (process) => {
        const bytes = encode(script);
        if (bytes.length > settings.limits.maxScriptSize) process.budget.exceed("maxScriptSize");
        process.cwd = await process.fs.realpath(this.absolute(cwd ?? ".", this.cwd), "any");
        return approvals.check(process, bytes, foreign);
      });
    } catch (error) {
      const reason = error instanceof Halt ? error.reason : `cannot judge it: ${decode(systemError(error).message)}`;
      return { verdict: "deny", reasons: [reason], commands: [] };
    }
  }

  /** Does work of the session's own in a process, so that it shares the event loop as scripts do, and ends in time. */
  async perform<T>(work: (process: Process) => Promise<T>, limitMs = Infinity, signal?: AbortSignal): Promise<T> {
    const { system, umask, environment } = this.parts;
    const run = new Run(system, { ...this.parts.settings.limits, maxProcesses: Infinity });
    const process = new Process(run, ["bash"], new DescriptorTable(), {
      cwd: "/",
      umask,
      env: environment,
      guard: undefined,
    });
    const timer = startTimer(limitMs, () => run.halt(new Halt("timeout", `it took over ${limitMs / 1000} s`)));
    const abort = (): void => run.halt(new Halt("interrupted", "interrupted"));
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    const outcome = work(process);
    await process.live(() =>
      outcome.then(
        () => 0,
        () => 1,
      ),
    );
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    return outcome;
  }

  async reset(): Promise<void> {
    // A durable session's turn comes only once the call that has it has been stopped.
    if (this.durable) await this.#haltCalls("reset");
    await this.change(() => this.#clear("reset"));
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  /** Whether any call or job has yet to give its result. */
  get isBusy(): boolean {
    return [...this.#calls].some((call) => !(call.adopted ?? call.job).result);
  }

  get closed(): boolean {
    return this.#closing !== undefined;
  }

  async #close(): Promise<void> {
    await this.#haltCalls("closed");
    await this.durable?.close();
    this.parts.shells.keep(undefined);
    await this.parts.cleanUp();
  }

  async #clear(why: string): Promise<void> {
    await this.#haltCalls(why);
    this.parts.shells.keep(undefined);
  }

  async #haltCalls(why: string): Promise<void> {
    const calls = [...this.#calls];
    for (const call of calls) call.halt(new Halt("interrupted", `interrupted, because the shell was ${why}`));
    for (const call of calls) await call.finished;
  }

  requireOpen(): void {
    if (this.closed) throw new Error("this shell has been closed");
  }
}
