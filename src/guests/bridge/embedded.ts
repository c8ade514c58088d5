import { Buffer } from "#runtime/buffer";
import { startWorker } from "#runtime/worker";
import { lazy } from "../../base/maybe.ts";
import { WorkerPool, type Workers } from "./pool.ts";
import { Unavailable } from "./protocol.ts";

/** The workers of a guest whose script and WebAssembly, in base64, are embedded. A bundle needs no file beside it. */
export function embeddedWorkers(script: string, wasm: string): Workers {
  const compile = lazy(() =>
    WebAssembly.compile(Buffer.from(wasm, "base64")).catch((error: unknown) => {
      throw new Unavailable(`WebAssembly could not be compiled: ${error}`);
    }),
  );
  return new WorkerPool(async () => startWorker(script, await compile()));
}
