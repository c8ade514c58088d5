import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { andThen, each } from "../../base/maybe.ts";
import { escapeGlob, hasGlob } from "../../pattern/glob.ts";
import { ENTRY_OVERHEAD } from "../state/arrays.ts";
import { BATCH_SIZE, forEachChunk, inBatches, joinItems } from "./batches.ts";
import type { Context } from "./context.ts";
import type { Piece, Quoting } from "./pieces.ts";
import { Items, Phrase } from "./pieces.ts";

export const GLOB_CHARACTER = /[*?[(]/;

/** Cuts the pieces of one word into fields, and notes which of them are globs. */
export class FieldSplitter {
  /** By the index of their field. */
  patterns: Map<number, Bytes> | undefined;
  size = 0;
  readonly #context: Context;
  readonly #fields: Bytes[];
  #text: Bytes = "";
  /** Whether there is a field, which may be empty. */
  #started = false;
  #mayBeGlob = false;
  /** The start and end of each quoted stretch of the field. */
  #quotedSpans: number[] = [];
  /** White space ended the last field, so a separator of the other kind still belongs to that break. */
  #afterBlank = false;

  constructor(context: Context, fields: Bytes[]) {
    this.#context = context;
    this.#fields = fields;
  }

  addAll(pieces: readonly Piece[], quotings: readonly Quoting[]): Maybe<void> {
    let at = 0;
    return each(pieces, (piece) => this.#add(piece, quotings[at++]));
  }

  endField(): void {
    if (!this.#started) return;
    if (this.#mayBeGlob) this.#notePattern();
    this.#push(this.#text);
    this.#text = "";
    this.#started = this.#mayBeGlob = this.#afterBlank = false;
    if (this.#quotedSpans.length > 0) this.#quotedSpans = [];
  }

  #push(field: Bytes): void {
    const { memory } = this.#context.state.system;
    const count = this.#fields.push(field);
    this.size += field.length;
    memory.require(count * ENTRY_OVERHEAD + this.size);
    memory.requireCount(count);
  }

  #add(piece: Piece, quoting: Quoting): Maybe<void> {
    if (quoting === "quoted") {
      // Quotes make a field even if it is empty, unless they hold a `$@` with no items.
      this.#started ||= !holdsEmptyList(piece);
      return this.#addQuoted(piece);
    }
    if (piece instanceof Phrase) return andThen(this.addAll(piece.pieces, piece.quotings), () => this.#pace(piece));
    if (piece instanceof Items) return this.#addUnquotedItems(piece.values);
    return quoting === "expanded" ? this.#addExpanded(piece) : this.#addUnquoted(piece);
  }

  #addQuoted(piece: Piece): Maybe<void> {
    if (piece instanceof Phrase)
      return andThen(
        each(piece.pieces, (inner) => this.#addQuoted(inner)),
        () => this.#pace(piece),
      );
    if (typeof piece === "string") return this.#addProtected(piece);
    if (piece.star) return andThen(joinItems(this.#context, piece), (text) => this.#addProtected(text));
    const { values } = piece;
    return inBatches(this.#context, values.length, (from, to) => {
      for (let at = from; at < to; at++) {
        if (at > 0) this.endField();
        if (at > 0 && at < values.length - 1) this.#push(values[at]);
        else {
          this.#addProtected(values[at]);
          this.#started = true;
        }
      }
      return to;
    });
  }

  #pace({ pieces }: Phrase): Maybe<void> {
    return this.#context.process.tick(pieces.length >> 3);
  }

  #addProtected(text: Bytes): void {
    if (text === "") return;
    this.#quotedSpans.push(this.#text.length, this.#text.length + text.length);
    this.#text += text;
    this.#started = true;
  }

  #addUnquoted(text: Bytes, mayBeGlob = true): void {
    if (text === "") return;
    this.#text += text;
    this.#started = true;
    this.#mayBeGlob ||= mayBeGlob && GLOB_CHARACTER.test(text);
  }

  #addUnquotedItems(values: readonly Bytes[]): Maybe<void> {
    const { separators, process } = this.#context;
    let count = 0;
    return each(values, (value) => {
      if (count++ > 0 && separators.first === "") this.endField();
      else if (count > 1) this.#split(separators.first);
      return this.#addExpanded(value) ?? process.tick();
    });
  }

  #addExpanded(text: Bytes): Maybe<void> {
    if (text.length <= BATCH_SIZE) return this.#split(text);
    return forEachChunk(this.#context, text, (chunk) => this.#split(chunk));
  }

  #split(text: Bytes): void {
    const { separators } = this.#context;
    const mayBeGlob = GLOB_CHARACTER.test(text);
    for (let at = 0; at < text.length; ) {
      const end = separators.next(text, at);
      this.#addUnquoted(text.slice(at, end), mayBeGlob);
      if (end === text.length) return;
      this.#separate(separators.isBlank(text, end));
      at = end + separators.lengthAt(text, end);
    }
  }

  #separate(isBlank: boolean): void {
    if (isBlank && !this.#started) return;
    if (!this.#afterBlank) this.#started = true;
    this.endField();
    this.#afterBlank = isBlank;
  }

  #notePattern(): void {
    const { noglob, extglob } = this.#context.state.options;
    if (noglob) return;
    const bounds = [0, ...this.#quotedSpans, this.#text.length];
    const stretches = bounds.slice(1).map((end, at) => this.#text.slice(bounds[at], end));
    const pattern = stretches.map((text, at) => (at % 2 ? escapeGlob(text) : text)).join("");
    if (!looksLikeGlob(pattern, extglob)) return;
    this.patterns ??= new Map();
    this.patterns.set(this.#fields.length, pattern);
  }
}

function holdsEmptyList(piece: Piece): boolean {
  if (piece instanceof Phrase) return piece.pieces.some(holdsEmptyList);
  return piece instanceof Items && !piece.star && piece.values.length === 0;
}

/** bash takes any brackets with no slash between them for a glob, whether or not they make a set. */
function looksLikeGlob(pattern: Bytes, extglob: boolean): boolean {
  let isOpen = false;
  for (let at = 0; at < pattern.length; at++) {
    const char = pattern[at];
    if (char === "*" || char === "?" || (char === "]" && isOpen)) return true;
    if (char === "\\") at++;
    else if (char === "[" || char === "/") isOpen = char === "[";
  }
  return pattern.includes("(") && hasGlob(pattern, extglob);
}
