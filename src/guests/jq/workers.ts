import wasm from "jq-wasm/jq.wasm?base64";
import { Buffer } from "#runtime/buffer";
import { startWorker } from "#runtime/worker";
import { lazy } from "../../base/maybe.ts";
import { WorkerPool, type Workers } from "../bridge/pool.ts";
import { Unavailable } from "../bridge/protocol.ts";
import script from "./worker.ts?script";

// The script and the WebAssembly are embedded, so that a bundle of the app needs no file beside it.

const compile = lazy(() =>
  WebAssembly.compile(Buffer.from(wasm, "base64")).catch((error: unknown) => {
    throw new Unavailable(`WebAssembly could not be compiled: ${error}`);
  }),
);

export const workers: Workers = new WorkerPool(async () => startWorker(script, await compile()));
