import type { Bytes } from "../base/bytes.ts";
import type { Steps } from "../base/steps.ts";
import { ParseError, unmatched } from "./errors.ts";
import type { Reader } from "./reader.ts";

// What comes next in the source. There is no token stream: how a word is read depends on where it stands.

export const NAME_CHARS = /\w+/y;
export const DIGITS = /\d+/y;
export const BLANKS = /[ \t]+/y;
const PLAIN_CHARS = /[^ \t\n|&;()<>'"\\$`]+/y;
const ROUGH_WORD = /^(?:[^ \t\n|&;()<>'"]|'[^']*'|"[^"]*")+/;
const OPERATOR = /^(?:;;&|;;|;&|&&|\|\||\|&|&>>|&>|<<<|<<-|<<|<&|<>|>>|>&|>\||[<>](?!\()|[\n|&;()])/;
const OPERATOR_STARTS = "\n|&;()<>";
export const METACHARACTERS = ` \t${OPERATOR_STARTS}`;
export const EXTGLOB_PREFIXES = "?*+@!";
const LONGEST_TOKEN_SHOWN = 256;

export function isName(text: Bytes): boolean {
  return text !== "" && nameLength(text) === text.length;
}

/** The name that `text` begins with, or "". */
export function leadingName(text: Bytes): Bytes {
  return text.slice(0, nameLength(text));
}

/** Names are short, and a regular expression takes longer to start than this does to finish. */
function nameLength(text: Bytes): number {
  let length = 0;
  for (; length < text.length; length++) {
    const code = text.charCodeAt(length);
    const isLetter = ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a) || code === 0x5f;
    if (!isLetter && !(length > 0 && code >= 0x30 && code <= 0x39)) break;
  }
  return length;
}

/** Like `includes`, but false for the "" that stands for the end. */
export function isOneOf(char: string, chars: string): boolean {
  const code = char.charCodeAt(0);
  for (let at = 0; at < chars.length; at++) if (chars.charCodeAt(at) === code) return true;
  return false;
}

/** Skips blanks and a comment, up to a token, and gives its first character. */
export function skipBlanks(reader: Reader): string {
  let next = reader.peek();
  for (; next === " " || next === "\t"; next = reader.peek()) reader.at++;
  if (next !== "#") return next;
  reader.commentBytes += reader.rawUpTo(reader.lineEnd()).length;
  return reader.peek();
}

/** The next token if it is an operator or a newline. */
export function peekOperator(reader: Reader): string | undefined {
  const first = skipBlanks(reader);
  if (first === "\n" || first === "(" || first === ")") return first;
  return isOneOf(first, OPERATOR_STARTS) ? OPERATOR.exec(reader.lookahead(3))?.[0] : undefined;
}

export function acceptOperator(reader: Reader, operator: string): boolean {
  return peekOperator(reader) === operator && reader.accept(operator);
}

export function expectOperator(reader: Reader, operator: string): void {
  if (!acceptOperator(reader, operator)) throw unexpected(reader);
}

export function atWord(reader: Reader): boolean {
  return peekOperator(reader) === undefined && reader.peek() !== "";
}

/** The next token if it is a word without quotes or expansions: only those are reserved words or aliases. */
export function peekPlain(reader: Reader): Bytes | undefined {
  skipBlanks(reader);
  if (reader.plainAt !== reader.at) reader.plain = readPlain(reader);
  reader.plainAt = reader.at;
  return reader.plain;
}

function readPlain(reader: Reader): Bytes | undefined {
  const { run, next } = reader.lookaheadRun(PLAIN_CHARS);
  if (run === "" || !METACHARACTERS.includes(next)) return undefined;
  const opensGroup = next === "(" && EXTGLOB_PREFIXES.includes(run[run.length - 1]) && reader.options.extglob?.();
  return opensGroup ? undefined : run;
}

export function acceptKeyword(reader: Reader, keyword: string): boolean {
  return peekPlain(reader) === keyword && reader.accept(keyword);
}

export function expectKeyword(reader: Reader, keyword: string): void {
  if (!acceptKeyword(reader, keyword)) throw unexpected(reader);
}

/** Expands the next word if it is an alias, and says whether it was. */
export function expandAlias(reader: Reader): boolean {
  const name = reader.options.aliases?.() && peekPlain(reader);
  return name !== undefined && reader.expandAlias(name);
}

/** After an alias that ends in a blank, the next word may be an alias too. Call it right after a word. */
export function* expandFollowingAlias(reader: Reader): Steps<void> {
  const previousEnd = reader.at;
  skipBlanks(reader);
  if (reader.followsBlankAlias(previousEnd)) while (expandAlias(reader)) yield;
}

/** The next token, as an error message names it. */
export function describeToken(reader: Reader): Bytes {
  const operator = peekOperator(reader);
  if (operator) return operator === "\n" ? "newline" : operator;
  const ahead = reader.lookahead(LONGEST_TOKEN_SHOWN);
  return ROUGH_WORD.exec(ahead)?.[0] ?? (ahead[0] || "EOF");
}

/** The error for a next token that cannot stand where it does. */
export function unexpected(reader: Reader): ParseError {
  if (skipBlanks(reader) === "") {
    if (reader.substitutions > 0) return unmatched(")", reader.line);
    return new ParseError("syntax error: unexpected end of file", reader.line, { incomplete: true });
  }
  const lineStart = reader.at === 0 ? 0 : reader.text.lastIndexOf("\n", reader.at - 1) + 1;
  const sequel = `\`${reader.text.slice(lineStart, reader.lineEnd())}'`;
  return new ParseError(`syntax error near unexpected token \`${describeToken(reader)}'`, reader.line, { sequel });
}

/** Reads raw text up to a `closer` that has no backslash before it, and skips that. */
export function readEscapedUpTo(reader: Reader, closer: string): Bytes {
  const { text } = reader;
  let end = reader.at;
  while (end < text.length && text[end] !== closer) end += text[end] === "\\" ? 2 : 1;
  if (end >= text.length) throw unmatched(closer, reader.line);
  return reader.rawUpTo(end + 1).slice(0, -1);
}
