import type { Bytes, Text } from "../base/bytes.ts";
import type { Limits } from "./limits.ts";
import { type Signal, signalStatus } from "./signals.ts";

// What is thrown to end a process. None extends Error: they are control flow, and need no stack trace.

const HALT_CODES = { timeout: 124, limit: 125, denied: 126, interrupted: 130 } as const;

export type HaltStatus = keyof typeof HALT_CODES;

/** Ends the whole run, with every process in it. A script can neither catch nor ignore it. */
export class Halt {
  readonly status: HaltStatus;
  readonly reason: Text;

  constructor(status: HaltStatus, reason: Text) {
    this.status = status;
    this.reason = reason;
  }

  get exitCode(): number {
    return HALT_CODES[this.status];
  }
}

const LIMIT_SUBJECTS: Record<keyof Limits, string> = {
  maxExecutionTimeSecs: "time",
  maxJobTimeSecs: "job time",
  maxCommandCount: "command",
  maxLoopIterations: "loop iteration",
  maxOutputSize: "output",
  maxMemorySize: "memory",
  maxScriptSize: "script size",
  maxDepth: "nesting depth",
  maxProcesses: "process",
  maxJobs: "running job",
};

export function limitReached(name: keyof Limits, value: number): Halt {
  return new Halt("limit", `${LIMIT_SUBJECTS[name]} limit of ${value} exceeded (raise it with limits.${name})`);
}

/** Ends one process, which got a fatal signal. */
export class Killed {
  readonly signal: Signal;

  constructor(signal: Signal) {
    this.signal = signal;
  }

  get exitCode(): number {
    return signalStatus(this.signal);
  }
}

/** Ends one program with `name: message` on its stderr. */
export class Failure {
  readonly message: Bytes;
  readonly exitCode: number;

  constructor(message: Bytes, exitCode = 1) {
    this.message = message;
    this.exitCode = exitCode;
  }
}
