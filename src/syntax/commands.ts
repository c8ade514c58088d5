import type { Bytes } from "../base/bytes.ts";
import type { Steps } from "../base/steps.ts";
import type { Argument, Command, FunctionDefinition, SimpleCommand } from "./ast.ts";
import { atCompound, readCompound } from "./compounds.ts";
import { skipNewlines } from "./newlines.ts";
import type { Reader } from "./reader.ts";
import { peekRedirect, readRedirect } from "./redirects.ts";
import { acceptOperator, atWord, expandAlias, expectOperator, peekPlain, skipBlanks, unexpected } from "./tokens.ts";
import { fitted, literalWord } from "./word-parts.ts";
import { type Position, readArgument, readWord } from "./words.ts";

const MISPLACED_KEYWORDS = new Set(["then", "elif", "else", "fi", "do", "done", "esac", "in", "}", "]]", "!"]);
/** Commands whose arguments may be whole assignments, lists included. */
const DECLARATIONS = new Set(["alias", "declare", "eval", "export", "let", "local", "readonly", "typeset"]);
/** A word of these characters is nothing but itself. */
const INERT_CHARS = /[^ \t\n|&;()<>'"\\$`=[~]+/y;

export function readCommand(reader: Reader): Steps<Command> {
  if (atCompound(reader)) return readCompound(reader);
  const keyword = peekPlain(reader) ?? "";
  if (keyword === "function") return reader.nested(readKeywordFunction(reader));
  if (keyword === "coproc") return reader.nested(readCoproc(reader));
  if (MISPLACED_KEYWORDS.has(keyword)) throw unexpected(reader);
  return readSimpleCommand(reader);
}

/** Also reads `name () body`, which begins the same way. */
function* readSimpleCommand(reader: Reader): Steps<Command> {
  const command: SimpleCommand = { type: "simple", line: reader.line, assignments: [], words: [], redirects: [] };
  const { assignments, words, redirects } = command;
  let position: Position = "prefix";
  let mayBeAlias = true;
  let count = 0;
  for (; ; count++) {
    if (reader.due()) yield;
    const previousEnd = reader.at;
    skipBlanks(reader);
    mayBeAlias ||= reader.followsBlankAlias(previousEnd);
    if (mayBeAlias) while (expandAlias(reader)) yield;
    const prefix = peekRedirect(reader);
    if (prefix !== undefined) {
      redirects.push(yield* readRedirect(reader, prefix));
      mayBeAlias = position === "prefix" && assignments.length === 0;
    } else if (atWord(reader)) {
      const word: Argument = acceptInertWord(reader) ?? (yield* readArgument(reader, position));
      // A quoted word is never looked up, so it does not use up the turn that an alias's last blank gives.
      mayBeAlias = position === "prefix" ? word.assignment !== undefined : mayBeAlias && /['"\\]/.test(word.text);
      if (position === "prefix" && word.assignment) assignments.push(word.assignment);
      else if (words.push(word) === 1) position = DECLARATIONS.has(word.text) ? "declaration" : "argument";
    } else {
      break;
    }
    // Bash notes the line once it knows that this is no function, for which it looks one token past a first word.
    if (count === 0 || (count === 1 && assignments.length === 0)) command.line = reader.line;
  }
  if (count === 0) throw unexpected(reader);
  command.assignments = fitted(assignments);
  command.words = fitted(words);
  if (count > 1 || words.length === 0 || !acceptOperator(reader, "(")) return command;
  expectOperator(reader, ")");
  return yield* readFunctionBody(reader, words[0].text, command.line);
}

/** A short cut for most words. */
function acceptInertWord(reader: Reader): Argument | undefined {
  const { run, next } = reader.lookaheadRun(INERT_CHARS);
  if (run === "" || !" \t\n|&;)".includes(next)) return undefined;
  reader.take(INERT_CHARS);
  return literalWord(run);
}

function* readKeywordFunction(reader: Reader): Steps<Command> {
  const line = reader.line;
  reader.skip("function".length);
  const { text: name } = yield* readWord(reader);
  const back = reader.mark();
  if (!(acceptOperator(reader, "(") && acceptOperator(reader, ")"))) back();
  return yield* readFunctionBody(reader, name, line);
}

function* readFunctionBody(reader: Reader, name: Bytes, line: number): Steps<Command> {
  yield* skipNewlines(reader);
  while (expandAlias(reader)) yield;
  if (!atCompound(reader)) throw unexpected(reader);
  const start = reader.at - reader.commentBytes;
  const body = yield* readCompound(reader);
  const size = reader.at - reader.commentBytes - start;
  const definition: FunctionDefinition = { type: "function", line, redirects: [], name, body, size };
  // The body of a here-document may follow the end of the function.
  if (reader.heredocs.length > 0) reader.unmeasured.push(definition);
  return definition;
}

function* readCoproc(reader: Reader): Steps<Command> {
  const line = reader.line;
  reader.skip("coproc".length);
  const name = acceptCoprocName(reader) ?? "COPROC";
  return { type: "coproc", line, redirects: [], name, body: yield* readCommand(reader) };
}

/** A word is a name only if a compound command follows it. */
function acceptCoprocName(reader: Reader): Bytes | undefined {
  const name = peekPlain(reader);
  if (name === undefined || atCompound(reader)) return undefined;
  const back = reader.mark();
  reader.skip(name.length);
  if (atCompound(reader)) return name;
  back();
  return undefined;
}
