import type { Steps } from "../base/steps.ts";
import type { Command, List, Pipeline, Statement } from "./ast.ts";
import { readCommand } from "./commands.ts";
import { acceptNewline } from "./newlines.ts";
import type { Reader } from "./reader.ts";
import { acceptKeyword, expandAlias, peekOperator, peekPlain, unexpected } from "./tokens.ts";
import { fitted, literalWord } from "./word-parts.ts";

const CLOSING_OPERATORS = new Set([")", ";;", ";&", ";;&"]);
const CLOSING_KEYWORDS = new Set(["then", "elif", "else", "fi", "do", "done", "esac", "}"]);

/** Reads up to the newline that ends a command at the top level, and any here-documents after it. */
export function* readCompleteCommand(reader: Reader): Steps<List | undefined> {
  yield* skipToCommand(reader);
  if (reader.peek() === "") return undefined;
  const list: List = [];
  for (;;) {
    const statement = yield* readStatement(reader);
    list.push(statement);
    if (statement.separator === ";" || statement.separator === "&") {
      while (expandAlias(reader)) yield;
      if (!(yield* acceptNewline(reader)) && reader.peek() !== "") continue;
    } else if (statement.separator === "" && reader.peek() !== "") {
      throw unexpected(reader);
    }
    return list;
  }
}

/** Reads statements, perhaps none, up to whatever closes the construct that they are in. */
export function* readList(reader: Reader): Steps<List> {
  const list: List = [];
  do {
    yield* skipToCommand(reader);
    if (atEndOfList(reader)) break;
    list.push(yield* readStatement(reader));
  } while (list[list.length - 1].separator !== "");
  return list;
}

/** Skips empty lines, and expands aliases, which may stand for anything or for nothing. */
function* skipToCommand(reader: Reader): Steps<void> {
  for (;;) {
    if (peekOperator(reader) === "\n") yield* acceptNewline(reader);
    else if (expandAlias(reader)) yield;
    else return;
  }
}

function atEndOfList(reader: Reader): boolean {
  const operator = peekOperator(reader);
  if (operator) return CLOSING_OPERATORS.has(operator);
  return reader.peek() === "" || CLOSING_KEYWORDS.has(peekPlain(reader) ?? "");
}

function* readStatement(reader: Reader): Steps<Statement> {
  const statement: Statement = { first: yield* readPipeline(reader), rest: [], separator: "" };
  let operator = peekOperator(reader);
  while (operator === "&&" || operator === "||") {
    reader.skip(2);
    yield* skipToCommand(reader);
    statement.rest.push({ operator, pipeline: yield* readPipeline(reader) });
    operator = peekOperator(reader);
  }
  if (operator === ";" || operator === "&" || operator === "\n") {
    statement.separator = operator;
    if (operator === "\n") yield* acceptNewline(reader);
    else reader.skip(1);
  }
  return statement;
}

function* readPipeline(reader: Reader): Steps<Pipeline> {
  const pipeline: Pipeline = { commands: [], negated: false, line: reader.line };
  while (acceptPrefix(reader, pipeline)) {
    while (expandAlias(reader)) yield;
    if (reader.due()) yield;
    const operator = peekOperator(reader);
    if (operator === ";" || operator === "\n") return pipeline;
  }
  for (;;) {
    const command = yield* readCommand(reader);
    pipeline.commands.push(command);
    const operator = peekOperator(reader);
    if (operator !== "|" && operator !== "|&") break;
    if (operator === "|&") joinStandardError(command);
    reader.skip(operator.length);
    yield* skipToCommand(reader);
  }
  pipeline.commands = fitted(pipeline.commands);
  return pipeline;
}

/** Reads a `!` or a `time`. */
function acceptPrefix(reader: Reader, pipeline: Pipeline): boolean {
  const keyword = peekPlain(reader);
  if (keyword !== "!" && keyword !== "time") return false;
  reader.skip(keyword.length);
  if (keyword === "!") {
    pipeline.negated = !pipeline.negated;
  } else {
    pipeline.timed ??= "default";
    if (acceptKeyword(reader, "-p")) pipeline.timed = "posix";
    if (acceptKeyword(reader, "--")) pipeline.timed = "posix";
  }
  return true;
}

function joinStandardError(command: Command): void {
  command.redirects.push({ operator: ">&", fd: 2, target: literalWord("1") });
}
