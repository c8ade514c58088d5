import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { LineTable } from "../shared/line-table.ts";

/** For a line's place in its table, and for what a comparison keeps about it. */
const BYTES_PER_LINE = 48;

/** The lines of an input, each with its newline if it has one. They are held until `release`. */
export async function readAllLines(process: Process, input: Input): Promise<LineTable> {
  const lines = new LineTable();
  await lines.read(process, input, "\n", BYTES_PER_LINE);
  if (lines.isMidLine) lines.endLine();
  return lines;
}

export function release(process: Process, lines: LineTable): void {
  process.hold(-lines.held);
}

export function lacksLastNewline({ data }: LineTable): boolean {
  return data.length > 0 && data.bytes[data.length - 1] !== 0x0a;
}

export async function writeAll(process: Process, output: Output, pieces: Iterable<Bytes>): Promise<void> {
  for (const piece of pieces) {
    const waiting = output.write(piece) ?? process.tick(0.25);
    if (waiting) await waiting;
  }
}
