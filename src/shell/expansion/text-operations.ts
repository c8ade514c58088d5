import { type Bytes, detach, isAscii } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { andThen, repeat } from "../../base/maybe.ts";
import type { Parameter, ParameterOperation } from "../../syntax/ast.ts";
import { BATCH_SIZE, BATCH_WORK, mapChunks, mapItems } from "./batches.ts";
import { andThenWith, type Context, type Expander, type WordCompiler } from "./context.ts";
import { changeCase, changeFirst } from "./letter-case.ts";
import type { Items, Piece } from "./pieces.ts";
import { compileSubject, requireSet, type Subject } from "./subject.ts";
import type { Pattern } from "./word.ts";

type Operation<Type> = Extract<ParameterOperation, { type: Type }>;
type Edit = (text: Bytes) => Maybe<Bytes>;
type Replacer = (match: Bytes) => Bytes;

/** bash measures such a pattern wrongly, and so never finds it. */
const NEVER_FOUND = /^[^*]*\[[!^]\][^*]*$/;

/** The operators that take a pattern. On an array they work on each element. */
export function compileTextOperation(
  words: WordCompiler,
  parameter: Parameter,
  operation: Operation<"trim" | "replace" | "case">,
): Expander<Piece> {
  const read = compileSubject(parameter);
  const editIn =
    operation.type === "trim"
      ? compileTrim(words, operation)
      : operation.type === "case"
        ? compileCase(words, operation)
        : compileReplace(words, operation);
  const editSubject = (context: Context, subject: Subject): Maybe<Piece> => {
    if (subject === undefined) return requireSet(context, parameter, subject) ?? "";
    const edit = editIn(context);
    if (typeof subject === "string" && subject.length <= BATCH_SIZE && typeof edit === "function") return edit(subject);
    return editSlowly(context, subject, edit);
  };
  return (context) => andThenWith(context, read(context), editSubject);
}

function editSlowly(context: Context, subject: Bytes | Items, pending: Maybe<Edit>): Maybe<Piece> {
  return andThen(pending, (edit): Maybe<Piece> => {
    if (typeof subject !== "string") return mapItems(context, subject, edit);
    return andThen(context.process.tick(), () => edit(subject));
  });
}

function compileTrim(words: WordCompiler, { operator, pattern }: Operation<"trim">): Expander<Edit> {
  const patternIn = words.compilePattern(pattern, "trim");
  const longest = operator.length === 2;
  const trimmer = ({ glob }: Pattern): Edit => {
    if (operator[0] === "#") return (text) => text.slice(Math.max(0, glob.prefix(text, longest)));
    return (text) => {
      const start = glob.suffix(text, longest);
      return start < 0 ? text : text.slice(0, start);
    };
  };
  let last: { pattern: Pattern; edit: Edit } | undefined;
  const editFor = (compiled: Pattern): Edit => {
    if (last?.pattern !== compiled) last = { pattern: compiled, edit: trimmer(compiled) };
    return last.edit;
  };
  return (context) => andThen(patternIn(context), editFor);
}

function compileCase(words: WordCompiler, { operator, pattern }: Operation<"case">): Expander<Edit> {
  const change = operator[0] === "^" ? "upper" : operator[0] === "," ? "lower" : "toggle";
  const changer = (context: Context, matches: ((char: Bytes) => boolean) | undefined): Edit => {
    if (operator.length === 1) return (text) => changeFirst(text, change, matches);
    return (text) => mapChunks(context, text, (chunk) => changeCase(chunk, change, matches));
  };
  if (pattern.parts.length === 0) return (context) => changer(context, context.state.utf8 ? undefined : isAscii);
  const patternIn = words.compilePattern(pattern, "trim");
  return (context) =>
    andThen(patternIn(context), ({ source, glob }) => changer(context, (char) => source === "" || glob.matches(char)));
}

function compileReplace(
  words: WordCompiler,
  { operator, pattern, replacement = { text: "", parts: [] } }: Operation<"replace">,
): Expander<Edit> {
  const patternIn = words.compilePattern(
    pattern,
    operator === "/" && pattern.parts[0]?.type === "parameter" ? "anchorable" : "match",
  );
  let templateIn: Expander<Bytes> | undefined;
  let textIn: Expander<Bytes> | undefined;
  const replacerIn: Expander<Replacer> = (context) => {
    if (context.state.options.patsub_replacement) {
      templateIn ??= words.compileProtected(replacement, (text) => text.replace(/[\\&]/g, "\\$&"));
      return andThen(templateIn(context), fillingIn);
    }
    textIn ??= words.compileString(replacement);
    return andThen(textIn(context), (text) => () => text);
  };
  const editor = (context: Context, compiled: Pattern): Maybe<Edit> =>
    andThen(replacerIn(context), (replacer) => (text) => {
      const { glob } = compiled;
      if (operator === "//" && glob.literal && text.length <= BATCH_SIZE) {
        return replaceLiteral(context, text, glob.literal, replacer(glob.literal));
      }
      return replace(context, text, matchesOf(operator + compiled.anchor, compiled, text), replacer, operator === "//");
    });
  return (context) => andThenWith(context, patternIn(context), editor);
}

function replaceLiteral(context: Context, text: Bytes, sought: Bytes, replacement: Bytes): Bytes {
  let result = "";
  let from = 0;
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, from)) {
    result += text.slice(from, at) + replacement;
    context.state.system.memory.requireValue(result.length);
    from = at + sought.length;
  }
  return result + text.slice(from);
}

/** In a replacement, `&` stands for what matched. */
function fillingIn(template: Bytes): Replacer {
  if (!template.includes("&") && !template.includes("\\")) return () => template;
  // No value holds a NUL.
  const around = template.replace(/\\[\\&]|&/g, (found) => found[1] ?? "\0").split("\0");
  return (match) => around.join(match);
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
  if (source === "" || (source.includes("[") && NEVER_FOUND.test(source))) return [];
  if (operator === "//") return glob.search(text);
  const [first] = glob.search(text);
  return first ? [first] : [];
}

function replace(context: Context, text: Bytes, spans: Spans, replacer: Replacer, isGlobal: boolean): Maybe<Bytes> {
  const remaining = spans[Symbol.iterator]();
  let result = "";
  let from = 0;
  const replaceBatch = (): Maybe<boolean> => {
    let batch = "";
    for (let count = 0; count < BATCH_SIZE; count++) {
      const next = remaining.next();
      // An empty match at the end of some text counts only if it was asked for.
      if (next.done || (isGlobal && next.value[0] === text.length && text !== "")) {
        result += batch + text.slice(from);
        return false;
      }
      const [start, end] = next.value;
      batch += text.slice(from, start) + replacer(text.slice(start, end));
      context.state.system.memory.requireValue(result.length + batch.length);
      from = end;
    }
    result += detach(batch);
    return andThen(context.process.tick(BATCH_WORK), () => true);
  };
  return andThen(repeat(replaceBatch), () => result);
}
