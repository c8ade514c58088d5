import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe, repeat } from "../../base/maybe.ts";
import type { Word } from "../../syntax/ast.ts";
import { expandBraces } from "../../syntax/index.ts";
import { ShellError } from "../errors.ts";
import { ENTRY_OVERHEAD, weigh } from "../state/arrays.ts";
import { BATCH_SIZE, inBatches } from "./batches.ts";
import type { Context, Expander } from "./context.ts";
import { expandPathname } from "./pathname.ts";
import type { Piece, Quoting } from "./pieces.ts";
import { constantText, quotingOf } from "./quoting.ts";
import { FieldSplitter, GLOB_CHARACTER } from "./splitter.ts";
import { compilePart, compilePieces } from "./word.ts";

/** Adds the fields of one word to `fields`. */
export type FieldExpander = (context: Context, fields: Bytes[]) => Maybe<void>;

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
    const count = fields.length + braces.count;
    state.system.memory.require(count * (ENTRY_OVERHEAD + word.text.length));
    state.system.memory.requireCount(count);
    const words = braces.words()[Symbol.iterator]();
    let weighed = fields.length;
    let weight = 0;
    const goOn = (): Maybe<boolean> => {
      while (weighed < fields.length) weight += weigh(fields[weighed++]);
      state.system.memory.require(weight);
      return andThen(process.tick(), () => true);
    };
    return repeat(() => {
      const next = words.next();
      if (next.done) return false;
      const constant = constantField(next.value);
      return andThen(constant ? void fields.push(constant) : compileUnbraced(next.value)(context, fields), goOn);
    });
  };
}

/** The field that a word always gives, if it does. */
function constantField({ parts }: Word): Bytes | undefined {
  const text = constantText(parts);
  // A bracket alone is no glob, and `[` is a busy command.
  if (!text || text === "[") return text;
  return parts.some((part) => part.type === "literal" && GLOB_CHARACTER.test(part.value)) ? undefined : text;
}

function compileUnbraced(word: Word): FieldExpander {
  const { parts } = word;
  const constant = constantField(word);
  if (constant) return (_, fields) => void fields.push(constant);
  const quotings = parts.map(quotingOf);
  if (parts.length !== 1) return compileJoined(compilePieces(parts, false), quotings);
  const expand = compilePart(parts[0], false);
  const quoted = quotings[0] === "quoted";
  const finish = (context: Context, piece: Piece, fields: Bytes[]): Maybe<void> => {
    if (typeof piece !== "string" || !(quoted || isOneField(context, piece))) {
      return split(context, [piece], quotings, fields);
    }
    fields.push(piece);
  };
  const finishLate = (context: Context, blocked: Promise<Piece>, fields: Bytes[]): Promise<void> =>
    blocked.then((piece) => finish(context, piece, fields));
  return (context, fields) => {
    const piece = expand(context);
    return piece instanceof Promise ? finishLate(context, piece, fields) : finish(context, piece, fields);
  };
}

/** Most words of several parts, such as `$dir/"$name"`, hold nothing to split or to glob. */
function compileJoined(expand: Expander<Piece[]>, quotings: readonly Quoting[]): FieldExpander {
  const finish = (context: Context, pieces: Piece[], fields: Bytes[]): Maybe<void> => {
    let text = "";
    for (let at = 0; at < pieces.length; at++) {
      const piece = pieces[at];
      const isWhole = typeof piece === "string" && (quotings[at] === "quoted" || isOneField(context, piece));
      if (!isWhole) return split(context, pieces, quotings, fields);
      text += piece;
    }
    if (text === "" || text.length > BATCH_SIZE) return split(context, pieces, quotings, fields);
    fields.push(text);
  };
  return (context, fields) => andThen(expand(context), (pieces) => finish(context, pieces, fields));
}

function isOneField(context: Context, text: Bytes): boolean {
  return (
    text !== "" &&
    text.length <= BATCH_SIZE &&
    context.separators.next(text, 0) === text.length &&
    !GLOB_CHARACTER.test(text)
  );
}

function split(context: Context, pieces: Piece[], quotings: readonly Quoting[], fields: Bytes[]): Maybe<void> {
  const splitter = new FieldSplitter(context, fields);
  return andThen(splitter.addAll(pieces, quotings), () => {
    splitter.endField();
    const { patterns, size } = splitter;
    return patterns ? replaceGlobs(context, fields, patterns) : context.process.tick(size >> 6);
  });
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
      context.state.system.memory.requireCount(fields.length + paths.length);
      return inBatches(context, paths.length, (from, to) => {
        fields.push(...paths.slice(from, to));
        return to;
      });
    });
  });
}
