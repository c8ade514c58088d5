import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import { complete, completeNow, type Steps } from "../base/steps.ts";
import type { ArrayElement, List, Subscript, Word } from "./ast.ts";
import { HEREDOC, SUBSCRIPT, WHOLE_TEXT } from "./contexts.ts";
import { parseError } from "./errors.ts";
import { GRAMMAR } from "./grammar.ts";
import { readCompleteCommand } from "./lists.ts";
import { endsInEscape } from "./newlines.ts";
import { subscriptOf } from "./parameters.ts";
import { readLate, readText } from "./parts.ts";
import { type ParseOptions, Reader } from "./reader.ts";
import { markTilde } from "./tilde.ts";
import { isName, NAME_CHARS, skipBlanks, unexpected } from "./tokens.ts";
import { readArrayElements } from "./words.ts";

/** Parses one complete command at a time, since running one may change how the next is read. Throws `ParseError`. */
export class Parser {
  #reader: Reader;
  readonly #size: number;
  readonly #padding: number;

  constructor(source: Bytes, options: ParseOptions = {}) {
    const text = terminate(source);
    this.#reader = new Reader(GRAMMAR, text, options);
    this.#size = source.length;
    this.#padding = text.length - source.length;
  }

  /** The next complete command, or nothing at the end. */
  next(): Maybe<List | undefined> {
    const reader = this.#reader;
    // The last command may have changed the options that decide what a word is.
    reader.plainAt = -1;
    return reader.peek() === "" ? undefined : complete(reader.options, readCompleteCommand(reader));
  }

  /** After an error, gives up the rest of the line. */
  skipLine(): void {
    const { text, line, options } = this.#reader;
    this.#reader = new Reader(GRAMMAR, text.slice(this.#reader.lineEnd() + 1), { ...options, line: line + 1 });
  }

  /** How many bytes of the source have been read. */
  get offset(): number {
    const unread = this.#reader.place - this.#padding;
    return Math.max(0, this.#size - Math.max(0, unread));
  }

  /** The line on which reading goes on. */
  get line(): number {
    return this.#reader.line;
  }
}

/** The last line always ends, and a backslash at the very end stands for itself. */
function terminate(source: Bytes): Bytes {
  if (source.endsWith("\n")) return source;
  return endsInEscape(source) ? `${source}\\\n` : `${source}\n`;
}

export function parseScript(source: Bytes, options: ParseOptions = {}): Maybe<List> {
  return complete(options, readScript(new Reader(GRAMMAR, terminate(source), options)));
}

function* readScript(reader: Reader): Steps<List> {
  const script: List = [];
  for (let list = yield* readCompleteCommand(reader); list; list = yield* readCompleteCommand(reader)) {
    for (const statement of list) script.push(statement);
  }
  return script;
}

/** Reads all of `text` as one word, in which blanks and operators are ordinary characters. */
export function parseWord(text: Bytes, options: ParseOptions = {}): Word {
  return markTilde(completeNow(readText(new Reader(GRAMMAR, text, options), WHOLE_TEXT)));
}

/** Reads `text` like the body of a here-document, as bash does with a prompt. */
export function parseQuotedText(text: Bytes, options: ParseOptions = {}): Word {
  return completeNow(readLate(new Reader(GRAMMAR, text, options), HEREDOC));
}

/** Reads what stood between brackets. */
export function parseSubscript(text: Bytes, options: ParseOptions = {}): Subscript {
  const reader = new Reader(GRAMMAR, text, options);
  return subscriptOf(completeNow(readLate(reader, WHOLE_TEXT)), reader);
}

/** Reads `name` or `name[subscript]`, as `unset` and `read` take them. Gives nothing for any other text. */
export function parseReference(
  text: Bytes,
  options: ParseOptions = {},
): { name: Bytes; subscript?: Subscript } | undefined {
  if (isName(text)) return { name: text };
  const reader = new Reader(GRAMMAR, text, options);
  const name = reader.take(NAME_CHARS);
  if (!isName(name) || !reader.accept("[")) return undefined;
  try {
    const key = completeNow(readText(reader, SUBSCRIPT));
    return key.text !== "" && reader.place === 1 ? { name, subscript: subscriptOf(key, reader) } : undefined;
  } catch (caught) {
    parseError(caught);
    return undefined;
  }
}

/** Reads `(…)`, as in `declare -a 'list=(…)'`. */
export function parseArrayLiteral(text: Bytes, options: ParseOptions = {}): ArrayElement[] {
  const reader = new Reader(GRAMMAR, text, options);
  const elements = completeNow(readArrayElements(reader));
  if (skipBlanks(reader) !== "") throw unexpected(reader);
  return elements;
}
