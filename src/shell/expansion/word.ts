import type { Bytes } from "../../base/bytes.ts";
import { andThen, concatenated, type Maybe } from "../../base/maybe.ts";
import { compileGlob, escapeGlob, type Glob } from "../../pattern/glob.ts";
import type { Word, WordPart } from "../../syntax/ast.ts";
import { compileArithmetic } from "../arithmetic/compile.ts";
import { formatInt } from "../arithmetic/integer.ts";
import { FatalError, ShellError } from "../errors.ts";
import { BATCH_SIZE, BATCH_WORK } from "./batches.ts";
import { compileBytewiseGlob } from "./bytewise.ts";
import { andThenWith, type Context, type Expander, type WordCompiler } from "./context.ts";
import { compileParameter } from "./parameter.ts";
import { Items, joinPiece, joinPieces, joinProtected, Phrase, type Piece, type Quoting } from "./pieces.ts";
import { constantText, quotingOf } from "./quoting.ts";
import { expandTilde } from "./tilde.ts";

export const WORDS: WordCompiler = {
  compilePieces,
  compileString,
  compileValue,
  compileProtected,
  compilePattern,
  compileArithmetic: (word) => compileArithmetic(WORDS, word),
};

export function compilePart(part: WordPart, quoted: boolean): Expander<Piece> {
  switch (part.type) {
    case "literal":
    case "quoted":
      return () => part.value;
    case "double":
      return compileDoubleQuoted(part.parts);
    case "tilde":
      return (context) => expandTilde(context, part.prefix);
    case "parameter":
      return compileParameter(WORDS, part, quoted);
    case "arithmetic": {
      const expression = compileArithmetic(WORDS, part.expression);
      return (context) => andThen(expression(context), formatInt);
    }
    case "command":
    case "deferred":
      return (context) => context.captureOutput(part);
    case "process":
      return (context) => context.openPipeTo(part);
    case "bad":
      return ({ state }) => {
        throw state.options.posix ? new FatalError(part.message) : new ShellError(part.message);
      };
  }
}

function compileDoubleQuoted(parts: readonly WordPart[]): Expander<Piece> {
  if (parts.length === 1) return compilePart(parts[0], true);
  const expand = compilePieces(parts, true);
  const quotings = parts.map((): Quoting => "quoted");
  const finish = (pieces: Piece[]): Piece => {
    let text = "";
    for (const piece of pieces) {
      if (typeof piece !== "string") return new Phrase(pieces, quotings);
      text += piece;
    }
    return text;
  };
  return (context) => andThen(expand(context), finish);
}

/** Expands the parts from left to right. */
export function compilePieces(parts: readonly WordPart[], quoted: boolean): Expander<Piece[]> {
  const expanders = parts.map((part) => compilePart(part, quoted));
  const fill = (context: Context, pieces: Piece[], from: number): Maybe<Piece[]> => {
    for (let at = from; at < expanders.length; at++) {
      const piece = expanders[at](context);
      if (typeof piece === "string") pieces[at] = piece;
      else if (piece instanceof Promise) return resume(context, pieces, at, piece);
      else pieces[at] = at + 1 < expanders.length ? snapshot(piece) : piece;
    }
    return pieces;
  };
  const resume = async (context: Context, pieces: Piece[], at: number, blocked: Promise<Piece>): Promise<Piece[]> => {
    pieces[at] = snapshot(await blocked);
    return fill(context, pieces, at + 1);
  };
  return (context) => fill(context, new Array(expanders.length), 0);
}

/** Items may be an array's own list, which a later part of the word could change. */
function snapshot(piece: Piece): Piece {
  return piece instanceof Items ? new Items(piece.values.slice(), piece.star) : piece;
}

/** Expands with no splitting and no globbing, as in an assignment. */
export function compileString(word: Word, quoted = false): Expander<Bytes> {
  const { parts } = word;
  const constant = constantText(parts);
  if (constant !== undefined) return () => constant;

  if (parts.length === 1) {
    const expand = compilePart(parts[0], quoted);
    return (context) => {
      const piece = expand(context);
      return typeof piece === "string" ? piece : andThenWith(context, piece, joinPiece);
    };
  }
  const expand = compilePieces(parts, quoted);
  return (context) => andThenWith(context, expand(context), joinPieces);
}

/** Expands the value of an assignment, or a here-string. */
export function compileValue(word: Word, quoted = false): Expander<Bytes> {
  const { parts } = word;
  return parts.some((part) => joinsByIfs(part, quoted))
    ? compileJoinedByIfs(parts, quoted)
    : compileString(word, quoted);
}

/** In a value, `@` joins with spaces. After these operators bash takes IFS instead, unless it is empty. */
function joinsByIfs(part: WordPart, quoted: boolean): boolean {
  if (part.type === "double") return part.parts.some((inner) => joinsByIfs(inner, true));
  if (part.type !== "parameter" || !part.operation) return false;
  const { type } = part.operation;
  if (type === "names") return true;
  if (part.name !== "@" && part.subscript?.text !== "@") return false;
  return (
    type === "trim" ||
    (type === "transform" && part.operation.operator !== "A") ||
    (quoted && ["slice", "replace", "case", "keys"].includes(type))
  );
}

function compileJoinedByIfs(parts: readonly WordPart[], quoted: boolean): Expander<Bytes> {
  const expanders = parts.map((part): Expander<Bytes> => {
    if (part.type === "double") return compileJoinedByIfs(part.parts, true);
    const expand = compilePart(part, quoted);
    const byIfs = joinsByIfs(part, quoted);
    const join = (context: Context, piece: Piece): Bytes =>
      byIfs && piece instanceof Items ? piece.values.join(context.separators.first || " ") : joinPiece(context, piece);
    return (context) => andThenWith(context, expand(context), join);
  });
  return concatenated(expanders);
}

/** Expands to a pattern or a replacement, in which `protect` marks what was quoted. */
export function compileProtected(word: Word, protect: (text: Bytes) => Bytes): Expander<Bytes> {
  const expand = compilePieces(word.parts, false);
  const quotings = word.parts.map(quotingOf);
  const join: Expander<Bytes> = (context) =>
    andThen(expand(context), (pieces) => joinProtected(context, new Phrase(pieces, quotings), protect));
  if (constantText(word.parts) === undefined) return join;
  let constant: Maybe<Bytes> | undefined;
  return (context) => {
    constant ??= join(context);
    return constant;
  };
}

export interface Pattern {
  readonly source: Bytes;
  /** The `#` or `%` that an expansion put in front of the pattern of `${x/$pattern}`; else empty. */
  readonly anchor: Bytes;
  readonly glob: Glob;
}

/** Trimming ignores nocasematch, and only in `[[` is extglob always on. */
export function compilePattern(
  word: Word,
  use: "trim" | "match" | "anchorable" | "conditional",
  protect = escapeGlob,
): Expander<Pattern> {
  const expand = compileProtected(word, protect);
  let last: (Pattern & { extglob: boolean; ignoreCase: boolean; utf8: boolean }) | undefined;
  const compile = ({ state: { options, utf8 } }: Context, source: Bytes): Pattern => {
    const extglob = options.extglob || use === "conditional";
    const ignoreCase = options.nocasematch && use !== "trim";
    if (last?.source !== source || last.extglob !== extglob || last.ignoreCase !== ignoreCase || last.utf8 !== utf8) {
      const anchor = use === "anchorable" && /^[#%]/.test(source) ? source[0] : "";
      last = {
        anchor,
        source,
        extglob,
        ignoreCase,
        utf8,
        glob: (utf8 ? compileGlob : compileBytewiseGlob)(source.slice(anchor.length), { extglob, ignoreCase }),
      };
    }
    return last;
  };
  const compileAndPause = (context: Context, source: Bytes): Maybe<Pattern> => {
    const pattern = compile(context, source);
    return source.length <= BATCH_SIZE ? pattern : andThen(context.process.tick(BATCH_WORK), () => pattern);
  };
  return (context) => andThenWith(context, expand(context), compileAndPause);
}
