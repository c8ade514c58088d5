import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { lineChunks } from "../shared/inputs.ts";

const BYTES_PER_LINE = 48;

/** The lines of an input, each with its newline if it has one. They are held until `release`. */
export async function readAllLines(process: Process, input: Input): Promise<Bytes[]> {
  const lines: Bytes[] = [];
  for await (const chunk of lineChunks(input)) {
    const before = lines.length;
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      end = chunk.indexOf("\n", start) + 1 || chunk.length;
      lines.push(chunk.slice(start, end));
    }
    process.hold(chunk.length + BYTES_PER_LINE * (lines.length - before));
  }
  input.close();
  return lines;
}

export function release(process: Process, lines: readonly Bytes[]): void {
  process.hold(-lines.reduce((size, line) => size + line.length + BYTES_PER_LINE, 0));
}

export async function writeAll(process: Process, output: Output, pieces: Iterable<Bytes>): Promise<void> {
  for (const piece of pieces) {
    const waiting = output.write(piece) ?? process.tick(0.25);
    if (waiting) await waiting;
  }
}
