import type { Bytes } from "../../base/bytes.ts";
import { CurlError, EXIT } from "./errors.ts";

/** A run of text, a `{a,b}` or a `[1-9]`. */
interface Piece {
  readonly isGlob: boolean;
  readonly count: number;
  at(index: number): Bytes;
}

export interface Expansion {
  readonly text: Bytes;
  /** What each glob stood for: `#1`, `#2`… in an output name. */
  readonly matches: readonly Bytes[];
}

// Empty brackets and an IPv6 literal are plain text.
const TEXT = /(?:\\[[\]{}]|\[\]|\[(?=[^\]:]*:[^\]:]*:)[\da-fA-F:.]+\]|[^[\]{}])+/y;
const SET = /\{((?:\\.|[^[\]{}\\])+)\}/y;
const RANGE = /\[(?:(\d+)-(\d+)|([a-z])-([a-z])|([A-Z])-([A-Z]))(?::(\d+))?\]/y;

/** The URLs that a pattern stands for, one at a time: there may be billions. */
export function* expandGlobs(pattern: Bytes): Generator<Expansion> {
  const pieces = parse(pattern);
  const indices = pieces.map(() => 0);
  for (;;) {
    const texts = pieces.map((piece, at) => piece.at(indices[at]));
    yield { text: texts.join(""), matches: texts.filter((_, at) => pieces[at].isGlob) };
    let turning = pieces.length - 1;
    while (turning >= 0 && ++indices[turning] === pieces[turning].count) indices[turning--] = 0;
    if (turning < 0) return;
  }
}

function parse(pattern: Bytes): Piece[] {
  const pieces: Piece[] = [];
  for (let at = 0; at < pattern.length; ) {
    const opener = pattern[at];
    const [text, set, range] = [TEXT, SET, RANGE].map((form) => matchAt(form, pattern, at));
    const piece = text ? textPiece(text[0]) : set ? setPiece(set[1]) : range && rangePiece(range);
    if (!piece) {
      const problem =
        opener === "[" ? "bad range" : opener === "{" ? "unmatched or nested brace" : "unmatched close brace/bracket";
      const position = at + (opener === "[" ? 2 : 1);
      throw new CurlError(
        EXIT.malformedUrl,
        `${problem} in URL position ${position}:\n${pattern}\n${" ".repeat(position - 1)}^`,
      );
    }
    pieces.push(piece);
    at += (text ?? set ?? range)?.[0].length ?? 0;
  }
  return pieces;
}

function matchAt(form: RegExp, text: Bytes, at: number): RegExpExecArray | null {
  const matcher = new RegExp(form);
  matcher.lastIndex = at;
  return matcher.exec(text);
}

function textPiece(escaped: Bytes): Piece {
  const text = escaped.replace(/\\([[\]{}])/g, "$1");
  return { isGlob: false, count: 1, at: () => text };
}

function setPiece(list: Bytes): Piece {
  const choices = list.split(/(?<!\\),/).map((choice) => choice.replace(/\\(.)/g, "$1"));
  return { isGlob: true, count: choices.length, at: (index) => choices[index] };
}

function rangePiece(match: RegExpExecArray): Piece | undefined {
  const [from, to] = match.slice(1, 7).filter((end) => end !== undefined);
  const isNumeric = match[1] !== undefined;
  const [first, last] = [from, to].map((end) => (isNumeric ? Number(end) : end.charCodeAt(0)));
  const step = Number(match[7] ?? 1);
  if (last < first || step < 1 || !Number.isSafeInteger(last)) return undefined;
  const show = (code: number): Bytes =>
    isNumeric ? String(code).padStart(from.length, "0") : String.fromCharCode(code);
  return { isGlob: true, count: Math.floor((last - first) / step) + 1, at: (index) => show(first + index * step) };
}
