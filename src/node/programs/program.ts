import type { ChildProcess } from "node:child_process";
import { closeSync, existsSync } from "node:fs";
import { toBuffer } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { hasCode, type SystemError, systemError } from "../../kernel/errno.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import { parseSignal, type Signal } from "../../kernel/signals.ts";
import { Failure, Halt, Killed } from "../../kernel/unwind.ts";
import { fromNodeError } from "../files/errors.ts";
import { type Inherited, type Launch, type ProgramStarter, type StartedProgram, startProgram } from "./launch.ts";
import type { PipeSupply } from "./pipes.ts";
import { catches, MARKER } from "./process-info.ts";
import { openRemovedDirectory, REMOVED_DIRECTORY } from "./removed-directory.ts";
import { type Descendants, ProcessTree, send, type TreeMarks } from "./tree.ts";
import type { Watchdog } from "./watchdog.ts";
import { WindowsTree } from "./windows/tree.ts";
import { Wiring } from "./wiring.ts";

/** How long a program that is stopped gets between TERM and KILL: enough for git to remove its locks. */
const GRACE_MS = 150;
const LONGEST_POLL_MS = 200;
/** Not INT and QUIT, which every `&` ignores: handing that down would cost each such program a shell of its own. */
const INHERITED_IF_IGNORED: readonly Signal[] = ["HUP", "USR1", "USR2", "PIPE", "ALRM", "TERM"];

/** What all the programs of a session share. */
export interface Services {
  readonly platform: Platform;
  readonly pipes: PipeSupply | undefined;
  readonly watchdog: Watchdog | undefined;
  readonly nodeUmask: number;
}

export interface ProgramOptions {
  readonly onStart?: ((pid: number) => void) | undefined;
  /** When the run is halted, KILL comes at once. */
  readonly abrupt?: boolean;
}

/** One run of a host program, from its start until the last of its descendants is gone. */
export class Program {
  readonly #services: Services;
  readonly #launch: Launch;
  readonly #options: ProgramOptions;
  readonly #onGone: () => void;
  #pumpFailure: Failure | undefined;
  #killed = false;
  /** Not known of a program in a jail. */
  #pid: number | undefined;

  constructor(services: Services, launch: Launch, options: ProgramOptions, onGone: () => void) {
    this.#services = services;
    this.#launch = launch;
    this.#options = options;
    this.#onGone = onGone;
  }

  /** Runs it as `process`, and gives its exit status. What it leaves running passes to a fork of `process`. */
  async run(process: Process, mark: string): Promise<number> {
    const { jail } = this.#launch;
    const wiring = new Wiring(process.fds, {
      pipes: (jail ?? this.#services).pipes,
      inherits: !jail,
      onFailure: (error, action) => {
        if (error instanceof Halt) process.run.halt(error);
        else if (!hasCode(error, "EPIPE"))
          this.#pumpFailure = new Failure(`${action} error: ${(error as Error).message}`);
      },
    });
    let tree: Descendants | undefined;
    let adopted = false;
    let settled = false;
    try {
      for (let pending = wiring.pending(); pending; pending = wiring.pending()) await process.wait(pending);
      process.checkAlive();
      const marks = { mark, outlets: () => wiring.openOutlets() };
      const starting = jail ? this.#startIn(jail, process, wiring, marks) : this.#spawn(process, wiring, marks);
      const started = starting instanceof Promise ? await starting : starting;
      tree = started.tree;
      this.#forwardSignals(process, tree);
      if (this.#pid !== undefined) this.#options.onStart?.(this.#pid);
      const status = await process.wait(started.exit);
      await process.wait(wiring.catchUp());
      await process.wait(process.system.processes.flushSignals(process));
      adopted = (wiring.flowing || (await tree.survives())) && this.#adoptLeftovers(process, tree, wiring);
      settled = true;
      if (this.#pumpFailure) throw this.#pumpFailure;
      if (status instanceof Killed) throw status;
      return status;
    } catch (error) {
      const { message, exitCode } = this.#failure(systemError(error));
      await process.printError(`bash: ${process.argv[0]}: ${message}\n`);
      return exitCode;
    } finally {
      if (!adopted) await this.#finish(tree, wiring, settled);
    }
  }

  #spawn(process: Process, wiring: Wiring, marks: TreeMarks): Maybe<StartedProgram> {
    const { platform, watchdog } = this.#services;
    const launch = this.#launch;
    watchdog?.start();
    const env = platform.procfs ? new Map(launch.env).set(MARKER, marks.mark) : launch.env;
    const removed = platform.procfs ? openRemovedDirectory(launch.cwd) : undefined;
    const cwd = removed === undefined ? launch.cwd : `/proc/self/fd/${removed}`;
    const startedAt = Date.now();
    let child: ChildProcess | undefined;
    try {
      child = startProgram({ ...launch, env, cwd }, wiring.connect(), this.#inherited(process), platform);
    } finally {
      if (removed !== undefined) closeSync(removed);
      wiring.started(child?.pid !== undefined, child);
    }
    const exit = exitOf(child);
    if (child.pid === undefined) return exit.then((failure) => Promise.reject(failure));
    this.#pid = child.pid;
    watchdog?.watch(child.pid);
    if (platform.posix) return { exit, tree: new ProcessTree(child.pid, platform, marks) };
    // The process has been stopped by then, and can print nothing itself.
    const warn = (message: string): void =>
      void process.run.stderr?.write(`nacre: ${message}\n`, { wait: async (promise) => promise });
    return { exit, tree: new WindowsTree(child, startedAt, warn) };
  }

  async #startIn(jail: ProgramStarter, process: Process, wiring: Wiring, marks: TreeMarks): Promise<StartedProgram> {
    const launch = { ...this.#launch, env: new Map(this.#launch.env).set(MARKER, marks.mark) };
    let started: StartedProgram | undefined;
    try {
      started = await jail.start(launch, wiring.connectPipes(), this.#inherited(process), marks);
      return started;
    } finally {
      wiring.started(started !== undefined);
    }
  }

  #inherited(process: Process): Inherited {
    return {
      umask: process.umask === this.#services.nodeUmask ? undefined : process.umask,
      ignored: INHERITED_IF_IGNORED.filter((signal) => process.ignores(signal)),
      limits: process.resourceLimits,
      closed: [0, 1, 2].filter((fd) => !process.fds.find(fd)),
    };
  }

  #failure(error: SystemError): Failure {
    if (error.code !== "ENOENT") return new Failure(error.message, 126);
    const { platform } = this.#services;
    const cwd = platform.posix ? toBuffer(this.#launch.cwd) : platform.toHost(this.#launch.cwd);
    if (existsSync(cwd)) return new Failure("cannot execute: required file not found", 127);
    return new Failure(REMOVED_DIRECTORY, 126);
  }

  #forwardSignals(process: Process, tree: Descendants, leaderless = false): void {
    const pid = this.#pid;
    process.forwardSignal = (signal, toGroup) => {
      // A program may set a handler for a signal that it was started ignoring, as servers do for INT.
      if (signal !== "KILL" && process.ignores(signal) && !(pid && catches(pid, signal))) return;
      // Windows can only end whole trees.
      const toTree = toGroup || leaderless || !this.#services.platform.posix;
      if (pid && !toTree) send(pid, `SIG${signal}`);
      else if (signal !== "KILL") tree.signal(signal);
      else {
        this.#killed = true;
        process.stop(new Killed(signal));
      }
    };
  }

  /** Keeps a process in the run for the descendants that are still alive, so that they become a job and can be stopped. */
  #adoptLeftovers(process: Process, tree: Descendants, wiring: Wiring): true {
    const holder = process.fork();
    holder.fds.closeAll();
    this.#forwardSignals(holder, tree, true);
    holder.live(async () => {
      let gone = false;
      try {
        await holder.wait(wiring.ended());
        for (let pause = 1; await tree.survives(); pause = Math.min(2 * pause, LONGEST_POLL_MS))
          await holder.sleep(pause);
        gone = true;
        return 0;
      } finally {
        await this.#finish(tree, wiring, gone);
      }
    });
    return true;
  }

  async #finish(tree: Descendants | undefined, wiring: Wiring, gone: boolean): Promise<void> {
    try {
      const graceMs = this.#options.abrupt || this.#killed ? 0 : GRACE_MS;
      if (!gone) await tree?.destroy(graceMs);
      await wiring.close();
    } finally {
      if (this.#pid !== undefined) this.#services.watchdog?.forget(this.#pid);
      this.#onGone();
    }
  }
}

function exitOf(child: ChildProcess): Promise<number | Killed> {
  return new Promise((resolve, reject) => {
    child.on("error", (error) => reject(fromNodeError(error)));
    // Windows has codes above 255, and none of them may pass for success.
    child.on("exit", (code, name) =>
      resolve(code === null ? new Killed(parseSignal(name ?? "") ?? "KILL") : code & 0xff || Math.min(code, 1)),
    );
  });
}
