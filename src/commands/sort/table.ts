import { ByteBuffer, compareRanges } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { LineTable } from "../shared/line-table.ts";

// sort keeps its lines, and their keys, as the rows of tables. The last byte of a row is never compared.

/** Compares two rows that are known to agree in their first `depth` bytes. */
export function compareRows({ data, starts }: LineTable, a: number, b: number, depth = 0): number {
  return compareRanges(data, starts[a] + depth, starts[a + 1] - 1, data, starts[b] + depth, starts[b + 1] - 1);
}

/** The rows in the given order, as chunks of text. */
export function* rowChunks(table: LineTable, order: Uint32Array): Generator<Bytes> {
  const chunk = new ByteBuffer(Math.min(table.data.length, CHUNK_SIZE));
  for (let at = 0; at < order.length; ) {
    at = fill(chunk, table, order, at);
    if (chunk.length > 0) yield chunk.take();
    else yield* table.pieces(order[at], order[at++] + 1);
  }
}

/** Adds the rows that fit, and gives the place of the first that does not. */
function fill(chunk: ByteBuffer, { data, starts }: LineTable, order: Uint32Array, from: number): number {
  for (let at = from; at < order.length; at++) {
    const start = starts[order[at]];
    const end = starts[order[at] + 1];
    if (chunk.length + end - start > CHUNK_SIZE) return at;
    chunk.addRange(data, start, end);
  }
  return order.length;
}
