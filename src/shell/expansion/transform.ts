import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { escapeSingleQuotes } from "../../base/quoting.ts";
import { expandAnsiC } from "../../format/escapes.ts";
import { needsAnsiC, quoteAnsiC, quoteForReuse, quoteHighBytes } from "../../format/quoting.ts";
import type { Parameter, Transformation } from "../../syntax/ast.ts";
import { FatalError } from "../errors.ts";
import { describeAttributes, describePairs, describeValue } from "../state/describe.ts";
import { type ArrayValue, attributeLetters } from "../state/variable.ts";
import { BATCH_SIZE, forEachChunk, inBatches, joinInBatches, mapChunks, mapItems } from "./batches.ts";
import type { Context, Expander } from "./context.ts";
import { changeCase, changeFirst } from "./letter-case.ts";
import { resolve, type Target } from "./lookup.ts";
import { Items, type Piece } from "./pieces.ts";
import { expandPrompt } from "./prompt.ts";
import { compileSubject, requireSet, type Subject } from "./subject.ts";

type Edit = (text: Bytes, context: Context) => Maybe<Bytes>;

const EDITS: Readonly<Record<Exclude<Transformation, "A" | "a">, Edit>> = {
  Q: quote,
  K: quote,
  k: quote,
  E: (text, { state }) => expandAnsiC(text, state.utf8),
  P: (text, context) => expandPrompt(context, text),
  U: (text, context) => mapChunks(context, text, (chunk) => changeCase(chunk, "upper")),
  u: (text) => changeFirst(text, "upper"),
  L: (text, context) => mapChunks(context, text, (chunk) => changeCase(chunk, "lower")),
};

/** `quoteForReuse`, a chunk at a time. */
function quote(text: Bytes, context: Context): Maybe<Bytes> {
  if (text.length <= BATCH_SIZE) return (context.state.utf8 ? undefined : quoteHighBytes(text)) ?? quoteForReuse(text);
  let isAnsiC = false;
  const scanned = forEachChunk(context, text, (chunk) => {
    isAnsiC ||= needsAnsiC(chunk);
  });
  const inside = (chunk: Bytes): Bytes => (isAnsiC ? quoteAnsiC(chunk).slice(2, -1) : escapeSingleQuotes(chunk));
  return andThen(scanned, () =>
    andThen(mapChunks(context, text, inside), (quoted) => `${isAnsiC ? "$" : ""}'${quoted}'`),
  );
}

/** `${x@Q}` and its kin. */
export function compileTransformation(parameter: Parameter, operator: Transformation | undefined): Expander<Piece> {
  const read = compileSubject(parameter);
  const transform = (context: Context, subject: Subject): Maybe<Piece> => {
    const target = resolve(context, parameter.name);
    if (operator === "a") return attributesOf(target, subject);
    if (operator === "A") return assignmentFor(context, target, subject);
    if (subject === undefined) return "";
    if (!operator) throw new FatalError(`${parameter.text}: bad substitution`);
    const edit = (text: Bytes): Maybe<Bytes> => EDITS[operator](text, context);
    if (typeof subject === "string") return edit(subject);
    const value = context.state.variables.valueOf(target.variable);
    if (typeof value !== "object" || (operator !== "K" && operator !== "k")) return mapItems(context, subject, edit);
    return andThen((operator === "K" ? quotedPairs : pairs)(context, value), (items) => new Items(items, subject.star));
  };
  return (context) => andThen(read(context), (subject) => transform(context, requireSet(context, parameter, subject)));
}

function attributesOf({ variable }: Target, subject: Subject): Piece {
  const letters = attributeLetters(variable?.attributes ?? 0);
  return subject instanceof Items && (variable?.value !== undefined || !variable)
    ? new Items(
        subject.values.map(() => letters),
        subject.star,
      )
    : letters;
}

function assignmentFor(context: Context, { name, variable }: Target, subject: Subject): Maybe<Piece> {
  const value = context.state.variables.valueOf(variable);
  if (subject instanceof Items && typeof value !== "string") {
    const { values, star } = subject;
    if (!variable) return new Items(values.length > 0 ? ["set", "--", ...values.map(quoteForReuse)] : [], star);
    const flags = describeAttributes(variable.attributes);
    return andThen(joinInBatches(context, describeValue(value)), (text) =>
      star ? `declare ${flags} ${name}${text}` : new Items(["declare", flags, name + text], star),
    );
  }
  if (!variable) return "";
  const letters = attributeLetters(variable.attributes);
  const text = subject instanceof Items ? subject.values[0] : subject;
  if (text === undefined) return letters && `declare -${letters} ${name}`;
  return `${letters && `declare -${letters} `}${name}=${quoteForReuse(text)}`;
}

function pairs(context: Context, array: ArrayValue): Maybe<Bytes[]> {
  const keys = array.keys();
  const values = array.values();
  const items: Bytes[] = [];
  const listed = inBatches(context, keys.length, (from, to) => {
    for (let at = from; at < to; at++) items.push(String(keys[at]), values[at]);
    return to;
  });
  return andThen(listed, () => items);
}

function quotedPairs(context: Context, array: ArrayValue): Maybe<Bytes[]> {
  return andThen(joinInBatches(context, describePairs(array)), (text) => (text === "" ? [] : [text]));
}
