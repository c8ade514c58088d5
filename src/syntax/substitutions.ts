import type { Steps } from "../base/steps.ts";
import type { List, Word, WordPart } from "./ast.ts";
import { ARITHMETIC, BRACKET_ARITHMETIC, type Context, DOUBLE } from "./contexts.ts";
import { noting } from "./errors.ts";
import { printSubstitution } from "./printer.ts";
import type { Reader } from "./reader.ts";
import { expectOperator, readEscapedUpTo } from "./tokens.ts";

/** Printing cannot pause, so a longer substitution keeps the layout that it was written in. */
const LONGEST_REPRINTED = 16 * 1024;

/** `$(…)` or `$((…))` */
export function* readDollarParentheses(reader: Reader): Steps<WordPart> {
  reader.skip(2);
  if (reader.peek() !== "(") return { type: "command", body: yield* readCommands(reader) };
  const { at: start, line } = reader;
  const expression = yield* readArithmetic(reader);
  if (expression) return { type: "arithmetic", expression };
  yield* reader.grammar.readText(reader, ARITHMETIC);
  const source = reader.text.slice(start, reader.at);
  reader.skip(1);
  return { type: "deferred", source, line };
}

/** Reads from the second parenthesis of `((` to its match. It was arithmetic if another `)` follows at once. */
export function* readArithmetic(reader: Reader): Steps<Word | undefined> {
  reader.skip(1);
  const expression = yield* reader.grammar.readText(reader, ARITHMETIC);
  reader.skip(1);
  return reader.accept(")") ? expression : undefined;
}

export function* readBracketArithmetic(reader: Reader): Steps<WordPart> {
  reader.skip(2);
  const expression = yield* reader.grammar.readText(reader, BRACKET_ARITHMETIC);
  reader.skip(1);
  return { type: "arithmetic", expression };
}

export function* readProcess(reader: Reader): Steps<WordPart> {
  const operator = reader.peek() === "<" ? "<" : ">";
  reader.skip(2);
  return { type: "process", operator, body: yield* readCommands(reader) };
}

export function readBackquotes(reader: Reader, context: Context): WordPart {
  const { at: start, line } = reader;
  reader.skip(1);
  const text = readEscapedUpTo(reader, "`").replace(/(\\\\)|\\\n/g, "$1");
  reader.rewrite(start, `\`${text}\``);
  return { type: "deferred", source: text.replace(context === DOUBLE ? /\\([$`\\"])/g : /\\([$`\\])/g, "$1"), line };
}

/** Reads up to and over the closing parenthesis. */
function* readCommands(reader: Reader): Steps<List> {
  const { at: start, place } = reader;
  const known = reader.tried?.get(place);
  if (known) {
    reader.at = reader.text.length - known.end;
    reader.rewrite(start, known.text);
    return known.body;
  }
  const waiting = reader.heredocs.length;
  const body = yield* noting("substitution", readNewCommands(reader));
  if (reader.trials > 0 && reader.heredocs.length === waiting) {
    reader.tried ??= new Map();
    reader.tried.set(place, { body, end: reader.place, text: reader.textFrom(start) });
  }
  return body;
}

/** Here-documents that were begun outside wait for a newline there. */
function* readNewCommands(reader: Reader): Steps<List> {
  const { at: start, heredocs: outer } = reader;
  reader.heredocs = [];
  reader.substitutions++;
  const body = yield* reader.grammar.readList(reader);
  expectOperator(reader, ")");
  reader.substitutions--;
  const unread = reader.heredocs;
  if (unread.length > 0) {
    const subject = `${unread.length} unterminated here-document${unread.length > 1 ? "s" : ""}`;
    reader.options.warn?.(`warning: command substitution: ${subject}`, reader.line);
  } else if (reader.at - start <= LONGEST_REPRINTED) {
    reader.rewrite(start, `${printSubstitution(body)})`);
  }
  reader.heredocs = unread.length > 0 ? unread.concat(outer) : outer;
  return body;
}
