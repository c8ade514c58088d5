import { Buffer } from "node:buffer";
import type { Bytes } from "../../../kernel/bytes.ts";
import type { Steps } from "../../shared/steps.ts";

/** Rows laid end to end. Row `i` starts at `starts[i]`, and its last byte is a terminator that is never compared. */
export interface Table {
  readonly bytes: Buffer;
  readonly starts: Uint32Array;
}

export function* concatenate(pieces: readonly (Buffer | Bytes)[]): Steps<Buffer> {
  const bytes = Buffer.allocUnsafe(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    at += typeof piece === "string" ? bytes.write(piece, at, "latin1") : piece.copy(bytes, at);
    yield piece.length >> 8;
  }
  return bytes;
}

/** The table of the `count` lines in `chunks`. */
export function* tabulate(chunks: readonly Bytes[], count: number, eol: Bytes): Steps<Table> {
  const starts = new Uint32Array(count + 1);
  let row = 0;
  let base = 0;
  for (const chunk of chunks) {
    for (let at = chunk.indexOf(eol); at >= 0; at = chunk.indexOf(eol, at + 1)) starts[++row] = base + at + 1;
    base += chunk.length;
    yield chunk.length >> 8;
  }
  return { bytes: yield* concatenate(chunks), starts };
}

const LONG_ROW = 512;

/** Compares two rows that are known to agree in their first `depth` bytes. */
export function compareRows({ bytes, starts }: Table, a: number, b: number, depth = 0): number {
  const fromA = starts[a] + depth;
  const fromB = starts[b] + depth;
  const lengthA = starts[a + 1] - 1 - fromA;
  const lengthB = starts[b + 1] - 1 - fromB;
  const shared = Math.min(lengthA, lengthB);
  if (shared > LONG_ROW) return bytes.compare(bytes, fromB, fromB + lengthB, fromA, fromA + lengthA);
  for (let i = 0; i < shared; i++) {
    const difference = bytes[fromA + i] - bytes[fromB + i];
    if (difference !== 0) return difference;
  }
  return lengthA - lengthB;
}

export function rowLength({ starts }: Table, row: number): number {
  return starts[row + 1] - starts[row];
}

/** The rows in the given order, as chunks of text. */
export function* rowChunks({ bytes, starts }: Table, order: Uint32Array): Generator<Bytes> {
  const chunk = Buffer.allocUnsafe(Math.min(bytes.length, 64 * 1024));
  let length = 0;
  for (let i = 0; i < order.length; i++) {
    const end = starts[order[i] + 1];
    for (let at = starts[order[i]]; at < end; ) {
      const size = Math.min(end - at, chunk.length - length);
      copyBytes(bytes, at, chunk, length, size);
      at += size;
      length += size;
      if (length < chunk.length) break;
      yield chunk.toString("latin1");
      length = 0;
    }
  }
  yield chunk.toString("latin1", 0, length);
}

/** A native copy costs more than a loop until there are many bytes. */
function copyBytes(source: Buffer, from: number, target: Buffer, to: number, size: number): void {
  if (size > 96) source.copy(target, to, from, from + size);
  else for (let i = 0; i < size; i++) target[to + i] = source[from + i];
}
