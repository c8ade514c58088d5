import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import type { GuestFactory, Reply, Request, Start } from "../../guests/bridge/protocol.ts";

export interface WorkerData {
  readonly module: WebAssembly.Module;
  /** Set to 1 once a reply is on `replies`. */
  readonly answered: Int32Array;
  readonly replies: MessagePort;
}

/** The main loop of a worker thread. A system call blocks the thread until its reply has come. */
export function serveGuests(createGuest: GuestFactory): void {
  const port = parentPort as MessagePort;
  const { module, answered, replies } = workerData as WorkerData;
  const exchange = (request: Request): Reply => {
    Atomics.store(answered, 0, 0);
    port.postMessage(request);
    if (request.name === "exit") return {};
    while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
    return receiveMessageOnPort(replies)?.message;
  };
  let guest = createGuest(module, exchange, true);
  port.on("message", async (start: Start) => {
    await (await guest)(start);
    guest = createGuest(module, exchange, true);
  });
}
