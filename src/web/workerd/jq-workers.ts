import module from "jq-wasm/jq.wasm?compiled";
import type { Workers } from "../../guests/bridge/pool.ts";
import { createJq } from "../../guests/jq/wasm/guest.ts";
import { inlineWorker } from "../inline-worker.ts";

/** Stands in for `guests/jq/workers.ts` on workerd, which has no threads and compiles nothing at run time. */
export const workers: Workers = {
  borrow: async () => inlineWorker(createJq, module),
  giveBack() {},
  discard: (worker) => worker.terminate(),
};
