import { type Bytes, beforeNul, detach } from "../base/bytes.ts";
import { singleQuote } from "../base/quoting.ts";
import type { Steps } from "../base/steps.ts";
import { expandEscapesInPieces } from "../format/escapes.ts";
import type { Word, WordPart } from "./ast.ts";
import { type Context, DOUBLE, INERT_QUOTES, REQUOTED } from "./contexts.ts";
import { parseError, unmatched } from "./errors.ts";
import { readBareParameter, readBracedParameter } from "./parameters.ts";
import type { Reader } from "./reader.ts";
import { readBackquotes, readBracketArithmetic, readDollarParentheses, readProcess } from "./substitutions.ts";
import { EXTGLOB_PREFIXES, isOneOf, readEscapedUpTo } from "./tokens.ts";
import { append, appendAll, fitted } from "./word-parts.ts";

/** Reads text with its quotes and expansions, and stops before the character that ends it. */
export function* readText(reader: Reader, context: Context): Steps<Word> {
  const { at: start, line } = reader;
  const type = context.quoting === "none" ? "literal" : "quoted";
  const parts: WordPart[] = [];
  const opened: number[] = [];
  for (;;) {
    if (reader.due()) yield;
    const run = reader.take(context.ordinary);
    if (run !== "") append(parts, { type, value: run });
    const char = reader.peek();
    if (char === "") {
      const closer = context.closer ?? (context.pair === "()" && opened.length > 0 ? ")" : undefined);
      if (closer) throw unmatched(closer, line);
      break;
    }
    if (context.quoting === "none" && (char === "<" || char === ">") && reader.lookahead(2)[1] === "(") {
      parts.push(yield* reader.nested(readProcess(reader)));
    } else if (context.alwaysEnds?.includes(char) || (opened.length === 0 && context.ends.includes(char))) {
      break;
    } else if (char === "$") {
      if (isOneOf(reader.lookahead(2).charAt(1), "{(['\"")) appendAll(parts, yield* readDollar(reader, context));
      else append(parts, readBareDollar(reader, context));
    } else if (char === '"' && context.quoting !== "double") {
      parts.push(yield* readDoubleQuotes(reader, context));
    } else if (char === "'" && context.quoting !== "double") {
      appendAll(parts, yield* readSingleQuotes(reader, context));
    } else if (char === "`") {
      parts.push(readBackquotes(reader, context));
    } else if (char === "\\") {
      append(parts, readEscape(reader, context));
    } else {
      append(parts, { type, value: readPunctuation(reader, context, opened) });
    }
  }
  const text = reader.textFrom(start);
  for (const part of parts) if (part.type === "bad" && part.message === "") part.message = `${text}: bad substitution`;
  return { text, parts: fitted(parts) };
}

/** Reads text that bash looks into only when it expands it, so that a syntax error in it waits until then. */
export function* readLate(reader: Reader, context: Context): Steps<Word> {
  const text = reader.text;
  try {
    return yield* readText(reader, context);
  } catch (caught) {
    const { message } = parseError(caught);
    const unclosed = message.endsWith("`}'");
    return { text, parts: [{ type: "bad", message: unclosed ? `${text}: bad substitution` : message }] };
  }
}

/** Reads a character that may open or close a pair. `opened` holds where each open pair began. */
function readPunctuation(reader: Reader, context: Context, opened: number[]): Bytes {
  const char = reader.text[reader.at++];
  if (char === '"' && context === INERT_QUOTES) return "";
  if (context.groups && EXTGLOB_PREFIXES.includes(char) && reader.peek() === "(") {
    if (context.groups === "extglob" && !reader.options.extglob?.()) return char;
    opened.push(reader.at++);
    return `${char}(`;
  }
  if (char === context.pair?.[0]) opened.push(reader.at - 1);
  if (char === context.pair?.[1]) {
    const inner = opened.pop();
    // Noting this now spares `((((…` a try for each of its parentheses.
    if (inner !== undefined && context.quoting === "arithmetic" && char === ")" && reader.peek() !== ")") {
      reader.plainParentheses ??= new Set();
      reader.plainParentheses.add(reader.text.length - inner);
    }
  }
  return char;
}

function readEscape(reader: Reader, { escapes }: Context): WordPart {
  const escaped = reader.rawUpTo(reader.at + 2).slice(1);
  const removed = escaped !== "" && (escapes?.includes(escaped) ?? true);
  return { type: "quoted", value: removed ? escaped : `\\${escaped}` };
}

function* readDoubleQuotes(reader: Reader, context: Context): Steps<WordPart> {
  reader.skip(1);
  const { parts } = yield* readText(reader, context.quoting === "operand" ? REQUOTED : DOUBLE);
  reader.skip(1);
  return { type: "double", parts };
}

function* readSingleQuotes(reader: Reader, context: Context): Steps<WordPart[]> {
  const line = reader.line;
  const end = reader.text.indexOf("'", reader.at + 1);
  if (end < 0) throw unmatched("'", line);
  const value = reader.rawUpTo(end + 1).slice(1, -1);
  if (context.quoting === "none") return [{ type: "quoted", value }];
  return (yield* readLate(reader.inner(`'${value}'`, line), INERT_QUOTES)).parts;
}

/** A `$` that a bracket or a quote follows. */
function* readDollar(reader: Reader, context: Context): Steps<WordPart[]> {
  const next = reader.lookahead(2).charAt(1);
  if (next === "{") return [yield* reader.nested(readBracedParameter(reader, context))];
  if (next === "(") return [yield* reader.nested(readDollarParentheses(reader))];
  if (next === "[") return [yield* reader.nested(readBracketArithmetic(reader))];
  if (context.quoting === "double" || context.heredoc) return [readBareDollar(reader, context)];
  const start = reader.at++;
  if (next === "'") return [yield* readAnsiC(reader, context, start)];
  reader.rewrite(start, "");
  return [];
}

/** `$name`, or a `$` that stands for itself. */
function readBareDollar(reader: Reader, context: Context): WordPart {
  reader.at++;
  return readBareParameter(reader) ?? { type: context.quoting === "none" ? "literal" : "quoted", value: "$" };
}

/** Bash turns it into single quotes, which arithmetic keeps. */
function* readAnsiC(reader: Reader, { quoting }: Context, start: number): Steps<WordPart> {
  reader.skip(1);
  let expanded = "";
  for (const { text } of expandEscapesInPieces(readEscapedUpTo(reader, "'"), "ansi-c", reader.options.utf8?.())) {
    if (expanded !== "") yield;
    expanded += detach(text);
  }
  const value = beforeNul(expanded);
  const requoted = singleQuote(value);
  reader.rewrite(start, requoted);
  return { type: "quoted", value: quoting === "arithmetic" ? requoted : value };
}
