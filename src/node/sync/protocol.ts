import type { MessagePort } from "node:worker_threads";

// The states of the worker, in memory that both threads share. Only an idle one can be claimed, or can retire.
export const IDLE = 0;
export const BUSY = 1;
export const RETIRED = 2;

export interface WorkerSetup {
  readonly port: MessagePort;
  readonly state: Int32Array;
}

export interface BashRequest {
  readonly taskDir: string;
  readonly command: string;
  readonly timeoutMs: number;
}

export interface BashResult {
  /** stdout, then stderr, untrimmed. */
  content: string;
  is_error: boolean;
  exit_code: number;
}

export function failure(message: string): BashResult {
  return { content: `nacre: ${message}\n`, is_error: true, exit_code: 1 };
}
