import type { Bytes } from "../base/bytes.ts";
import type { Redirect, RedirectOperator, Word } from "./ast.ts";
import { HEREDOC } from "./contexts.ts";
import { readLate } from "./parts.ts";
import type { PendingHeredoc, Reader } from "./reader.ts";
import type { Steps } from "./steps.ts";
import { markAssignedTildes } from "./tilde.ts";
import { DIGITS, expandFollowingAlias, isOneOf, peekOperator, skipBlanks } from "./tokens.ts";
import { literalWord, readArgument, readWord } from "./words.ts";

const VARIABLE_CHARS = /[^ \t\n|&;()<>\\]+/y;
const VARIABLE = /^\{[A-Za-z_]\w*(?:\[.+\])?\}$/;
const LARGEST_FD = 2 ** 31 - 1;

/** What stands before the operator, if a redirection comes next: a number, `{name}` or nothing. */
export function peekRedirect(reader: Reader): Bytes | undefined {
  const first = skipBlanks(reader);
  if (isOneOf(first, "<>&")) return /[<>]/.test(peekOperator(reader) ?? "") ? "" : undefined;
  if (!isOneOf(first, "{0123456789")) return undefined;
  const { run, next } = reader.lookaheadRun(first === "{" ? VARIABLE_CHARS : DIGITS);
  if (!isOneOf(next, "<>") || reader.lookahead(run.length + 2).endsWith("(")) return undefined;
  return (first === "{" ? VARIABLE.test(run) : Number(run) <= LARGEST_FD) ? run : undefined;
}

export function* readRedirect(reader: Reader, prefix: Bytes): Steps<Redirect> {
  reader.skip(prefix.length);
  const operator = peekOperator(reader) as RedirectOperator;
  reader.skip(operator.length);
  const redirect: Redirect = { operator, target: yield* readTarget(reader, operator) };
  if (prefix.startsWith("{")) redirect.variable = prefix.slice(1, -1);
  else if (prefix !== "") redirect.fd = Number(prefix);
  if (operator === "<<" || operator === "<<-") {
    const { text } = redirect.target;
    const heredoc = { delimiter: removeQuotes(text), body: { text: "", parts: [] } };
    redirect.heredoc = heredoc;
    reader.heredocs.push({ heredoc, quoted: /['"\\]/.test(text), stripTabs: operator === "<<-" });
  }
  return redirect;
}

function* readTarget(reader: Reader, operator: RedirectOperator): Steps<Word> {
  yield* expandFollowingAlias(reader);
  if (operator.endsWith("&") && reader.accept("-")) return literalWord("-");
  return operator === "<<<" ? markAssignedTildes(yield* readWord(reader)) : yield* readArgument(reader, "argument");
}

function removeQuotes(text: Bytes): Bytes {
  let quote = "";
  return text.replace(/\\?[\s\S]/g, (piece) => {
    if (piece.length === 2 && quote !== "'") return quote === "" || '$`"\\'.includes(piece[1]) ? piece[1] : piece;
    const char = piece[piece.length - 1];
    if (quote === "" ? !isOneOf(char, "'\"") : char !== quote) return piece;
    quote = quote === "" ? char : "";
    return piece.slice(0, -1);
  });
}

/** Reads the bodies that are due once a newline has been read. */
export function* readHeredocBodies(reader: Reader): Steps<void> {
  const due = reader.heredocs;
  reader.heredocs = [];
  for (const pending of due) {
    const line = reader.line - 1;
    const text = yield* readBody(reader, pending, line);
    pending.heredoc.body = pending.quoted
      ? { text, parts: [{ type: "quoted", value: text }] }
      : { text, parts: (yield* readLate(reader.inner(text, line), HEREDOC)).parts };
  }
}

function* readBody(reader: Reader, pending: PendingHeredoc, opened: number): Steps<Bytes> {
  const { delimiter } = pending.heredoc;
  let body = "";
  while (reader.at < reader.text.length) {
    if (reader.due()) yield;
    if (pending.stripTabs) while (reader.text[reader.at] === "\t") reader.at++;
    const start = reader.at;
    const line = readBodyLine(reader, pending.quoted);
    if (line === delimiter) return body;
    if (reader.substitutions > 0 && line.startsWith(delimiter) && line.includes(")", delimiter.length)) {
      reader.at = start + delimiter.length;
      break;
    }
    body += `${line}\n`;
  }
  const warning = `here-document at line ${opened} delimited by end-of-file (wanted \`${delimiter}')`;
  reader.options.warn?.(`warning: ${warning}`, reader.line - (reader.at < reader.text.length ? 0 : 1));
  return body;
}

function readBodyLine(reader: Reader, quoted: boolean): Bytes {
  let line = "";
  for (;;) {
    const piece = reader.rawUpTo(reader.lineEnd());
    reader.rawUpTo(reader.at + 1);
    if (quoted || !endsInEscape(piece)) return line + piece;
    line += piece.slice(0, -1);
  }
}

/** Whether the last character is a backslash that no other one escapes. */
export function endsInEscape(text: Bytes): boolean {
  let count = 0;
  while (text[text.length - 1 - count] === "\\") count++;
  return count % 2 === 1;
}
