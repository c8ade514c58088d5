import type { Bytes } from "../base/bytes.ts";
import { completeNow } from "../base/steps.ts";
import { WORKSPACE_LIMITS } from "../kernel/limits.ts";
import { limitReached } from "../kernel/unwind.ts";
import type { Word, WordPart } from "./ast.ts";
import { WHOLE_TEXT } from "./contexts.ts";
import { GRAMMAR } from "./grammar.ts";
import { readLate } from "./parts.ts";
import { Reader } from "./reader.ts";
import { markTilde } from "./tilde.ts";
import { isName } from "./tokens.ts";
import { append } from "./word-parts.ts";

export interface BraceExpansion {
  /** Known before any word is made. It may be too large to be exact. */
  count: number;
  /** Each keeps the `text` of the word that it came from. */
  wordAt(index: number): Word;
  words(): Iterable<Word>;
}

/** A numbered set of alternatives, any of which can be made without making the others. */
interface Choices {
  count: number;
  emit(index: number, into: WordPart[]): void;
}

/** The word in pieces, of which each unquoted `{`, `,` and `}` is one. */
interface Pieces {
  parts: WordPart[];
  /** By the place of a `{`: those of its commas and, last, of its `}`. */
  groups: Map<number, number[]>;
}

const NUMBERS = /^([-+]?\d{1,40})\.\.([-+]?\d{1,40})(?:\.\.([-+]?\d{1,40}))?$/;
const LETTERS = /^([A-Za-z])\.\.([A-Za-z])(?:\.\.([-+]?\d{1,40}))?$/;

/** Gives nothing for a word that brace expansion leaves alone. */
export function expandBraces(word: Word, maxDepth = WORKSPACE_LIMITS.maxDepth): BraceExpansion | undefined {
  if (!word.text.includes("{") || !word.text.includes("}")) return undefined;
  const { parts, groups } = findGroups(splitParts(word.parts), maxDepth);
  if (groups.size === 0) return undefined;
  const { count, emit } = product({ parts, groups }, 0, parts.length);
  const mayMakeExpansion = /\$[,}]|[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z]/.test(word.text);
  const wordAt = (index: number): Word => {
    const result: WordPart[] = [];
    emit(index, result);
    return markTilde({ text: word.text, parts: mayMakeExpansion ? result.flatMap(reread) : result });
  };
  return {
    count,
    wordAt,
    *words(): Iterable<Word> {
      for (let index = 0; index < count; index++) yield wordAt(index);
    },
  };
}

/** A `$` or a backquote that braces have put in front of other text begins an expansion. */
function reread(part: WordPart): WordPart[] {
  if (part.type !== "literal" || !/[$`]./.test(part.value)) return [part];
  return completeNow(readLate(new Reader(GRAMMAR, part.value, {}), WHOLE_TEXT)).parts;
}

function literal(value: Bytes): WordPart {
  return { type: "literal", value };
}

function* splitParts(parts: readonly WordPart[]): Iterable<WordPart> {
  for (const [index, part] of parts.entries()) {
    // Braces expand first, so `~{a,b}` has no tilde prefix yet.
    const undone = part.type === "tilde" && (index === 0 || /[{,}]/.test(part.prefix));
    const text = undone ? `~${part.prefix}` : literalText(part);
    if (text === undefined) yield part;
    else for (const [piece] of text.matchAll(/[{,}]|[^{,}]+/g)) yield literal(piece);
  }
}

function literalText(part: WordPart | undefined): Bytes | undefined {
  return part?.type === "literal" ? part.value : undefined;
}

function findGroups(pieces: Iterable<WordPart>, maxDepth: number): Pieces {
  const parts: WordPart[] = [];
  const groups: Pieces["groups"] = new Map();
  const open: { at: number; stops: number[] }[] = [];
  for (const part of pieces) {
    const at = parts.push(part) - 1;
    const text = literalText(part);
    if (text === "{" && open.push({ at, stops: [] }) > maxDepth) throw limitReached("maxDepth", maxDepth);
    const group = open.at(-1);
    if (!group || (text !== "," && text !== "}")) continue;
    if (text === ",") {
      group.stops.push(at);
    } else if (group.stops.length > 0 || (at === group.at + 2 && sequence(literalText(parts[at - 1]) ?? ""))) {
      group.stops.push(at);
      groups.set(group.at, group.stops);
      open.pop();
    } else if (open.length > 1 || at === 1) {
      // An outermost `{` stays open: bash reads `{a}b,c}` as `a}b` and `c`. A leading `{}` is left for find.
      open.pop();
    }
  }
  return { parts, groups };
}

/** All that the pieces from `from` up to `to` can be. The last factor varies fastest. */
function product(pieces: Pieces, from: number, to: number): Choices {
  const factors: Choices[] = [];
  for (let at = from; at < to; at++) {
    const stops = pieces.groups.get(at);
    const part = pieces.parts[at];
    factors.push(stops ? group(pieces, at, stops) : { count: 1, emit: (_, into) => join(into, part) });
    at = stops?.at(-1) ?? at;
  }
  if (factors.length === 1) return factors[0];
  const strides = factors.map(() => 1);
  let count = 1;
  for (let at = factors.length - 1; at >= 0; at--) {
    strides[at] = count;
    count *= factors[at].count;
  }
  return {
    count,
    emit(index, into): void {
      for (let at = 0; at < factors.length; at++) {
        factors[at].emit(Math.floor(index / strides[at]) % factors[at].count, into);
      }
    },
  };
}

function group(pieces: Pieces, open: number, stops: number[]): Choices {
  const counted = stops.length === 1 && sequence(literalText(pieces.parts[open + 1]) ?? "");
  if (counted) return counted;
  const options: Choices[] = [];
  const starts: number[] = [];
  let count = 0;
  for (const [index, stop] of stops.entries()) {
    options.push(product(pieces, (stops[index - 1] ?? open) + 1, stop));
    starts.push(count);
    count += options[index].count;
  }
  // Indexes mostly come in order, so the search goes on from the last answer.
  let current = 0;
  return {
    count,
    emit(index, into): void {
      if (index < starts[current]) current = 0;
      while (index >= starts[current] + options[current].count) current++;
      options[current].emit(index - starts[current], into);
    },
  };
}

function sequence(text: Bytes): Choices | undefined {
  const letters = LETTERS.exec(text);
  const match = letters ?? NUMBERS.exec(text);
  if (!match) return undefined;
  const bounds = [match[1], match[2]];
  const [first, last] = bounds.map((bound) => BigInt(letters ? bound.charCodeAt(0) : bound));
  const increment = BigInt(match[3] ?? 1) || 1n;
  if ([first, last, increment].some((number) => BigInt.asIntN(64, number) !== number)) return undefined;
  const step = increment < 0n === last < first ? increment : -increment;
  const width = bounds.some((bound) => /^-?0\d/.test(bound)) ? Math.max(match[1].length, match[2].length) : 0;
  const [start, stride] = [Number(first), Number(step)];
  const isSmall = Math.abs(start) + Math.abs(Number(last)) < Number.MAX_SAFE_INTEGER;
  return {
    count: Number((last - first) / step) + 1,
    emit(index, into): void {
      const value = isSmall ? start + stride * index : first + step * BigInt(index);
      join(into, letters ? letter(Number(value)) : literal(pad(value, width)));
    },
  };
}

/** A backslash from the middle of `{Z..a}` goes the way of any other: quote removal takes it. */
function letter(code: number): WordPart {
  const char = String.fromCharCode(code);
  return char === "\\" ? { type: "quoted", value: "" } : literal(char);
}

function pad(value: number | bigint, width: number): Bytes {
  return value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
}

/** Bash expands braces in the text, so `$a{x,y}` names the variables `ax` and `ay`. */
function join(parts: WordPart[], part: WordPart): void {
  const last = parts.at(-1);
  if (part.type !== "literal" || last?.type !== "parameter" || !isName(last.text.slice(1))) {
    append(parts, part);
    return;
  }
  const length = part.value.search(/\W|$/);
  const name = last.name + part.value.slice(0, length);
  parts[parts.length - 1] = { ...last, name, text: `$${name}` };
  if (length < part.value.length) parts.push(literal(part.value.slice(length)));
}
