import { type Bytes, incompleteTail } from "../../base/bytes.ts";
import { andThen, type Maybe, repeat } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";

export const PIECE_SIZE = 16 * 1024;

/** Converts a text piece by piece, each of whole characters, so that a huge one does not hold the event loop. */
export function convertInPieces(process: Process, text: Bytes, change: (piece: Bytes) => Bytes): Maybe<Bytes> {
  if (text.length < PIECE_SIZE) return change(text);
  let result = "";
  let at = 0;
  const step = (): Maybe<boolean> => {
    let piece = text.slice(at, at + PIECE_SIZE);
    if (at + PIECE_SIZE < text.length) piece = piece.slice(0, PIECE_SIZE - incompleteTail(piece));
    at += piece.length;
    result += change(piece);
    return andThen(process.tick(piece.length >> 4), () => at < text.length);
  };
  return andThen(repeat(step), () => result);
}
