import type { Bytes } from "../../base/bytes.ts";
import type { Context } from "./context.ts";

/** What one part of a word expands to. It keeps its shape until it is split into fields or joined. */
export type Piece = Bytes | Items | Phrase;

/** `literal` text may be a glob; `expanded` text is split as well; `quoted` text is neither. */
export type Quoting = "literal" | "expanded" | "quoted";

/** The positional parameters, or the elements of an array. */
export class Items {
  readonly values: readonly Bytes[];
  /** `*` and not `@`. */
  readonly star: boolean;

  constructor(values: readonly Bytes[], star: boolean) {
    this.values = values;
    this.star = star;
  }
}

/** A word within a word: what stands between double quotes, or the operand of `${x:-…}`. */
export class Phrase {
  readonly pieces: readonly Piece[];
  readonly quotings: readonly Quoting[];

  constructor(pieces: readonly Piece[], quotings: readonly Quoting[]) {
    this.pieces = pieces;
    this.quotings = quotings;
  }
}

export function joinPiece(context: Context, piece: Piece): Bytes {
  if (typeof piece === "string") return piece;
  if (piece instanceof Items) return piece.values.join(piece.star ? context.separators.first : " ");
  return joinPieces(context, piece.pieces);
}

export function joinPieces(context: Context, pieces: readonly Piece[]): Bytes {
  let text = "";
  for (const piece of pieces) text += typeof piece === "string" ? piece : joinPiece(context, piece);
  return text;
}

/** Joins into a pattern or a replacement, passing what was quoted through `protect`. */
export function joinProtected(context: Context, phrase: Phrase, protect: (text: Bytes) => Bytes): Bytes {
  let text = "";
  for (let at = 0; at < phrase.pieces.length; at++) {
    const piece = phrase.pieces[at];
    if (phrase.quotings[at] === "quoted") text += protect(joinPiece(context, piece));
    else text += piece instanceof Phrase ? joinProtected(context, piece, protect) : joinPiece(context, piece);
  }
  return text;
}
