import { MessageChannel, Worker } from "node:worker_threads";
import { Mailbox } from "../../guests/bridge/mailbox.ts";
import { type GuestWorker, type Request, Unavailable } from "../../guests/bridge/protocol.ts";
import type { WorkerData } from "./worker-main.ts";

/** Starts a thread that runs `script`, which must call `serveGuests`. A guest in plain JavaScript has no `module`. */
export function startWorker(script: string, module?: WebAssembly.Module): GuestWorker {
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const { port1: replies, port2 } = new MessageChannel();
  const worker = newWorker(script, { module: module as WebAssembly.Module, answered, replies: port2 });
  const mailbox = new Mailbox();
  worker.on("message", (request: Request) => mailbox.deliver(request));
  worker.on("error", (error: Error) => mailbox.fail(error));
  worker.on("exit", () => mailbox.fail(new Error("its thread ended")));
  return {
    start(start) {
      worker.ref();
      worker.postMessage(start);
      return mailbox.next();
    },
    answer(reply) {
      replies.postMessage(reply);
      Atomics.store(answered, 0, 1);
      Atomics.notify(answered, 0);
      return mailbox.next();
    },
    idle: () => worker.unref(),
    terminate() {
      replies.close();
      worker.unref();
      void worker.terminate();
    },
  };
}

function newWorker(script: string, workerData: WorkerData): Worker {
  try {
    return new Worker(script, { eval: true, workerData, transferList: [workerData.replies], execArgv: [], env: {} });
  } catch (error) {
    throw new Unavailable(`a worker thread could not be started: ${error}`);
  }
}
