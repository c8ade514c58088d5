import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe, repeat } from "../../base/maybe.ts";
import type { Word, WordPart } from "../../syntax/ast.ts";
import { expandBraces } from "../../syntax/index.ts";
import { ShellError } from "../errors.ts";
import { ENTRY_OVERHEAD, weigh } from "../state/arrays.ts";
import { BATCH_SIZE, inBatches } from "./batches.ts";
import type { Context, Expander } from "./context.ts";
import { expandPathname } from "./pathname.ts";
import { Phrase, type Piece, type Quoting } from "./pieces.ts";
import { constantText, quotingOf } from "./quoting.ts";
import { ITEMS_PER_TICK, runEach, Sequence } from "./sequence.ts";
import { follow, type Shortcut, shortcutOf } from "./shortcut.ts";
import { FieldSplitter, GLOB_CHARACTER } from "./splitter.ts";
import { compilePart, compilePieces, groupsOf, MOST_PARTS, snapshot } from "./word.ts";

const WORDS_PER_TICK = 16;

/** Adds the fields of one word to `fields`. */
export type FieldExpander = (context: Context, fields: Bytes[]) => Maybe<void>;

/** Expands words to a command's arguments. */
export function compileWords<W extends Word>(
  words: readonly W[],
  compileWord: (word: W) => FieldExpander = compileFields,
): Expander<Bytes[]> {
  const expanders = new Sequence(words, compileWord);
  const few = words.length < ITEMS_PER_TICK ? words : [];
  const shortcuts = few.map(shortcutToField);
  const maySplit = few.map(({ parts }) => parts[0]?.type === "parameter");
  const fill = (context: Context, fields: Bytes[] = [], from = 0): Maybe<Bytes[]> => {
    for (let at = from; at < expanders.length; at++) {
      const text = follow(context, shortcuts[at]);
      if (text !== undefined && (!maySplit[at] || isOneField(context, text))) fields.push(text);
      else {
        const blocked = expanders.at(at)(context, fields);
        if (blocked) return resume(context, fields, at + 1, blocked);
      }
    }
    return fields;
  };
  const resume = (context: Context, fields: Bytes[], from: number, blocked: Promise<void>): Promise<Bytes[]> =>
    blocked.then(() => fill(context, fields, from));
  return fill;
}

function shortcutToField(word: Word): Shortcut | undefined {
  const { parts, text } = word;
  const shortcut = parts.length === 1 && parts[0].type !== "literal" ? shortcutOf(parts[0]) : undefined;
  // Braces may expand, and parentheses may be the list of an assignment.
  return shortcut ?? (text.includes("{") || text.includes("(") ? undefined : constantField(word));
}

/** Every expansion, from braces to pathnames. */
export function compileFields(word: Word): FieldExpander {
  const unbraced = compileUnbraced(word);
  const braces = expandBraces(word);
  if (!braces) return unbraced;
  const wordsPerTick = word.text.length > BATCH_SIZE ? 1 : WORDS_PER_TICK;
  return (context, fields) => {
    const { state, process } = context;
    if (!state.options.braceexpand) return unbraced(context, fields);
    const count = fields.length + braces.count;
    state.system.memory.require(count * (ENTRY_OVERHEAD + word.text.length));
    state.system.memory.requireCount(count);
    let weighed = fields.length;
    let weight = 0;
    let index = 0;
    const goOn = (): Maybe<boolean> => {
      while (weighed < fields.length) weight += weigh(fields[weighed++]);
      state.system.memory.require(weight);
      return andThen(process.tick(WORDS_PER_TICK / 4), () => index < braces.count);
    };
    return repeat(() => {
      for (const end = Math.min(braces.count, index + wordsPerTick); index < end; ) {
        const next = braces.wordAt(index++);
        const constant = constantField(next);
        if (constant) fields.push(constant);
        else return andThen(compileUnbraced(next)(context, fields), goOn);
      }
      return goOn();
    });
  };
}

/** The field that a word always gives, if it does. */
function constantField({ parts }: Word): Bytes | undefined {
  const text = constantText(parts);
  // A bracket alone is no glob, and `[` is a busy command.
  if (!text || text === "[") return text;
  return parts.some(mayBeGlob) ? undefined : text;
}

function mayBeGlob(part: WordPart): boolean {
  return part.type === "literal" && GLOB_CHARACTER.test(part.value);
}

function compileUnbraced(word: Word): FieldExpander {
  const { parts } = word;
  const constant = constantField(word);
  if (constant) return (_, fields) => void fields.push(constant);
  if (parts.length > MOST_PARTS) return compileLong(parts);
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
    return typeof piece !== "string" && piece instanceof Promise
      ? finishLate(context, piece, fields)
      : finish(context, piece, fields);
  };
}

/** Expands all the parts before it splits any, as for any word, but a group at a time. */
function compileLong(parts: readonly WordPart[]): FieldExpander {
  const groups = new Sequence(groupsOf(parts), (group) => {
    const members = group();
    const expand = compilePieces(members, false);
    return (context: Context, phrases: Piece[]) =>
      andThen(expand(context), (pieces) => void phrases.push(new Phrase(pieces.map(snapshot), members.map(quotingOf))));
  });
  return (context, fields) => {
    const phrases: Piece[] = [];
    const quotings = (): Quoting[] => phrases.map(() => "expanded");
    return andThen(runEach(groups, context, phrases), () => split(context, phrases, quotings(), fields));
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
  const finishLate = (context: Context, blocked: Promise<Piece[]>, fields: Bytes[]): Promise<void> =>
    blocked.then((pieces) => finish(context, pieces, fields));
  return (context, fields) => {
    const pieces = expand(context);
    return Array.isArray(pieces) ? finish(context, pieces, fields) : finishLate(context, pieces, fields);
  };
}

function isOneField(context: Context, text: Bytes): boolean {
  return text !== "" && text.length <= BATCH_SIZE && context.separators.leavesWhole(text);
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
