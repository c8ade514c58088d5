import { type Bytes, detach } from "../../base/bytes.ts";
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
import { Items, joinPiece, joinPieces, joinProtected, Phrase, type Piece } from "./pieces.ts";
import { constantText, quotingOf } from "./quoting.ts";
import { Sequence } from "./sequence.ts";
import { follow, type Shortcut, shortcutOf } from "./shortcut.ts";
import { expandTilde } from "./tilde.ts";

/** A word of more parts is expanded in groups of this many. */
export const MOST_PARTS = 64;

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
    case "arithmetic":
      return compileArithmeticPart(part.expression);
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

function compileArithmeticPart(word: Word): Expander<Bytes> {
  const expression = compileArithmetic(WORDS, word);
  return (context) => {
    const value = expression(context);
    return typeof value === "object" ? value.then(formatInt) : formatInt(value);
  };
}

function compileDoubleQuoted(parts: readonly WordPart[]): Expander<Piece> {
  if (parts.length === 1) return compilePart(parts[0], true);
  const isLong = parts.length > MOST_PARTS;
  const expand = isLong
    ? collect(new Sequence(groupsOf(parts), (group) => compileDoubleQuoted(group())))
    : compilePieces(parts, true);
  return (context) => {
    const pieces = expand(context);
    return Array.isArray(pieces) ? joinQuoted(pieces) : pieces.then(joinQuoted);
  };
}

function joinQuoted(pieces: Piece[]): Piece {
  let text = "";
  for (const piece of pieces) {
    if (typeof piece !== "string")
      return new Phrase(
        pieces,
        pieces.map(() => "quoted"),
      );
    text += piece;
  }
  return pieces.length === MOST_PARTS ? flattened(text) : text;
}

/** The groups of a long word. Each is cut out when it is asked for. */
export function groupsOf(parts: readonly WordPart[]): (() => WordPart[])[] {
  const length = Math.ceil(parts.length / MOST_PARTS);
  return Array.from({ length }, (_, at) => () => parts.slice(at * MOST_PARTS, (at + 1) * MOST_PARTS));
}

/** A chain of a million short strings would be slow to collect, and to copy in one step. */
function flattened(text: Bytes): Bytes {
  return text.length > BATCH_SIZE ? text : detach(text);
}

/** Expands the parts from left to right. */
export function compilePieces(parts: readonly WordPart[], quoted: boolean): Expander<Piece[]> {
  const shortcuts = parts.length <= MOST_PARTS ? parts.map(shortcutOf) : [];
  return collect(new Sequence(parts, (part) => compilePart(part, quoted)), shortcuts);
}

function collect<Item>(
  expanders: Sequence<Item, Piece>,
  shortcuts: readonly (Shortcut | undefined)[] = [],
): Expander<Piece[]> {
  const fill = (context: Context, pieces: Piece[], from: number): Maybe<Piece[]> => {
    for (let at = from; at < expanders.length; at++) {
      const piece = follow(context, shortcuts[at]) ?? expanders.at(at)(context);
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
export function snapshot(piece: Piece): Piece {
  return piece instanceof Items ? new Items(piece.values.slice(), piece.star) : piece;
}

/** Expands with no splitting and no globbing, as in an assignment. */
export function compileString(word: Word, quoted = false): Expander<Bytes> {
  const { parts } = word;
  const constant = constantText(parts);
  if (constant !== undefined) return () => constant;

  const [first] = parts;
  if (parts.length === 1 && first.type === "double")
    return compileString({ text: word.text, parts: first.parts }, true);
  if (parts.length === 1 && first.type === "arithmetic") return compileArithmeticPart(first.expression);
  if (parts.length === 1) {
    const shortcut = shortcutOf(first);
    let expand: Expander<Piece> | undefined;
    return (context) => {
      const text = follow(context, shortcut);
      if (text !== undefined) return text;
      expand ??= compilePart(first, quoted);
      const piece = expand(context);
      return typeof piece === "string" ? piece : andThenWith(context, piece, joinPiece);
    };
  }
  const compileGroup = (group: () => WordPart[]): Expander<Bytes> => {
    const textIn = compileString({ text: "", parts: group() }, quoted);
    return (context) => andThen(textIn(context), flattened);
  };
  const expand =
    parts.length > MOST_PARTS ? collect(new Sequence(groupsOf(parts), compileGroup)) : compilePieces(parts, quoted);
  return (context) => {
    const pieces = expand(context);
    return Array.isArray(pieces) ? joinPieces(context, pieces) : andThenWith(context, pieces, joinPieces);
  };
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
  let constant: Bytes | undefined;
  const remember = (text: Bytes): Bytes => {
    constant = text;
    return text;
  };
  return (context) => constant ?? andThen(join(context), remember);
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
  const isConstant = constantText(word.parts) !== undefined;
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
    return andThen(context.process.tick(BATCH_WORK), () => pattern);
  };
  return (context) => {
    const source = isConstant && last ? last.source : expand(context);
    if (typeof source === "string" && source.length <= BATCH_SIZE) return compile(context, source);
    return andThenWith(context, source, compileAndPause);
  };
}
