import type { Bytes } from "../base/bytes.ts";
import type { Steps } from "../base/steps.ts";
import type { Argument, ArrayElement, Subscript, Word, WordPart } from "./ast.ts";
import { ARGUMENT_SUBSCRIPT, type Context, SUBSCRIPT, WORD } from "./contexts.ts";
import { noting, unmatched } from "./errors.ts";
import { skipNewlines } from "./newlines.ts";
import { subscriptOf } from "./parameters.ts";
import { readText } from "./parts.ts";
import type { Reader } from "./reader.ts";
import { markAssignedTildes, markTilde } from "./tilde.ts";
import { acceptOperator, atWord, isName, isOneOf, NAME_CHARS, unexpected } from "./tokens.ts";
import { append, appendAll, literalWord } from "./word-parts.ts";

/**
 * Where a word stands decides how much of an assignment it can be.
 * - `prefix`, before a command's name: a subscript may hold blanks, and the value may be a list.
 * - `declaration`, after `declare` and its like: the value may be a list.
 * - `argument`: it is no assignment, though tildes expand as in one.
 */
export type Position = "prefix" | "declaration" | "argument";

const ELEMENTS_PER_PAUSE = 512;

/** Reads the word that must come next. */
export function* readWord(reader: Reader, context: Context = WORD): Steps<Word> {
  if (!atWord(reader)) throw unexpected(reader);
  return markTilde(yield* readText(reader, context));
}

export function readArgument(reader: Reader, position: Position): Steps<Argument> {
  const { run: name, next } = reader.lookaheadRun(NAME_CHARS);
  if (!isOneOf(next, "=+[") || !isName(name)) return readWord(reader);
  reader.skip(name.length);
  return readAfterName(reader, name, position);
}

/** Reads `(…)`. */
export function* readArrayElements(reader: Reader): Steps<ArrayElement[]> {
  const line = reader.line;
  const elements: ArrayElement[] = [];
  reader.skip(1);
  for (;;) {
    yield* skipNewlines(reader);
    if (acceptOperator(reader, ")")) return elements;
    if (reader.peek() === "") throw unmatched(")", line);
    elements.push(reader.peek() === "[" ? yield* readKeyedElement(reader) : { word: yield* readWord(reader) });
  }
}

function* readKeyedElement(reader: Reader): Steps<ArrayElement> {
  const { text, parts, assignment } = yield* readAfterName(reader, "", "element");
  const word = { text, parts };
  if (!assignment?.subscript || Array.isArray(assignment.value)) return { word };
  return { word, keyed: { subscript: assignment.subscript, append: assignment.append, value: assignment.value } };
}

/** Reads the rest of a word that began like an assignment, and may yet prove to be none. */
function* readAfterName(reader: Reader, name: Bytes, position: Position | "element"): Steps<Argument> {
  const word = literalWord(name);
  let subscript: Subscript | undefined;
  if (acceptInto(word, reader, "[")) {
    const key = yield* readText(
      reader,
      position === "prefix" || position === "element" ? SUBSCRIPT : ARGUMENT_SUBSCRIPT,
    );
    extend(word, key);
    if (acceptInto(word, reader, "]")) subscript = subscriptOf(key, reader);
  }
  const appends = acceptInto(word, reader, "+=");
  if (!appends && !acceptInto(word, reader, "=")) return extend(word, yield* readText(reader, WORD));
  const takesList = position === "prefix" || position === "declaration";
  const elements = takesList && reader.peek() === "(" ? yield* noting("array", readArrayElements(reader)) : undefined;
  const rest = yield* readText(reader, WORD);
  const hasTildes = position !== "argument" || !reader.options.posix?.();
  const scalar = elements ? extend(yield* spellList(elements), rest) : hasTildes ? markAssignedTildes(rest) : rest;
  extend(word, scalar);
  if (position === "argument") return word;
  const value = elements && rest.text === "" ? elements : scalar;
  return {
    text: word.text,
    parts: word.parts,
    assignment: { text: word.text, name, subscript, append: appends, value },
  };
}

function acceptInto(word: Word, reader: Reader, expected: string): boolean {
  if (!reader.accept(expected)) return false;
  word.text += expected;
  append(word.parts, { type: "literal", value: expected });
  return true;
}

function extend(word: Word, more: Word): Word {
  word.text += more.text;
  appendAll(word.parts, more.parts);
  return word;
}

function* spellList(elements: ArrayElement[]): Steps<Word> {
  const list = literalWord("(");
  for (let from = 0; from < elements.length; from += ELEMENTS_PER_PAUSE) {
    const words = elements.slice(from, from + ELEMENTS_PER_PAUSE).map(({ word }) => word);
    const parts: WordPart[] = [];
    for (const [at, word] of words.entries()) {
      if (from + at > 0) append(parts, { type: "literal", value: " " });
      appendAll(parts, word.parts);
    }
    // Joined a batch at a time, since a chain of a million pieces would be slow to copy.
    extend(list, { text: (from > 0 ? " " : "") + words.map(({ text }) => text).join(" "), parts });
    yield;
  }
  return extend(list, literalWord(")"));
}
