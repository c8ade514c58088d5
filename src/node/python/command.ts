import { availableParallelism } from "node:os";
import { Admission } from "../../guests/bridge/admission.ts";
import { WorkerPool } from "../../guests/bridge/pool.ts";
import { runGuest } from "../../guests/bridge/run.ts";
import type { RunPython } from "../../guests/python/commands.ts";
import { startPython } from "./worker.ts";

/** Scripts sleep and wait for the network, so there is room for more sessions than there are cores. */
const MOST_SESSIONS = Math.min(32, Math.max(8, 2 * availableParallelism()));

const workers = new WorkerPool(startPython);
const admission = new Admission(MOST_SESSIONS);

export const runPython: RunPython = (process, argv) => admission.run(process, () => runGuest(process, workers, argv));
