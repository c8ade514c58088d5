import type { Bytes } from "../../base/bytes.ts";
import type { SystemError } from "../../kernel/errno.ts";
import { launch, type SpawnOptions } from "../../kernel/gate.ts";
import type { Process } from "../../kernel/process.ts";
import { quoteValue } from "../shared/options.ts";

/** The exit code of a utility that runs a command, when it fails itself. */
export const WRAPPER_FAILED = 125;

export const WRAPPER = { stopAtOperand: true, usageStatus: WRAPPER_FAILED };

/** Runs a command as though it had replaced the process: signals sent to the one reach the other. */
export async function runInstead(process: Process, argv: readonly Bytes[], options?: SpawnOptions): Promise<number> {
  const child = launch(process, argv, options);
  process.forwardSignal = (signal) => child.kill(signal);
  return process.waitFor(child);
}

export function failedToRun(process: Process, name: Bytes): (error: SystemError) => Bytes {
  return ({ message }) => `${process.name}: failed to run command ${quoteValue(name)}: ${message}`;
}
