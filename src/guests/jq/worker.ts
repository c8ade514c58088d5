import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import type { Job, Reply, Request } from "./protocol.ts";
import { Guest } from "./wasm/guest.ts";

// The entry of the worker thread. The module is the only host file that it reads: jq's own reads are calls to the process.

const port = parentPort as MessagePort;
/** Set to 1 once a reply is on the port. */
const answered = workerData as Int32Array;
const module = new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve("jq-wasm/jq.wasm")));

function exchange(request: Request): Reply {
  Atomics.store(answered, 0, 0);
  port.postMessage(request);
  if (request.call.name === "exit") return {};
  while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
  return receiveMessageOnPort(port)?.message;
}

// Every job gets an instance of its own, made ahead of time, so that nothing of one is left for the next.
let guest = new Guest(module, exchange);
port.on("message", (job: Job) => {
  guest.run(job);
  guest = new Guest(module, exchange);
});
