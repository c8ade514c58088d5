import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { quoteValue, UsageError } from "./options.ts";

/** Turns a failed system call into the `Failure` "what: reason". Pass a function for a call that may throw at once. */
export async function explain<T>(call: Maybe<T> | (() => Maybe<T>), what: Bytes, exitCode = 1): Promise<T> {
  try {
    return await (call instanceof Function ? call() : call);
  } catch (caught) {
    throw new Failure(`${what}: ${systemError(caught).message}`, exitCode);
  }
}

/** Reports a `Failure` of `action` without ending the program. Gives false then, or if `action` does. */
export async function survive(process: Process, action: () => Promise<unknown>): Promise<boolean> {
  try {
    return (await action()) !== false;
  } catch (caught) {
    if (!(caught instanceof Failure)) throw caught;
    await process.warn(caught.message);
    return false;
  }
}

/** Visits every item, whichever fail. Gives the exit code: 1 if any visit threw a `Failure` or gave false. */
export async function eachOperand<T>(
  process: Process,
  items: readonly T[],
  visit: (item: T) => Promise<unknown>,
): Promise<number> {
  let status = 0;
  for (const item of items) if (!(await survive(process, () => visit(item)))) status = 1;
  return status;
}

export function requireOperands(operands: readonly Bytes[], least: number, most = Infinity): void {
  if (operands.length > most) throw new UsageError(`extra operand ${quoteValue(operands[most])}`);
  if (operands.length >= least) return;
  const last = operands.at(-1);
  throw new UsageError(last === undefined ? "missing operand" : `missing operand after ${quoteValue(last)}`);
}
