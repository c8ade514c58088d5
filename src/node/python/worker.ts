import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Timer } from "../../base/timers.ts";
import { Mailbox } from "../../guests/bridge/mailbox.ts";
import { type GuestWorker, type Reply, type Request, type Start, Unavailable } from "../../guests/bridge/protocol.ts";
import { failToStart, spawnConfined } from "./confined-process.ts";
import { FrameReader, toFrame, toReplyFrame } from "./frames.ts";
import imageLocation from "./main.ts?image";

const LONGEST_IDLE_MS = 5 * 60 * 1000;
const LONGEST_COMPLAINT = 4096;

export async function startPython(): Promise<GuestWorker> {
  const directory = imageDirectory();
  const child = spawnConfined(join(directory, "main.mjs"), directory);
  await once(child, "spawn").catch(failToStart);
  return new PythonProcess(child);
}

function imageDirectory(): string {
  try {
    const directory = realpathSync(fileURLToPath(new URL(imageLocation, import.meta.url)));
    if (existsSync(join(directory, "python.wasm"))) return directory;
  } catch {
    // It is missing, or the app is a CommonJS bundle, which has no `import.meta`.
  }
  throw new Unavailable("its files were not found; keep nacre out of the app's bundle");
}

/** The app's end of one process of Python. Nothing that comes from it is trusted. */
class PythonProcess implements GuestWorker {
  readonly #child: ChildProcess;
  readonly #mailbox = new Mailbox();
  #idleTimer: Timer | undefined;
  #isAwaited = false;
  hasEnded = false;

  constructor(child: ChildProcess) {
    this.#child = child;
    const frames = new FrameReader();
    let complaint = "";
    child.stdout?.on("data", (chunk: Buffer) => {
      try {
        if (!this.#isAwaited) throw new Error("it sent a message out of turn");
        const frame = frames.push(chunk);
        this.#isAwaited = !frame;
        if (frame) this.#mailbox.deliver(frame.message as Request);
      } catch (error) {
        this.#fail(error as Error);
      }
    });
    child.stderr?.on("data", (chunk: Buffer) => {
      if (complaint.length < LONGEST_COMPLAINT) complaint += chunk;
    });
    child.on("error", (error) => this.#fail(error));
    child.on("exit", (code, signal) => {
      // The rest of the complaint names paths of the host.
      const cause = /out of memory/i.test(complaint) ? "ran out of memory" : `ended with ${signal ?? `status ${code}`}`;
      this.#fail(new Error(`its process ${cause}`));
    });
    // A broken pipe means that the process has ended, which is reported above.
    for (const stream of this.#streams) stream.on("error", () => undefined);
  }

  start(start: Start): Promise<Request> {
    clearTimeout(this.#idleTimer);
    this.#child.ref();
    return this.#send(toFrame(start));
  }

  answer(reply: Reply): Promise<Request> {
    return this.#send(toReplyFrame(reply));
  }

  /** Only Linux tells this cheaply. */
  residentBytes(): number {
    try {
      return (
        1024 * Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${this.#child.pid}/status`, "latin1"))?.[1] ?? 0)
      );
    } catch {
      return 0;
    }
  }

  idle(): void {
    for (const handle of [this.#child, ...this.#streams]) handle.unref();
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.terminate(), LONGEST_IDLE_MS).unref();
  }

  terminate(): void {
    this.hasEnded = true;
    clearTimeout(this.#idleTimer);
    this.#child.kill("SIGKILL");
    for (const stream of this.#streams) stream.destroy();
  }

  get #streams(): Socket[] {
    return this.#child.stdio as unknown as Socket[];
  }

  #send(frame: Buffer): Promise<Request> {
    this.#isAwaited = true;
    this.#child.stdin?.write(frame);
    return this.#mailbox.next();
  }

  #fail(error: Error): void {
    this.#mailbox.fail(error);
    this.terminate();
  }
}
