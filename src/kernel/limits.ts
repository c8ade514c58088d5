/** What one call may use. `Infinity` lifts a limit. */
export interface Limits {
  /** Seconds that a call may run. */
  maxExecutionTimeSecs: number;
  /** Seconds that a background job may run. */
  maxJobTimeSecs: number;
  maxCommandCount: number;
  /** Turns of the shell's own loops. awk and sed answer to time. */
  maxLoopIterations: number;
  /** Bytes of output kept. Past it the middle is dropped and counted, and the run goes on. */
  maxOutputSize: number;
  /** Bytes of the session's files in memory, variables and buffers. */
  maxMemorySize: number;
  maxScriptSize: number;
  /** Depth of calls and of nesting. */
  maxDepth: number;
  maxProcesses: number;
  /** Jobs that run at once. */
  maxJobs: number;
}

const MIB = 1024 * 1024;

export const WORKSPACE_LIMITS: Readonly<Limits> = {
  maxExecutionTimeSecs: Infinity,
  maxJobTimeSecs: Infinity,
  maxCommandCount: Infinity,
  maxLoopIterations: Infinity,
  maxOutputSize: 10 * MIB,
  maxMemorySize: 1024 * MIB,
  maxScriptSize: 8 * MIB,
  maxDepth: 1000,
  maxProcesses: 512,
  maxJobs: 50,
};

export const SANDBOX_LIMITS: Readonly<Limits> = {
  ...WORKSPACE_LIMITS,
  maxExecutionTimeSecs: 30,
  maxJobTimeSecs: 600,
  maxCommandCount: 10_000_000,
  maxLoopIterations: 10_000_000,
};
