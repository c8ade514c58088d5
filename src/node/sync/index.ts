import { resolve } from "node:path";
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  SHARE_ENV,
  Worker,
  type WorkerOptions,
} from "node:worker_threads";
import { type BashRequest, type BashResult, BUSY, failure, IDLE, type WorkerSetup } from "./protocol.ts";

export type { BashResult };

/** How long after the deadline the worker may take to answer, before it is taken for dead. */
const PATIENCE_MS = 30_000;

interface Helper {
  readonly worker: Worker;
  readonly port: MessagePort;
  readonly state: Int32Array;
}

/** A synchronous bash tool for the simplest agent loops. The work is done on a thread, which ends when it is idle. */
export class Tools {
  readonly taskDir: string;
  #helper: Helper | undefined;

  constructor(taskDir: string) {
    this.taskDir = resolve(taskDir);
  }

  /**
   * Runs `command` in `taskDir`, and blocks until its shell exits. Whatever is left running is killed.
   * At the deadline everything is killed, the output is kept, and `exit_code` is 124.
   */
  bash(command: string, timeoutMs = 30_000): BashResult {
    if (typeof command !== "string") return failure("the command must be a string");
    if (typeof timeoutMs !== "number" || !(timeoutMs > 0))
      return failure("the timeout must be a positive number of ms");
    const { worker, port, state } = this.#claimHelper();
    port.postMessage({ taskDir: this.taskDir, command, timeoutMs } satisfies BashRequest);
    Atomics.wait(state, 0, BUSY, timeoutMs + PATIENCE_MS);
    const answer = receiveMessageOnPort(port);
    if (answer) return answer.message as BashResult;
    void worker.terminate();
    return failure("the shell did not answer");
  }

  #claimHelper(): Helper {
    if (this.#helper && Atomics.compareExchange(this.#helper.state, 0, IDLE, BUSY) === IDLE) return this.#helper;
    const { port1: port, port2: theirs } = new MessageChannel();
    const state = new Int32Array(new SharedArrayBuffer(4)).fill(BUSY);
    const workerData: WorkerSetup = { port: theirs, state };
    const options: WorkerOptions = { workerData, transferList: [theirs], env: SHARE_ENV, execArgv: [] };
    const worker = new Worker(new URL("./sync-worker.js", import.meta.url), options);
    worker.on("error", () => undefined).unref();
    this.#helper = { worker, port, state };
    return this.#helper;
  }
}
