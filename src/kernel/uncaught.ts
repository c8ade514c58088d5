// What becomes of an error that a program does not catch.

import { encode } from "../base/bytes.ts";
import { SystemError } from "./errno.ts";
import type { Limits } from "./limits.ts";
import { Failure, limitReached } from "./unwind.ts";

const INTERNAL_ERROR_STATUS = 70;

/** V8 has limits of its own on strings, arrays and the stack. Meeting one is reported as meeting ours. */
export function withLimitNamed(error: unknown, limits: Readonly<Limits>): unknown {
  if (!(error instanceof RangeError)) return error;
  if (/call stack/.test(error.message)) return limitReached("maxDepth", limits.maxDepth);
  return /length|allocation|size/.test(error.message) ? limitReached("maxMemorySize", limits.maxMemorySize) : error;
}

export function asFailure(error: unknown, errorStatus: number): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof SystemError) return new Failure(`${error.path ?? "write error"}: ${error.message}`, errorStatus);
  return new Failure(`internal error: ${encode(String(error))}`, INTERNAL_ERROR_STATUS);
}
