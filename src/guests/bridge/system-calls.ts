import type { Process } from "../../kernel/process.ts";
import { descriptorCalls } from "./descriptor-calls.ts";
import { httpCalls } from "./http-calls.ts";
import type { Interrupts } from "./interrupts.ts";
import { lockCalls } from "./lock-calls.ts";
import { pathCalls } from "./path-calls.ts";
import { processCalls } from "./process-calls.ts";

/**
 * All that a guest can do. Each call acts as the guest's process, on its descriptors and under its limits.
 * The arguments have been checked against `signatures.ts`. `onEnd` takes what must be undone when the run ends.
 */
export function systemCalls(process: Process, interrupts: Interrupts, onEnd: (cleanUp: () => void) => void) {
  return {
    /** Carries the output that waits. A guest that computes for long also calls it, so that it can be stopped. */
    flush(): void {},
    /** Counts more of the guest's memory against the session's limit. If it does not fit, the run is halted. */
    grow: (size: number): void => process.hold(size),
    /** The session's memory, which its files share. */
    memory: () => ({ used: process.system.memory.used, limit: Math.min(process.system.memory.limit, 2 ** 53) }),
    ...pathCalls(process),
    ...descriptorCalls(process, interrupts),
    ...lockCalls(process, onEnd),
    ...processCalls(process, interrupts),
    ...httpCalls(process, onEnd),
  };
}

export type SystemCalls = ReturnType<typeof systemCalls>;
