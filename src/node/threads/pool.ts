import { accessSync } from "node:fs";
import { availableParallelism } from "node:os";
import { OptionError } from "../../base/shape.ts";
import { PoolWorker } from "./pool-worker.ts";

const workers = new Set<PoolWorker>();

/** The least busy of the workers with that heap. While there is a core to spare, sessions do not share one. */
export function chooseWorker(heapSize: number): PoolWorker {
  const fitting = [...workers].filter((worker) => worker.heapSize === heapSize);
  const [best] = fitting.sort((a, b) => Number(a.isHeld) - Number(b.isHeld) || a.load - b.load);
  // While scripts hold them all, the pool may grow to twice its size.
  if (best && (best.load === 0 || fitting.length >= availableParallelism() * (best.isHeld ? 2 : 1))) return best;
  const worker: PoolWorker = new PoolWorker(findScript(), heapSize, () => workers.delete(worker));
  workers.add(worker);
  return worker;
}

/** The build puts it beside this module. */
function findScript(): URL {
  try {
    const script = new URL("./session-worker.js", import.meta.url);
    accessSync(script);
    return script;
  } catch {
    const problem = "needs the files of the package, which a bundle lacks: keep it out, as with --external:nacre";
    throw new OptionError(["thread"], `option "thread" with the value "worker" ${problem}`);
  }
}
