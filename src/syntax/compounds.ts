import type { Steps } from "../base/steps.ts";
import type { CaseClause, Command, For, If, List, Redirect, Word } from "./ast.ts";
import { readConditional } from "./conditionals.ts";
import { LOOP_ARITHMETIC } from "./contexts.ts";
import { ParseError } from "./errors.ts";
import { skipNewlines } from "./newlines.ts";
import { readText } from "./parts.ts";
import type { Reader } from "./reader.ts";
import { peekRedirect, readRedirect } from "./redirects.ts";
import { readArithmetic } from "./substitutions.ts";
import {
  acceptKeyword,
  acceptOperator,
  atWord,
  BLANKS,
  expandFollowingAlias,
  expectKeyword,
  expectOperator,
  peekOperator,
  peekPlain,
  skipBlanks,
  unexpected,
} from "./tokens.ts";
import { readArgument, readWord } from "./words.ts";

const OPENERS = new Set(["{", "[[", "if", "while", "until", "for", "select", "case"]);

export function atCompound(reader: Reader): boolean {
  return skipBlanks(reader) === "(" || OPENERS.has(peekPlain(reader) ?? "");
}

/** Reads a compound command and its redirections. */
export function* readCompound(reader: Reader): Steps<Command> {
  const command = yield* reader.nested(readBareCompound(reader));
  for (let prefix = peekRedirect(reader); prefix !== undefined; prefix = peekRedirect(reader)) {
    command.redirects.push(yield* readRedirect(reader, prefix));
  }
  // After a redirection, a word is not reserved.
  if (command.redirects.length > 0 && atWord(reader)) throw unexpected(reader);
  return command;
}

function readBareCompound(reader: Reader): Steps<Command> {
  const opener: string = peekPlain(reader) ?? "(";
  reader.skip(opener.length);
  switch (opener) {
    case "(":
      return readParentheses(reader);
    case "{":
      return readGroup(reader);
    case "[[":
      return readConditional(reader);
    case "if":
      return readIf(reader);
    case "while":
    case "until":
      return readLoop(reader, opener);
    case "for":
    case "select":
      return readFor(reader, opener);
    default:
      return readCase(reader);
  }
}

function base(reader: Reader): { line: number; redirects: Redirect[] } {
  return { line: reader.line, redirects: [] };
}

/** Reads at least one statement, and then `closer` if one is given. */
function* readBody(reader: Reader, closer?: string): Steps<List> {
  const body = yield* reader.grammar.readList(reader);
  if (body.length === 0) throw unexpected(reader);
  if (closer) expectKeyword(reader, closer);
  return body;
}

/** `((` is arithmetic if it ends in `))`, and otherwise two subshells. What was found once is not tried again. */
function* readParentheses(reader: Reader): Steps<Command> {
  const doubled = reader.peek() === "(";
  const place = reader.place;
  if (doubled && !reader.plainParentheses?.has(place)) {
    const back = reader.mark();
    reader.trials++;
    const expression = yield* readArithmetic(reader);
    reader.trials--;
    if (expression) return { type: "arithmetic", ...base(reader), expression };
    reader.plainParentheses ??= new Set();
    reader.plainParentheses.add(place);
    back();
  }
  const body = yield* readBody(reader);
  expectOperator(reader, ")");
  return { type: "subshell", ...base(reader), body };
}

function* readGroup(reader: Reader): Steps<Command> {
  const body = yield* readBody(reader, "}");
  return { type: "group", ...base(reader), body };
}

function* readIf(reader: Reader): Steps<Command> {
  const branches: If["branches"] = [];
  do {
    const condition = yield* readBody(reader, "then");
    branches.push({ condition, body: yield* readBody(reader) });
  } while (acceptKeyword(reader, "elif"));
  const otherwise = acceptKeyword(reader, "else") ? yield* readBody(reader) : undefined;
  expectKeyword(reader, "fi");
  return { type: "if", ...base(reader), branches, otherwise };
}

function* readLoop(reader: Reader, type: "while" | "until"): Steps<Command> {
  const condition = yield* readBody(reader, "do");
  const body = yield* readBody(reader, "done");
  return { type, ...base(reader), condition, body };
}

function* readFor(reader: Reader, type: For["type"]): Steps<Command> {
  yield* expandFollowingAlias(reader);
  if (type === "for" && reader.accept("((")) return yield* readArithmeticFor(reader);
  const { text: name } = yield* readWord(reader);
  const start = base(reader);
  const words = yield* readForWords(reader);
  return { type, ...start, name, words, body: yield* readForBody(reader) };
}

function* readForWords(reader: Reader): Steps<Word[]> {
  yield* expandFollowingAlias(reader);
  const ended = acceptOperator(reader, ";");
  yield* skipNewlines(reader);
  if (ended || !acceptKeyword(reader, "in")) {
    const parts: Word["parts"] = [{ type: "parameter", text: "$@", name: "@", indirect: false }];
    return [{ text: '"$@"', parts: [{ type: "double", parts }] }];
  }
  const words: Word[] = [];
  for (;;) {
    yield* expandFollowingAlias(reader);
    if (!atWord(reader)) break;
    words.push(yield* readArgument(reader, "argument"));
  }
  if (!acceptOperator(reader, ";") && peekOperator(reader) !== "\n") throw unexpected(reader);
  return words;
}

function* readForBody(reader: Reader): Steps<List> {
  yield* skipNewlines(reader);
  if (acceptKeyword(reader, "{")) return yield* readBody(reader, "}");
  expectKeyword(reader, "do");
  return yield* readBody(reader, "done");
}

function* readArithmeticFor(reader: Reader): Steps<Command> {
  const start = base(reader);
  const from = reader.at;
  const expressions: Word[] = [];
  do {
    reader.take(BLANKS);
    const expression = yield* readText(reader, LOOP_ARITHMETIC);
    expressions.push(expression.text === "" ? { text: "1", parts: [{ type: "quoted", value: "1" }] } : expression);
  } while (reader.accept(";"));
  if (!reader.accept("))")) throw unexpected(reader);
  if (expressions.length !== 3) {
    const problem = expressions.length < 3 ? "arithmetic expression required" : "`;' unexpected";
    const sequel = `syntax error: \`((${reader.textFrom(from)}'`;
    throw new ParseError(`syntax error: ${problem}`, start.line, { sequel });
  }
  const [init, test, step] = expressions;
  acceptOperator(reader, ";");
  return { type: "arithmetic-for", ...start, init, test, step, body: yield* readForBody(reader) };
}

function* readCase(reader: Reader): Steps<Command> {
  const subject = yield* readWord(reader);
  const start = base(reader);
  const clauses: CaseClause[] = [];
  yield* skipNewlines(reader);
  expectKeyword(reader, "in");
  for (;;) {
    yield* skipNewlines(reader);
    if (peekPlain(reader) === "esac") break;
    const patterns = yield* readPatterns(reader);
    const body = yield* reader.grammar.readList(reader);
    const operator = peekOperator(reader);
    const terminated = operator === ";;" || operator === ";&" || operator === ";;&";
    clauses.push({ patterns, body, terminator: terminated ? operator : ";;" });
    if (!terminated) break;
    reader.skip(operator.length);
  }
  expectKeyword(reader, "esac");
  return { type: "case", ...start, subject, clauses };
}

function* readPatterns(reader: Reader): Steps<Word[]> {
  const patterns: Word[] = [];
  acceptOperator(reader, "(");
  do patterns.push(yield* readWord(reader));
  while (acceptOperator(reader, "|"));
  expectOperator(reader, ")");
  return patterns;
}
