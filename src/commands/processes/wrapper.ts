import type { Bytes } from "../../base/bytes.ts";
import type { SystemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { quoteValue } from "../shared/options.ts";

/** The exit code of a utility that runs a command, when it fails itself. */
export const WRAPPER_FAILED = 125;

export const WRAPPER = { stopAtOperand: true, usageStatus: WRAPPER_FAILED, errorStatus: WRAPPER_FAILED };

export function failedToRun(process: Process, name: Bytes): (error: SystemError) => Bytes {
  return ({ message }) => `${process.name}: failed to run command ${quoteValue(name)}: ${message}`;
}
