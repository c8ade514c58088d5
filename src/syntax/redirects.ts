import type { Bytes } from "../base/bytes.ts";
import type { Steps } from "../base/steps.ts";
import type { Redirect, RedirectOperator, Word } from "./ast.ts";
import type { Reader } from "./reader.ts";
import { markAssignedTildes } from "./tilde.ts";
import { DIGITS, expandFollowingAlias, isOneOf, peekOperator, skipBlanks } from "./tokens.ts";
import { literalWord } from "./word-parts.ts";
import { readArgument, readWord } from "./words.ts";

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
