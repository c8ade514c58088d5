import type { Steps } from "../base/steps.ts";
import type { Command, Test, Word } from "./ast.ts";
import { PATTERN, REGEX, WORD } from "./contexts.ts";
import { noting, ParseError } from "./errors.ts";
import { skipNewlines } from "./newlines.ts";
import { readText } from "./parts.ts";
import type { Reader } from "./reader.ts";
import { peekRedirect } from "./redirects.ts";
import { markTilde } from "./tilde.ts";
import { acceptKeyword, acceptOperator, atWord, describeToken, isOneOf, peekOperator, peekPlain } from "./tokens.ts";
import { readWord } from "./words.ts";

const UNARY = /^-[a-hknoprstuvwxzGLNORS]$/;
const BINARY = /^(?:==?|!=|=~|[<>]|-(?:eq|ne|lt|le|gt|ge|nt|ot|ef))$/;

/** Reads what follows `[[`. */
export function readConditional(reader: Reader): Steps<Command> {
  return noting("conditional", readUpToBrackets(reader));
}

function* readUpToBrackets(reader: Reader): Steps<Command> {
  const start = reader.line;
  const test = yield* readChain(reader, "or");
  if (acceptKeyword(reader, "]]")) return { type: "conditional", line: reader.line, redirects: [], test };
  if (reader.peek() === "") throw new ParseError("unexpected EOF while looking for `]]'", start, { incomplete: true });
  throw problem(
    reader,
    "syntax error in conditional expression",
    "syntax error in conditional expression: unexpected token %",
  );
}

/** Bash names the next token, in place of the `%`, unless it is an ordinary word. */
function problem(reader: Reader, afterWord: string, afterOther: string): ParseError {
  const token = describeToken(reader);
  const message = atOperand(reader) ? afterWord : afterOther.replace("%", () => `\`${token}'`);
  return new ParseError(message, reader.line, { incomplete: reader.peek() === "" });
}

function atOperand(reader: Reader): boolean {
  // Even here, `3<` begins a redirection.
  return atWord(reader) && peekPlain(reader) !== "]]" && !peekRedirect(reader);
}

function* readChain(reader: Reader, type: "and" | "or"): Steps<Test> {
  const tests: Test[] = [];
  do tests.push(yield* type === "or" ? readChain(reader, "and") : readTerm(reader));
  while (acceptOperator(reader, type === "or" ? "||" : "&&"));
  return tests.length === 1 ? tests[0] : { type, tests };
}

function* readTerm(reader: Reader): Steps<Test> {
  yield* skipNewlines(reader);
  if (acceptKeyword(reader, "!")) return { type: "not", test: yield* reader.nested(readTerm(reader)) };
  const test = yield* acceptOperator(reader, "(") ? reader.nested(readParenthesized(reader)) : readPrimary(reader);
  yield* skipNewlines(reader);
  return test;
}

function* readParenthesized(reader: Reader): Steps<Test> {
  const test = yield* readChain(reader, "or");
  if (!acceptOperator(reader, ")")) throw problem(reader, "expected `)'", "unexpected token %, expected `)'");
  return { type: "parenthesized", test };
}

function* readPrimary(reader: Reader): Steps<Test> {
  if (!atOperand(reader)) throw problem(reader, "", "unexpected token % in conditional command");
  const left = yield* readWord(reader);
  if (UNARY.test(left.text)) {
    if (!atOperand(reader)) throw problem(reader, "", "unexpected argument % to conditional unary operator");
    return { type: "unary", operator: left.text, operand: yield* readWord(reader) };
  }
  const operator = peekOperator(reader) ?? peekPlain(reader) ?? "";
  if (["]]", "&&", "||", ")"].includes(operator)) return { type: "unary", operator: "-n", operand: left };
  if (!BINARY.test(operator)) {
    const expected = "conditional binary operator expected";
    throw problem(reader, expected, `unexpected token %, ${expected}`);
  }
  reader.skip(operator.length);
  return { type: "binary", operator, left, right: yield* readRight(reader, operator) };
}

function* readRight(reader: Reader, operator: string): Steps<Word> {
  if (!atOperand(reader) && !(operator === "=~" && isOneOf(reader.peek(), "(|"))) {
    throw problem(reader, "", "unexpected argument % to conditional binary operator");
  }
  const context = operator === "=~" ? REGEX : operator.endsWith("=") ? PATTERN : WORD;
  return markTilde(yield* readText(reader, context));
}
