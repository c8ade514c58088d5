import type { Bytes } from "../../base/bytes.ts";
import { type SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { quoteIfNeeded } from "./quote.ts";

/** Opens a file operand; `-` is stdin. A directory opens, and fails at the first read. */
export async function openOperand(process: Process, name: Bytes): Promise<Input> {
  return name === "-" ? process.stdin : process.openInput(name);
}

/** Words a failure to open or to read an operand. */
export type Complaint = (name: Bytes, error: SystemError, opened: boolean) => Bytes;

const plainComplaint: Complaint = (name, error) => `${quoteIfNeeded(name)}: ${error.message}`;

/**
 * Visits each file operand, or stdin if there is none. One that cannot be read is reported, and the rest
 * are still visited. Gives 1 if any failed, and 0 otherwise.
 */
export async function eachInput(
  process: Process,
  names: readonly Bytes[],
  visit: (input: Input, name: Bytes) => Promise<unknown>,
  complain: Complaint = plainComplaint,
): Promise<number> {
  let status = 0;
  for (const name of names.length > 0 ? names : ["-"]) {
    let input: Input | undefined;
    try {
      input = await openOperand(process, name);
      await visit(input, name);
    } catch (caught) {
      const error = systemError(caught);
      if (input && error.code !== "EISDIR") throw error;
      await process.warn(complain(name, error, input !== undefined));
      status = 1;
    } finally {
      input?.close();
    }
  }
  return status;
}

/** The chunks of an input, as they come. */
export async function* chunks(input: Input): AsyncGenerator<Bytes> {
  for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) yield chunk;
}

/** Chunks that each end at the end of a line. Scanning these whole is the fastest way through a file. */
export async function* lineChunks(input: Input, delimiter: Bytes = "\n"): AsyncGenerator<Bytes> {
  for (let chunk = await input.readLines(delimiter); chunk !== ""; chunk = await input.readLines(delimiter))
    yield chunk;
}

/** Lines without their delimiters, in batches, so that the loop over one batch needs no `await`. */
export async function* lineBatches(input: Input, delimiter: Bytes = "\n"): AsyncGenerator<Bytes[]> {
  for await (const chunk of lineChunks(input, delimiter)) yield splitLines(chunk, delimiter);
}

export function splitLines(data: Bytes, delimiter: Bytes = "\n"): Bytes[] {
  const lines = data.split(delimiter);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}
