import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";

/** Rows laid end to end. Row `i` starts at `starts[i]`, and its last byte is a terminator that is never compared. */
export interface Table {
  readonly bytes: Buffer;
  /** The same bytes, for taking four at a time. */
  readonly words: DataView;
  readonly starts: Uint32Array;
}

const wordsOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function* tableOf(pieces: readonly (Buffer | Bytes)[], starts: Uint32Array): Steps<Table> {
  const bytes = Buffer.allocUnsafe(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    at += typeof piece === "string" ? bytes.write(piece, at, "latin1") : piece.copy(bytes, at);
    yield piece.length >> 8;
  }
  return { bytes, words: wordsOf(bytes), starts };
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
  return yield* tableOf(chunks, starts);
}

const LONG_ROW = 512;

/** Compares two rows that are known to agree in their first `depth` bytes. */
export function compareRows({ bytes, words, starts }: Table, a: number, b: number, depth = 0): number {
  const fromA = starts[a] + depth;
  const fromB = starts[b] + depth;
  const lengthA = starts[a + 1] - 1 - fromA;
  const lengthB = starts[b + 1] - 1 - fromB;
  const shared = Math.min(lengthA, lengthB);
  if (shared > LONG_ROW) return bytes.compare(bytes, fromB, fromB + lengthB, fromA, fromA + lengthA);
  let i = 0;
  while (i + 4 <= shared && words.getInt32(fromA + i, true) === words.getInt32(fromB + i, true)) i += 4;
  for (; i < shared; i++) {
    const difference = bytes[fromA + i] - bytes[fromB + i];
    if (difference !== 0) return difference;
  }
  return lengthA - lengthB;
}

export function rowLength({ starts }: Table, row: number): number {
  return starts[row + 1] - starts[row];
}

/** The rows in the given order, as chunks of text. */
export function* rowChunks({ bytes, words, starts }: Table, order: Uint32Array): Generator<Bytes> {
  const chunk = Buffer.allocUnsafe(Math.min(bytes.length, CHUNK_SIZE));
  const target = wordsOf(chunk);
  let length = 0;
  for (let i = 0; i < order.length; i++) {
    const start = starts[order[i]];
    const end = starts[order[i] + 1];
    if (length + end - start > chunk.length) {
      yield chunk.toString("latin1", 0, length);
      length = 0;
    }
    if (end - start <= chunk.length) length = copyRow(words, start, end, target, length);
    else
      for (let at = start; at < end; at += CHUNK_SIZE)
        yield bytes.toString("latin1", at, Math.min(end, at + CHUNK_SIZE));
  }
  yield chunk.toString("latin1", 0, length);
}

/** Gives where the copy ends. For a line of the usual length, a native copy costs several times as much. */
function copyRow(source: DataView, start: number, end: number, target: DataView, place: number): number {
  let from = start;
  let to = place;
  for (; from + 4 <= end; from += 4, to += 4) target.setInt32(to, source.getInt32(from, true), true);
  while (from < end) target.setUint8(to++, source.getUint8(from++));
  return to;
}
