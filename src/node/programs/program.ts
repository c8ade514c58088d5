import type { ChildProcess } from "node:child_process";
import { closeSync, existsSync } from "node:fs";
import { toBuffer } from "../../base/bytes.ts";
import { hasCode, type SystemError, systemError } from "../../kernel/errno.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import { parseSignal, type Signal } from "../../kernel/signals.ts";
import { Failure, Halt, Killed } from "../../kernel/unwind.ts";
import { fromNodeError } from "../files/errors.ts";
import { type Launch, startProgram } from "./launch.ts";
import type { PipeSupply } from "./pipes.ts";
import { catches, MARKER } from "./process-info.ts";
import { openRemovedDirectory, REMOVED_DIRECTORY } from "./removed-directory.ts";
import { ProcessTree, send } from "./tree.ts";
import type { Watchdog } from "./watchdog.ts";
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

  constructor(services: Services, launch: Launch, options: ProgramOptions, onGone: () => void) {
    this.#services = services;
    this.#launch = launch;
    this.#options = options;
    this.#onGone = onGone;
  }

  /** Runs it as `process`, and gives its exit status. What it leaves running passes to a fork of `process`. */
  async run(process: Process, mark: string): Promise<number> {
    const wiring = new Wiring(process.fds, {
      pipes: this.#services.pipes,
      mayHold: this.#launch.confinement?.mayHold,
      onFailure: (error, action) => {
        if (error instanceof Halt) process.run.halt(error);
        else if (!hasCode(error, "EPIPE"))
          this.#pumpFailure = new Failure(`${action} error: ${(error as Error).message}`);
      },
    });
    let tree: ProcessTree | undefined;
    let adopted = false;
    let settled = false;
    try {
      for (let pending = wiring.pending(); pending; pending = wiring.pending()) await process.wait(pending);
      process.checkAlive();
      this.#services.watchdog?.start();
      const child = this.#spawn(process, wiring, mark);
      const exit = exitOf(child);
      if (child.pid === undefined) throw await exit;
      tree = new ProcessTree(child.pid, this.#services.platform, { mark, outlets: () => wiring.openOutlets() });
      this.#services.watchdog?.watch(child.pid);
      this.#forwardSignals(process, tree);
      this.#options.onStart?.(child.pid);
      const status = await process.wait(exit);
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

  #spawn(process: Process, wiring: Wiring, mark: string): ChildProcess {
    const { platform, nodeUmask } = this.#services;
    const launch = this.#launch;
    const env = platform.procfs ? new Map(launch.env).set(MARKER, mark) : launch.env;
    const umask = process.umask === nodeUmask ? undefined : process.umask;
    const ignored = INHERITED_IF_IGNORED.filter((signal) => process.ignores(signal));
    // bubblewrap would open files of its own in their place.
    const closed = launch.confinement ? [] : [0, 1, 2].filter((fd) => !process.fds.find(fd));
    const removed = platform.procfs ? openRemovedDirectory(launch.cwd) : undefined;
    const cwd = removed === undefined ? launch.cwd : `/proc/self/fd/${removed}`;
    let child: ChildProcess | undefined;
    try {
      child = startProgram(
        { ...launch, env, cwd },
        wiring.connect(),
        { umask, ignored, limits: process.resourceLimits, closed },
        platform,
      );
      return child;
    } finally {
      if (removed !== undefined) closeSync(removed);
      wiring.started(child);
    }
  }

  #failure(error: SystemError): Failure {
    if (error.code !== "ENOENT") return new Failure(error.message, 126);
    const { platform } = this.#services;
    const cwd = platform.posix ? toBuffer(this.#launch.cwd) : platform.toHost(this.#launch.cwd);
    if (existsSync(cwd)) return new Failure("cannot execute: required file not found", 127);
    return new Failure(REMOVED_DIRECTORY, 126);
  }

  #forwardSignals(process: Process, tree: ProcessTree, leaderless = false): void {
    const confined = this.#launch.confinement !== undefined;
    process.forwardSignal = (signal, toGroup) => {
      // A program may set a handler for a signal that it was started ignoring, as servers do for INT.
      if (signal !== "KILL" && process.ignores(signal) && !catches(tree.leader, signal)) return;
      // The pid of a confined program is not known, and Windows can only end whole trees.
      const toTree = toGroup || confined || leaderless || !this.#services.platform.posix;
      if (!toTree) send(tree.leader, `SIG${signal}`);
      else if (signal !== "KILL") tree.signal(signal, confined);
      else {
        this.#killed = true;
        process.stop(new Killed(signal));
      }
    };
  }

  /** Keeps a process in the run for the descendants that are still alive, so that they become a job and can be stopped. */
  #adoptLeftovers(process: Process, tree: ProcessTree, wiring: Wiring): true {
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

  async #finish(tree: ProcessTree | undefined, wiring: Wiring, gone: boolean): Promise<void> {
    try {
      const graceMs = this.#options.abrupt || this.#killed ? 0 : GRACE_MS;
      if (!gone) await tree?.destroy(graceMs, this.#launch.confinement !== undefined);
      await wiring.close();
    } finally {
      if (tree) this.#services.watchdog?.forget(tree.leader);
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
