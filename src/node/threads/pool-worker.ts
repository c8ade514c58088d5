import { clearInterval, clearTimeout, setInterval, setTimeout } from "node:timers";
import { MessageChannel, SHARE_ENV, Worker } from "node:worker_threads";
import { Halt } from "../../kernel/unwind.ts";
import { Channel } from "./channel/channel.ts";
import type { Opener, Perform, Report, WorkerSetup } from "./protocol.ts";

/** How long a worker with no session is kept for the next. */
const IDLE_MS = 5000;
/** How often a busy worker is asked for a sign of life. */
const PULSE_MS = 250;
/** A worker that gives none for this long counts as held by a script. */
const HELD_MS = 1000;
/** After this long it counts as hung, and is ended. */
const HUNG_MS = 20_000;
/** How long a worker gets to close its sessions and exit. */
const EXIT_MS = 10_000;
const MIB = 2 ** 20;

/** What the calls of a session reject with, once its worker has gone. */
export class WorkerError extends Error {
  readonly code = "EWORKER";
  override readonly name = "WorkerError";
  readonly #status: Halt["status"];

  constructor(status: Halt["status"], why: string) {
    super(`the session is lost, because its worker ${why}`);
    this.#status = status;
  }

  /** How the scripts that were running have ended. */
  get halt(): Halt {
    return new Halt(this.#status, this.message);
  }
}

/** For `catch`: gives `value` if the failure is that of the worker. */
export function unlessLost<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof WorkerError) return value;
    throw error;
  };
}

/** What a `PoolWorker` needs of each session that runs on it. */
export interface Tenant {
  readonly hasRunningJobs: boolean;
  /** Called again and again while the worker is held. */
  onHeld(): void;
  onLost(error: WorkerError): void;
}

/** One worker, from the app's side. It keeps the process alive only while a call or a job is under way. */
export class PoolWorker {
  readonly heapSize: number;
  readonly #worker: Worker;
  readonly #channel: Channel;
  readonly #onEnd: () => void;
  readonly #tenants = new Set<Tenant>();
  #pulse: NodeJS.Timeout | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** Counted in pulses, so that a machine which has slept does not seem to have hung. Undefined while nothing is asked. */
  #silentMs: number | undefined;
  #hasStarted = false;
  #hasEnded = false;

  constructor(script: URL, heapSize: number, onEnd: () => void) {
    this.heapSize = heapSize;
    this.#onEnd = onEnd;
    const { port1, port2: port } = new MessageChannel();
    this.#worker = new Worker(script, {
      workerData: { isNacrePool: true, port, heapSize } satisfies WorkerSetup,
      transferList: [port],
      env: SHARE_ENV,
      execArgv: [],
      // So that `HostStream` can watch pipes, and need not poll them.
      trackUnmanagedFds: false,
      // See `limitHeap` for the room above the limit. It fits the longest string.
      resourceLimits: { maxOldGenerationSizeMb: Math.ceil((heapSize * 4) / 3 / MIB) + 1024 },
    });
    this.#channel = new Channel(port1, (report: Report) => this.#hear(report));
    this.#channel.onActivity = () => this.refresh();
    this.#worker.on("error", (error: NodeJS.ErrnoException) =>
      this.#hear(
        error.code === "ERR_WORKER_OUT_OF_MEMORY" ? { kind: "out of memory" } : { kind: "crash", error: String(error) },
      ),
    );
    this.#worker.on("exit", (code) => {
      this.#end(new WorkerError("interrupted", `exited with code ${code}`));
      clearTimeout(this.#timer);
    });
  }

  get load(): number {
    return this.#tenants.size + this.#channel.load;
  }

  get isHeld(): boolean {
    return (this.#silentMs ?? 0) >= HELD_MS && this.#hasStarted;
  }

  readonly open: Opener = async (options, jobs) => {
    try {
      return (await this.#channel.callRoot(options, jobs)) as never;
    } finally {
      this.#hasStarted = true;
    }
  };

  add(tenant: Tenant): void {
    clearTimeout(this.#timer);
    this.#tenants.add(tenant);
  }

  /** Releasing `perform` lets the worker collect the session. */
  remove(tenant: Tenant, perform?: Perform): void {
    if (perform) this.#channel.release(perform);
    if (!this.#tenants.delete(tenant) || this.#tenants.size > 0 || this.#hasEnded) return;
    this.#timer = setTimeout(() => {
      // With no arguments, this asks the worker to exit.
      void this.#channel.callRoot();
      this.#end(new WorkerError("interrupted", "has ended"));
    }, IDLE_MS).unref();
  }

  /** Called when a call or a job has begun or ended. */
  refresh(): void {
    if (this.#hasEnded) return;
    if (this.#isBusy) {
      this.#worker.ref();
      this.#pulse ??= setInterval(() => this.#takePulse(), PULSE_MS).unref();
    } else this.#worker.unref();
  }

  get #isBusy(): boolean {
    // A pulse that waits for its answer is a call too, and does not count.
    if (this.#channel.load > (this.#silentMs === undefined ? 0 : 1)) return true;
    for (const tenant of this.#tenants) if (tenant.hasRunningJobs) return true;
    return false;
  }

  #takePulse(): void {
    if (!this.#isBusy) {
      clearInterval(this.#pulse);
      this.#pulse = undefined;
    } else if (this.#silentMs === undefined) {
      this.#silentMs = 0;
      void this.#channel.emptied().then(() => {
        this.#silentMs = undefined;
        this.refresh();
      });
    } else this.#waitLonger(this.#silentMs + PULSE_MS);
  }

  #waitLonger(silentMs: number): void {
    this.#silentMs = silentMs;
    if (silentMs >= HUNG_MS) {
      this.#end(new WorkerError("timeout", `gave no answer for ${HUNG_MS / 1000} s`));
      void this.#worker.terminate();
    } else if (this.isHeld) for (const tenant of this.#tenants) tenant.onHeld();
  }

  #hear(report: Report): void {
    if (report.kind === "warning") process.emitWarning(report.warning);
    else if (report.kind === "crash") this.#end(new WorkerError("interrupted", `failed: ${report.error}`));
    else this.#end(new WorkerError("limit", "ran out of memory (raise its limit with workerHeapSize)"));
  }

  #end(error: WorkerError): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#onEnd();
    clearInterval(this.#pulse);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#worker.terminate(), EXIT_MS).unref();
    this.#worker.unref();
    for (const tenant of this.#tenants) tenant.onLost(error);
    this.#tenants.clear();
    this.#channel.fail(error);
  }
}
