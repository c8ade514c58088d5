import { type Bytes, isAscii } from "../../kernel/bytes.ts";
import { andThen } from "../../kernel/maybe.ts";
import type { Parameter, ParameterOperation } from "../../syntax/ast.ts";
import type { Context, Expander } from "./context.ts";
import { changeCase, changeFirst } from "./letter-case.ts";
import type { Piece } from "./pieces.ts";
import { compileSubject, requireSet } from "./subject.ts";
import { compilePattern, compileProtected, compileString, type Pattern } from "./word.ts";

type Operation<Type> = Extract<ParameterOperation, { type: Type }>;
type Edit = (text: Bytes) => Bytes;

/** The operators that take a pattern. On an array they work on each element. */
export function compileTextOperation(
  parameter: Parameter,
  operation: Operation<"trim" | "replace" | "case">,
): Expander<Piece> {
  const read = compileSubject(parameter);
  const editIn =
    operation.type === "trim"
      ? compileTrim(operation)
      : operation.type === "case"
        ? compileCase(operation)
        : compileReplace(operation);
  return (context) =>
    andThen(read(context), (subject) => {
      if (subject === undefined) return requireSet(context, parameter, subject) ?? "";
      return andThen(editIn(context), (edit) => (typeof subject === "string" ? edit(subject) : subject.map(edit)));
    });
}

function compileTrim({ operator, pattern }: Operation<"trim">): Expander<Edit> {
  const patternIn = compilePattern(pattern, "trim");
  const longest = operator.length === 2;
  const trimmer = ({ glob }: Pattern): Edit => {
    if (operator[0] === "#") return (text) => text.slice(Math.max(0, glob.prefix(text, longest)));
    return (text) => {
      const start = glob.suffix(text, longest);
      return start < 0 ? text : text.slice(0, start);
    };
  };
  return (context) => andThen(patternIn(context), trimmer);
}

function compileCase({ operator, pattern }: Operation<"case">): Expander<Edit> {
  const change = operator[0] === "^" ? "upper" : operator[0] === "," ? "lower" : "toggle";
  const apply = operator.length === 2 ? changeCase : changeFirst;
  if (pattern.parts.length === 0)
    return ({ state }) =>
      (text) =>
        apply(text, change, state.utf8 ? undefined : isAscii);
  const patternIn = compilePattern(pattern, "trim");
  return (context) =>
    andThen(patternIn(context), ({ source, glob }): Edit => {
      return (text) => apply(text, change, (char) => source === "" || glob.matches(char));
    });
}

function compileReplace({
  operator,
  pattern,
  replacement = { text: "", parts: [] },
}: Operation<"replace">): Expander<Edit> {
  const patternIn = compilePattern(
    pattern,
    operator === "/" && pattern.parts[0]?.type === "parameter" ? "anchorable" : "match",
  );
  let templateIn: Expander<Bytes> | undefined;
  let textIn: Expander<Bytes> | undefined;
  const replacerIn: Expander<Edit> = (context) => {
    if (context.state.options.patsub_replacement) {
      templateIn ??= compileProtected(replacement, (text) => text.replace(/[\\&]/g, "\\$&"));
      return andThen(templateIn(context), fillingIn);
    }
    textIn ??= compileString(replacement);
    return andThen(textIn(context), (text) => () => text);
  };
  return (context) =>
    andThen(patternIn(context), (compiled) =>
      andThen(
        replacerIn(context),
        (replacer) => (text) => replace(context, text, matchesOf(operator + compiled.anchor, compiled, text), replacer),
      ),
    );
}

/** In a replacement, `&` stands for what matched. */
function fillingIn(template: Bytes): Edit {
  if (!template.includes("&") && !template.includes("\\")) return () => template;
  return (match) => template.replace(/\\[\\&]|&/g, (found) => (found === "&" ? match : found[1]));
}

type Spans = Iterable<readonly [start: number, end: number]>;

function matchesOf(operator: string, { source, glob }: Pattern, text: Bytes): Spans {
  if (operator === "/#") {
    const end = glob.prefix(text, true);
    return end < 0 ? [] : [[0, end]];
  }
  if (operator === "/%") {
    const start = glob.suffix(text, true);
    return start < 0 ? [] : [[start, text.length]];
  }
  if (source === "") return [];
  if (operator === "//") return withoutFinalEmpty(glob.search(text), text);
  const [first] = glob.search(text);
  return first ? [first] : [];
}

function* withoutFinalEmpty(spans: Spans, text: Bytes): Spans {
  for (const span of spans) if (span[0] < text.length || text === "") yield span;
}

function replace(context: Context, text: Bytes, spans: Spans, replacer: Edit): Bytes {
  let result = "";
  let from = 0;
  for (const [start, end] of spans) {
    result += text.slice(from, start) + replacer(text.slice(start, end));
    context.state.system.memory.require(result.length);
    from = end;
  }
  return result + text.slice(from);
}
