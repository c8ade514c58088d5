import type { Platform } from "../host/platform.ts";
import { type Bytes, encode } from "../kernel/bytes.ts";
import { DescriptorTable } from "../kernel/descriptors.ts";
import type { FileSystem } from "../kernel/filesystem.ts";
import { resolvePath } from "../kernel/path.ts";
import { Process } from "../kernel/process.ts";
import { Run } from "../kernel/run.ts";
import type { Environment, System } from "../kernel/system.ts";
import { Halt } from "../kernel/unwind.ts";
import type { Approvals } from "./approval.ts";
import { Call, type CallOptions } from "./call.ts";
import type { CommandSet } from "./command-set.ts";
import type { HostPrograms } from "./host-programs.ts";
import type { JobRecord } from "./job.ts";
import { JobTable } from "./job-table.ts";
import type { Logs } from "./logs.ts";
import type { Mounts } from "./mounts.ts";
import type { Check } from "./options.ts";
import type { Secrets } from "./secrets.ts";
import { LACKS_CAPABILITY, type Settings } from "./settings.ts";
import type { Workspace } from "./setup.ts";
import type { Shells } from "./shells.ts";

/** What `openSession` wires together. */
export interface SessionParts {
  readonly settings: Settings;
  readonly platform: Platform;
  readonly workspace: Workspace | undefined;
  readonly system: System;
  readonly mounts: Mounts;
  readonly commands: CommandSet;
  readonly host: HostPrograms | undefined;
  readonly environment: Environment;
  readonly secrets: Secrets;
  readonly umask: number;
  readonly startDirectory: Bytes;
  /** As the app sees them. */
  readonly files: FileSystem;
  readonly logs: Logs;
  readonly approvals: Approvals | undefined;
  readonly shells: Shells;
  restoreStartDirectory(): Promise<void>;
  cleanUp(): Promise<void>;
}

/** One shell's world, from `createBash` to `close`: its calls and its jobs. */
export class Session {
  readonly parts: SessionParts;
  readonly jobs = new JobTable();
  /** Told of every run as it begins, and of every job that is adopted. */
  onRun: ((job: JobRecord) => void) | undefined;
  readonly #calls = new Set<Call>();
  #closing: Promise<void> | undefined;

  constructor(parts: SessionParts) {
    this.parts = parts;
  }

  /** Where the next call starts. */
  get cwd(): Bytes {
    return this.parts.shells.cwd ?? this.parts.startDirectory;
  }

  /** A directory that a caller named, as scripts know it. */
  absolute(path: string, from: Bytes): Bytes {
    return resolvePath(from, this.parts.platform.acceptPath(encode(path)));
  }

  begin(script: string, options: CallOptions): Call {
    this.#requireOpen();
    const call = new Call(this, script, options);
    this.#calls.add(call);
    void call.finished.then(() => this.#calls.delete(call));
    this.onRun?.(call.job);
    return call;
  }

  async check(script: string, cwd: string | undefined): Promise<Check> {
    this.#requireOpen();
    const { approvals, settings, system, umask, environment } = this.parts;
    if (!settings.hasCapability) return { verdict: "deny", reasons: [LACKS_CAPABILITY], commands: [] };
    if (!approvals) return { verdict: "allow", reasons: [], commands: [] };
    const run = new Run(system, settings.limits);
    const inheritance = { cwd: "/", umask, env: environment, guard: undefined };
    let check: Check | undefined;
    await new Process(run, ["bash"], new DescriptorTable(), inheritance).live(async (process) => {
      const bytes = encode(script);
      if (bytes.length > settings.limits.maxScriptSize) process.budget.exceed("maxScriptSize");
      process.cwd = await process.fs.realpath(this.absolute(cwd ?? ".", this.cwd), "any");
      check = await approvals.check(process, bytes);
      return 0;
    });
    return (
      check ?? { verdict: "deny", reasons: [run.halted?.reason ?? "the script could not be judged"], commands: [] }
    );
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  get closed(): boolean {
    return this.#closing !== undefined;
  }

  async #close(): Promise<void> {
    const calls = [...this.#calls];
    for (const call of calls) call.halt(new Halt("interrupted", "interrupted, because the shell was closed"));
    for (const call of calls) await call.finished;
    this.parts.shells.keep(undefined);
    await this.parts.cleanUp();
  }

  #requireOpen(): void {
    if (this.closed) throw new Error("this shell has been closed");
  }
}
