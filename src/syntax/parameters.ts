import type { Bytes } from "../base/bytes.ts";
import { completeNow, type Steps } from "../base/steps.ts";
import type { Parameter, ParameterOperation, Subscript, Transformation, Word, WordPart } from "./ast.ts";
import {
  type Context,
  HEREDOC_OPERAND,
  OPERAND,
  PARAMETER_SUBSCRIPT,
  QUOTED_OPERAND,
  SEARCH_OPERAND,
  SLICE_LENGTH,
  SLICE_OFFSET,
  WHOLE_ARITHMETIC,
} from "./contexts.ts";
import { Reader } from "./reader.ts";
import { markTilde } from "./tilde.ts";
import { DIGITS, isName, isOneOf, NAME_CHARS } from "./tokens.ts";
import { appendAll, badSubstitution } from "./word-parts.ts";

const SPECIAL_NAMES = "@*#?-$!";
/** It holds no expansion and no quotes. */
const PLAIN_SUBSCRIPT = /^[\w@*+-]{1,64}$/;
const DEFAULTS = ["-", "=", "?", "+"] as const;
const TRIMS = ["##", "#", "%%", "%"] as const;
const REPLACEMENTS = ["//", "/#", "/%", "/"] as const;
const CASES = ["^^", "^", ",,", ",", "~~", "~"] as const;
const TRANSFORMATIONS: readonly Transformation[] = ["Q", "E", "P", "A", "K", "a", "k", "U", "u", "L"];

/** Reads what follows the `$` of `$name`, if it is a name. */
export function readBareParameter(reader: Reader): Parameter | undefined {
  const first = reader.peek();
  const name = isOneOf(first, `${SPECIAL_NAMES}0123456789`) ? reader.rawUpTo(reader.at + 1) : reader.take(NAME_CHARS);
  return name === "" ? undefined : { type: "parameter", text: `$${name}`, name, indirect: false };
}

export function* readBracedParameter(reader: Reader, context: Context): Steps<WordPart> {
  const start = reader.at;
  reader.skip(2);
  const parameter = yield* readInsideBraces(reader, context);
  const valid = parameter !== undefined && reader.peek() === "}";
  if (!valid) yield* reader.grammar.readText(reader, OPERAND);
  reader.skip(1);
  if (!valid) return badSubstitution();
  parameter.text = reader.textFrom(start);
  return parameter;
}

/** The arithmetic reading is made on demand: making both would double the work at each level of nesting. */
export function subscriptOf(key: Word, reader: Reader): Subscript {
  if (PLAIN_SUBSCRIPT.test(key.text)) {
    return { text: key.text, key, index: { text: key.text, parts: [{ type: "quoted", value: key.text }] } };
  }
  const options = { line: reader.line, maxDepth: reader.options.maxDepth };
  const { grammar } = reader;
  let index: Word | undefined;
  return {
    text: key.text,
    key,
    get index(): Word {
      index ??= completeNow(grammar.readLate(new Reader(grammar, key.text, options), WHOLE_ARITHMETIC));
      return index;
    },
  };
}

function* readInsideBraces(reader: Reader, context: Context): Steps<Parameter | undefined> {
  const head = reader.lookahead(3);
  const measured = /^#(?:\w|[@*#?$!-]\})/.test(head);
  const indirect = /^![\w@*#?]/.test(head);
  if (measured || indirect) reader.skip(1);
  const name = readName(reader);
  if (name === "" || /^#[%:=+/]\}/.test(head)) return undefined;
  const parameter: Parameter = { type: "parameter", text: "", name, indirect };
  if (isName(name)) {
    if (indirect && /^[@*]\}/.test(reader.lookahead(2))) {
      const selector = reader.peek() === "@" ? "@" : "*";
      reader.skip(1);
      return { ...parameter, indirect: false, operation: { type: "names", selector } };
    }
    if (reader.accept("[")) {
      const key = yield* reader.grammar.readText(reader, PARAMETER_SUBSCRIPT);
      if (!reader.accept("]") || key.text === "") return undefined;
      parameter.subscript = subscriptOf(key, reader);
      if (indirect && /^[@*]$/.test(key.text) && reader.peek() === "}") {
        return { ...parameter, indirect: false, operation: { type: "keys" } };
      }
    }
  }
  if (!measured && reader.peek() === "}") return parameter;
  parameter.operation = measured ? { type: "length" } : yield* readOperation(reader, context);
  return parameter.operation && parameter;
}

function readName(reader: Reader): Bytes {
  if (!isOneOf(reader.peek(), SPECIAL_NAMES)) return reader.take(DIGITS) || reader.take(NAME_CHARS);
  return /^\$[({]/.test(reader.lookahead(2)) ? "" : reader.rawUpTo(reader.at + 1);
}

function acceptOneOf<T extends string>(reader: Reader, choices: readonly T[]): T | undefined {
  return choices.find((choice) => reader.accept(choice));
}

function* readOperation(reader: Reader, context: Context): Steps<ParameterOperation | undefined> {
  const colon = reader.accept(":");
  const operator = acceptOneOf(reader, DEFAULTS);
  if (operator) {
    const quoted = context.heredoc ? HEREDOC_OPERAND : QUOTED_OPERAND;
    const word = yield* readOperand(reader, context.quoting === "none" ? OPERAND : quoted);
    return { type: "default", operator, colon, word };
  }
  if (colon) return yield* readSlice(reader);
  const trim = acceptOneOf(reader, TRIMS);
  if (trim) return { type: "trim", operator: trim, pattern: yield* readOperand(reader, OPERAND) };
  const replacement = acceptOneOf(reader, REPLACEMENTS);
  if (replacement) return yield* readReplacement(reader, replacement);
  const change = acceptOneOf(reader, CASES);
  if (change) return { type: "case", operator: change, pattern: yield* readOperand(reader, OPERAND) };
  if (!reader.accept("@")) return undefined;
  const { text } = yield* reader.grammar.readText(reader, OPERAND);
  return { type: "transform", operator: TRANSFORMATIONS.find((known) => known === text) };
}

function* readOperand(reader: Reader, context: Context): Steps<Word> {
  return markTilde(yield* reader.grammar.readText(reader, context));
}

function* readSlice(reader: Reader): Steps<ParameterOperation | undefined> {
  if (reader.peek() === "}") return undefined;
  const offset = yield* reader.grammar.readText(reader, SLICE_OFFSET);
  if (!reader.accept(":")) return { type: "slice", offset };
  return { type: "slice", offset, length: yield* reader.grammar.readText(reader, SLICE_LENGTH) };
}

function* readReplacement(reader: Reader, operator: (typeof REPLACEMENTS)[number]): Steps<ParameterOperation> {
  // `${x///}` removes slashes.
  const leadingSlash = operator === "//" && reader.accept("/");
  let pattern = yield* reader.grammar.readText(reader, SEARCH_OPERAND);
  if (leadingSlash) {
    pattern = { text: `/${pattern.text}`, parts: appendAll([{ type: "literal", value: "/" }], pattern.parts) };
  }
  const replacement = reader.accept("/") ? yield* readOperand(reader, OPERAND) : undefined;
  return { type: "replace", operator, pattern: markTilde(pattern), replacement };
}
