import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import type { Run } from "../../kernel/run.ts";
import type { TemporaryDirectory } from "../../session/host.ts";
import type { Launch } from "./launch.ts";
import { makePipes } from "./make-pipes.ts";
import { PipeSupply } from "./pipes.ts";
import { Program, type ProgramOptions, type Services } from "./program.ts";
import { Watchdog } from "./watchdog.ts";

/** How long the watchdog and the spare pipes are kept for the next program. */
const IDLE_MS = 500;

/** Runs the host programs of one session. It holds nothing while the session is idle. */
export class Supervisor {
  readonly #services: Services;
  readonly #marks = new WeakMap<Run, string>();
  #runs = 0;
  #running = 0;
  #idleTimer: NodeJS.Timeout | undefined;
  #releasing: Promise<void> | undefined;

  constructor(platform: Platform, temporary: TemporaryDirectory) {
    // On Windows, Node puts its children in a job object, which ends them when it dies.
    const watchdog = platform.posix ? new Watchdog(platform.procfs) : undefined;
    const pipes = platform.posix ? new PipeSupply((count) => makePipes(count, platform, temporary)) : undefined;
    this.#services = { platform, watchdog, pipes, nodeUmask: process.umask() };
  }

  /** Runs a program as `process`, with its descriptors and its signals, and gives the exit status. */
  async run(process: Process, launch: Launch, options: ProgramOptions = {}): Promise<number> {
    await process.flush();
    process.run.mergeStreams(process);
    clearTimeout(this.#idleTimer);
    this.#running++;
    await this.#releasing;
    const onGone = (): void => {
      if (--this.#running === 0) this.#idleTimer = setTimeout(() => this.release(), IDLE_MS).unref();
    };
    return new Program(this.#services, launch, options, onGone).run(process, this.#markOf(process.run));
  }

  /** Lets go of the watchdog and the spare pipes. Call it when no program runs. */
  release(): Promise<void> {
    clearTimeout(this.#idleTimer);
    const { pipes, watchdog } = this.#services;
    this.#releasing = Promise.all([this.#releasing, pipes?.clear()]).then(() => watchdog?.stop());
    return this.#releasing;
  }

  #markOf(run: Run): string {
    const mark = this.#marks.get(run) ?? `${this.#services.watchdog?.mark}-${++this.#runs}`;
    this.#marks.set(run, mark);
    return mark;
  }
}
