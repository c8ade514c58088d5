import type { Bytes } from "../../kernel/bytes.ts";
import { andThen, each, type Maybe, repeat } from "../../kernel/maybe.ts";
import { escapeGlob, hasGlob } from "../../pattern/glob.ts";
import type { Word } from "../../syntax/ast.ts";
import { expandBraces } from "../../syntax/index.ts";
import { ShellError } from "../errors.ts";
import { ENTRY_OVERHEAD } from "../state/arrays.ts";
import type { Context, Expander } from "./context.ts";
import { expandPathname } from "./pathname.ts";
import { Items, joinPiece, Phrase, type Piece, type Quoting } from "./pieces.ts";
import { compilePart, compilePieces, constantText, quotingOf } from "./word.ts";

/** Adds the fields of one word to `fields`. */
export type FieldExpander = (context: Context, fields: Bytes[]) => Maybe<void>;

const GLOB_CHARACTER = /[*?[(]/;

/** Expands words to a command's arguments. */
export function compileWords(words: readonly Word[]): Expander<Bytes[]> {
  return concatenate(words.map(compileFields));
}

export function concatenate(expanders: readonly FieldExpander[]): Expander<Bytes[]> {
  const fill = (context: Context, fields: Bytes[], from: number): Maybe<Bytes[]> => {
    for (let at = from; at < expanders.length; at++) {
      const blocked = expanders[at](context, fields);
      if (blocked) return resume(context, fields, at + 1, blocked);
    }
    return fields;
  };
  const resume = (context: Context, fields: Bytes[], from: number, blocked: Promise<void>): Promise<Bytes[]> =>
    blocked.then(() => fill(context, fields, from));
  return (context) => fill(context, [], 0);
}

/** Every expansion, from braces to pathnames. */
export function compileFields(word: Word): FieldExpander {
  const unbraced = compileUnbraced(word);
  const braces = expandBraces(word);
  if (!braces) return unbraced;
  return (context, fields) => {
    const { state, process } = context;
    if (!state.options.braceexpand) return unbraced(context, fields);
    state.system.memory.require((fields.length + braces.count) * (ENTRY_OVERHEAD + word.text.length));
    const words = braces.words()[Symbol.iterator]();
    const goOn = (): Maybe<boolean> => andThen(process.tick(), () => true);
    return repeat(() => {
      const next = words.next();
      return !next.done && andThen(compileUnbraced(next.value)(context, fields), goOn);
    });
  };
}

function compileUnbraced({ parts }: Word): FieldExpander {
  const constant = constantText(parts);
  // A bracket alone is no glob, and `[` is a busy command.
  if (
    constant === "[" ||
    (constant && !parts.some((part) => part.type === "literal" && GLOB_CHARACTER.test(part.value)))
  ) {
    return (_, fields) => void fields.push(constant);
  }
  const quotings = parts.map(quotingOf);
  if (parts.length !== 1) {
    const expand = compilePieces(parts, false);
    return (context, fields) => andThen(expand(context), (pieces) => split(context, pieces, quotings, fields));
  }
  const expand = compilePart(parts[0], false);
  const quoted = quotings[0] === "quoted";
  const finish = (context: Context, piece: Piece, fields: Bytes[]): Maybe<void> => {
    if (typeof piece !== "string" || !(quoted || isOneField(context, piece))) {
      return split(context, [piece], quotings, fields);
    }
    fields.push(piece);
  };
  return (context, fields) => {
    const piece = expand(context);
    return piece instanceof Promise
      ? piece.then((late) => finish(context, late, fields))
      : finish(context, piece, fields);
  };
}

function isOneField(context: Context, text: Bytes): boolean {
  return text !== "" && context.separators.next(text, 0) === text.length && !GLOB_CHARACTER.test(text);
}

function split(context: Context, pieces: Piece[], quotings: readonly Quoting[], fields: Bytes[]): Maybe<void> {
  const splitter = new FieldSplitter(context, fields);
  splitter.addAll(pieces, quotings);
  splitter.endField();
  context.state.system.memory.require(fields.length * ENTRY_OVERHEAD + splitter.size);
  const { patterns } = splitter;
  return patterns ? replaceGlobs(context, fields, patterns) : context.process.tick(splitter.size >> 6);
}

function replaceGlobs(context: Context, fields: Bytes[], patterns: ReadonlyMap<number, Bytes>): Maybe<void> {
  const { failglob, nullglob } = context.state.options;
  const [first] = patterns.keys();
  let index = first;
  return each(fields.splice(first), (field) => {
    const pattern = patterns.get(index++);
    if (pattern === undefined) return fields.push(field);
    return expandPathname(context, pattern).then((paths) => {
      if (paths.length === 0 && failglob) throw new ShellError(`no match: ${field}`);
      if (paths.length === 0 && !nullglob) fields.push(field);
      for (const path of paths) fields.push(path);
    });
  });
}

/** Cuts the pieces of one word into fields, and notes which of them are globs. */
class FieldSplitter {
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

  addAll(pieces: readonly Piece[], quotings: readonly Quoting[]): void {
    for (let at = 0; at < pieces.length; at++) {
      const piece = pieces[at];
      if (quotings[at] === "quoted") this.#addDoubleQuoted(piece);
      else if (piece instanceof Phrase) this.addAll(piece.pieces, piece.quotings);
      else if (piece instanceof Items) this.#addUnquotedItems(piece.values);
      else if (quotings[at] === "expanded") this.#addExpanded(piece);
      else this.#addUnquoted(piece);
    }
  }

  endField(): void {
    if (!this.#started) return;
    if (this.#mayBeGlob) this.#notePattern();
    this.size += this.#text.length;
    this.#fields.push(this.#text);
    this.#text = "";
    this.#started = this.#mayBeGlob = this.#afterBlank = false;
    if (this.#quotedSpans.length > 0) this.#quotedSpans = [];
  }

  #addDoubleQuoted(piece: Piece): void {
    // Quotes make a field even if it is empty, unless they hold a `$@` with no items.
    if (!this.#addQuoted(piece)) this.#started = true;
  }

  /** Says whether it met an empty `$@`. */
  #addQuoted(piece: Piece): boolean {
    if (piece instanceof Phrase) return piece.pieces.map((inner) => this.#addQuoted(inner)).includes(true);
    if (typeof piece === "string" || piece.star) {
      this.#addProtected(joinPiece(this.#context, piece));
      return false;
    }
    const { values } = piece;
    for (let at = 0; at < values.length; at++) {
      if (at > 0) this.endField();
      if (at > 0 && at < values.length - 1) {
        this.#fields.push(values[at]);
        this.size++;
      } else {
        this.#addProtected(values[at]);
        this.#started = true;
      }
    }
    return values.length === 0;
  }

  #addProtected(text: Bytes): void {
    if (text === "") return;
    this.#quotedSpans.push(this.#text.length, this.#text.length + text.length);
    this.#text += text;
    this.#started = true;
  }

  #addUnquoted(text: Bytes): void {
    if (text === "") return;
    this.#text += text;
    this.#started = true;
    this.#mayBeGlob ||= GLOB_CHARACTER.test(text);
  }

  #addUnquotedItems(values: readonly Bytes[]): void {
    const { first } = this.#context.separators;
    for (let at = 0; at < values.length; at++) {
      if (at > 0 && first === "") this.endField();
      else if (at > 0) this.#addExpanded(first);
      this.#addExpanded(values[at]);
    }
  }

  #addExpanded(text: Bytes): void {
    const { separators } = this.#context;
    for (let at = 0; at < text.length; ) {
      const end = separators.next(text, at);
      this.#addUnquoted(text.slice(at, end));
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
    if (!hasGlob(pattern, extglob)) return;
    this.patterns ??= new Map();
    this.patterns.set(this.#fields.length, pattern);
  }
}
