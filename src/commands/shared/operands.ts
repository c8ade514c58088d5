import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { openDraft } from "./draft.ts";
import { explain } from "./failures.ts";
import { type Complaint, openOperand, splitLines } from "./inputs.ts";
import { flag, UsageError } from "./options.ts";
import { quoteIfNeeded, quoteName } from "./quote.ts";

export const ZERO_TERMINATED = flag("-z, --zero-terminated", "lines end with NUL, not newline");

export function lineEnd(options: { readonly zero: boolean }): Bytes {
  return options.zero ? "\0" : "\n";
}

export const cannotRead: Complaint = (name, error, opened) =>
  opened
    ? `error reading ${quoteName(name === "-" ? "standard input" : name)}: ${error.message}`
    : `cannot open ${quoteName(name)} for reading: ${error.message}`;

/** The file that an optional output operand names, or stdout. It needs a `commit`. */
export async function openTarget(process: Process, name: Bytes | undefined): Promise<Output> {
  return name === undefined || name === "-" ? process.stdout : explain(openDraft(process, name), quoteIfNeeded(name));
}

/** The names in the list that `--files0-from` gives. */
export async function listedNames(process: Process, list: Bytes, operands: readonly Bytes[]): Promise<Bytes[]> {
  if (operands.length > 0) {
    throw new UsageError(
      `extra operand ${quoteName(operands[0])}\nfile operands cannot be combined with --files0-from`,
    );
  }
  const input = await explain(openOperand(process, list), `cannot open ${quoteName(list)} for reading`);
  return splitLines(await input.readAll(), "\0");
}
