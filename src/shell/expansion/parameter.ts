import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Parameter, ParameterOperation } from "../../syntax/ast.ts";
import { isName } from "../../syntax/index.ts";
import { formatInt } from "../arithmetic/integer.ts";
import { FatalError, ShellError, unboundVariable } from "../errors.ts";
import { IndexedArray } from "../state/arrays.ts";
import { elementOf, keysOf, NAMEREF, type Value } from "../state/variable.ts";
import { Mention } from "../state/variable-table.ts";
import { assignTarget } from "./assign.ts";
import { inBatches } from "./batches.ts";
import { countCharacters } from "./characters.ts";
import type { Context, Expander } from "./context.ts";
import { andThenWith, oneLevelDeeper, type WordCompiler } from "./context.ts";
import {
  absoluteKey,
  compileSubscript,
  readReference,
  readTarget,
  resolve,
  resolveKey,
  type Selector,
  selectsAll,
} from "./lookup.ts";
import { Items, joinPiece, Phrase, type Piece, type Quoting } from "./pieces.ts";
import { quotingOf } from "./quoting.ts";
import { follow } from "./shortcut.ts";
import { compileSlice } from "./slice.ts";
import { compileSubject, compileTarget, displayName, requireSet, type Subject } from "./subject.ts";
import { compileTextOperation } from "./text-operations.ts";
import { compileTransformation } from "./transform.ts";

/** `$name` and `${…}`. */
export function compileParameter(words: WordCompiler, parameter: Parameter, quoted: boolean): Expander<Piece> {
  return parameter.indirect ? compileIndirect(words, parameter, quoted) : compileOperation(words, parameter, quoted);
}

function compileOperation(words: WordCompiler, parameter: Parameter, quoted: boolean): Expander<Piece> {
  const { operation } = parameter;
  if (!operation) return compilePlain(parameter);
  switch (operation.type) {
    case "length":
      return compileLength(parameter);
    case "names":
      return (context) => {
        const { variables } = context.state;
        const isListed = (name: Bytes): boolean =>
          name.startsWith(parameter.name) && variables.valueOf(variables.find(name)) !== undefined;
        const names = new Items(variables.names().filter(isListed), operation.selector === "*");
        return names.star ? joinPiece(context, names) : names;
      };
    case "keys":
      return (context) => {
        const value = context.state.variables.valueOf(resolve(context, parameter.name).variable);
        const star = parameter.subscript?.text === "*";
        // With an empty IFS, bash joins these with spaces, where it would keep the values apart.
        const isJoined = star && !quoted && context.state.ifs === "";
        return andThen(listKeys(context, value), (keys) => (isJoined ? keys.join(" ") : new Items(keys, star)));
      };
    case "default":
      return compileDefault(words, parameter, operation, quoted);
    case "slice":
      return compileSlice(words, parameter, operation);
    case "transform":
      return compileTransformation(parameter, operation.operator);
    default:
      return compileTextOperation(words, parameter, operation);
  }
}

function listKeys(context: Context, value: Value | undefined): Maybe<readonly Bytes[]> {
  if (!(value instanceof IndexedArray)) return keysOf(value);
  const indices = value.keys();
  const keys: Bytes[] = [];
  const listed = inBatches(context, indices.length, (from, to) => {
    for (let at = from; at < to; at++) keys.push(formatInt(indices[at]));
    return to;
  });
  return andThen(listed, () => keys);
}

function compilePlain(parameter: Parameter): Expander<Piece> {
  const read = compileSubject(parameter);
  const orEmpty = (context: Context, subject: Subject): Piece => requireSet(context, parameter, subject) ?? "";
  return (context) => {
    const subject = read(context);
    return typeof subject === "string" ? subject : andThenWith(context, subject, orEmpty);
  };
}

function compileLength(parameter: Parameter): Expander<Piece> {
  const { name, subscript } = parameter;
  const arrayIn = (context: Context): Value | undefined => {
    const value = context.state.variables.valueOf(resolve(context, name).variable);
    // With a subscript, bash counts whatever is no array as unset.
    if (typeof value !== "object" && context.state.options.nounset) throw new ShellError(unboundVariable(name).message);
    return value;
  };
  if (selectsAll(subscript)) {
    return (context) => {
      const value = arrayIn(context);
      return formatInt(typeof value === "object" ? value.size : Number(value !== undefined));
    };
  }
  const selector = subscript && compileSubscript(subscript);
  const readElement = (context: Context, selector: Selector): Maybe<Subject> => {
    const value = arrayIn(context);
    if (value === undefined) return undefined;
    return andThen(resolveKey(context, resolve(context, name), selector), (key) => {
      const absolute = absoluteKey(value, key);
      if (absolute === undefined) throw new ShellError(`[${selector.text}]: bad array subscript`);
      return elementOf(value, absolute);
    });
  };
  const read: Expander<Subject> = selector ? (context) => readElement(context, selector) : compileSubject(parameter);
  const measure = (context: Context, subject: Subject): Maybe<Piece> => {
    if (subject instanceof Items) return formatInt(subject.values.length);
    const text = (subscript ? subject : requireSet(context, parameter, subject)) ?? "";
    return andThen(countCharacters(context, parameter, text), formatInt);
  };
  return (context) => andThenWith(context, read(context), measure);
}

/** `${x-word}`, `${x=word}`, `${x?word}`, `${x+word}`, and each with a colon. */
function compileDefault(
  words: WordCompiler,
  parameter: Parameter,
  { operator, colon, word }: Extract<ParameterOperation, { type: "default" }>,
  quoted: boolean,
): Expander<Piece> {
  const read = compileSubject(parameter);
  const isMissing = (context: Context, subject: Subject): boolean => {
    if (!(subject instanceof Items)) return subject === undefined || (colon && subject === "");
    const { values } = subject;
    // Through `${!ref}`, bash never finds an array's elements null.
    if (values.length === 0 || !colon || (parameter.text[0] === "!" && parameter.subscript)) return values.length === 0;
    return values[0] === "" && (subject.star && quoted ? joinPiece(context, subject) === "" : values.length === 1);
  };
  let operand: Expander<Piece> | undefined;
  const compileOperand = (): Expander<Piece> => {
    if (operator === "=") return assigning(parameter, words.compileValue(word, quoted));
    if (operator === "?") return complaining(parameter, words.compileString(word, quoted), colon);
    const expand = words.compilePieces(word.parts, quoted);
    const quotings = word.parts.map((part): Quoting => (part.type === "literal" ? "expanded" : quotingOf(part)));
    return (context) =>
      andThen(expand(context), (pieces) => {
        if (quoted && pieces.length === 1 && typeof pieces[0] === "string") return pieces[0];
        // In quotes the operand makes a field, even if it is an empty `$@`.
        const isEmptyList = pieces.length === 1 && pieces[0] instanceof Items && pieces[0].values.length === 0;
        return quoted && isEmptyList ? "" : new Phrase(pieces, quotings);
      });
  };
  const choose = (context: Context, subject: Subject): Maybe<Piece> => {
    if (isMissing(context, subject) === (operator === "+")) return subject ?? "";
    operand ??= compileOperand();
    return operand(context);
  };
  return (context) => andThenWith(context, read(context), choose);
}

function assigning(parameter: Parameter, expand: Expander<Bytes>): Expander<Piece> {
  const targetIn = compileTarget(parameter);
  return (context) => {
    if (!isName(parameter.name)) throw new ShellError(`$${parameter.name}: cannot assign in this way`);
    return andThen(expand(context), (value) =>
      andThen(assignTarget(context, targetIn(context), value), () =>
        // The variable's attributes may have changed the value. A subscript is not evaluated again to find out.
        parameter.subscript ? value : andThen(readTarget(context, targetIn(context)), (stored) => stored ?? value),
      ),
    );
  };
}

function complaining(parameter: Parameter, expand: Expander<Bytes>, colon: boolean): Expander<Piece> {
  const fallback = colon ? "parameter null or not set" : "parameter not set";
  return (context) =>
    andThen(expand(context), (message) => {
      throw new FatalError(`${displayName(parameter).replace(/^\$/, "")}: ${message || fallback}`);
    });
}

/** `${!x…}` is the same expansion of the parameter that `x` names. Of a nameref, it is the name that that holds. */
function compileIndirect(words: WordCompiler, parameter: Parameter, quoted: boolean): Expander<Piece> {
  const { name, subscript, operation } = parameter;
  const read = compileSubject({ ...parameter, indirect: false });
  let ofNameref: Expander<Piece> | undefined;
  let last: { reference: Bytes; expand: Expander<Piece> } | undefined;
  const expandNamed = (context: Context, subject: Subject): Maybe<Piece> => {
    const isEmpty = subject === undefined || (subject instanceof Items && subject.values.length === 0);
    const variable = context.state.variables.find(name);
    if (isEmpty && isName(name) && (!variable || (variable.is(NAMEREF) && !resolve(context, name).variable?.value))) {
      throw new ShellError(`${displayName(parameter)}: invalid indirect expansion`);
    }
    const reference = isEmpty ? NOWHERE : joinPiece(context, subject);
    // `${!name}` mostly leads to another plain variable at each turn of a loop, which is not worth compiling.
    const text = operation || !isName(reference) ? undefined : follow(context, new Mention(reference));
    if (text !== undefined) return text;
    if (last?.reference !== reference) {
      const named =
        reference === NOWHERE || /^(\d+|[-@*#?$!])$/.test(reference) ? { name: reference } : readReference(reference);
      if (!named) throw new ShellError(`${reference}: invalid variable name`);
      const direct = { type: "parameter", text: `!${displayName(parameter)}`, indirect: false, operation } as const;
      last = { reference, expand: compileParameter(words, { ...direct, ...named }, quoted) };
    }
    const { expand } = last;
    return reference.endsWith("]") ? oneLevelDeeper(context, () => expand(context)) : expand(context);
  };
  return (context) => {
    const variable = subscript ? undefined : context.state.variables.find(name);
    if (!variable?.is(NAMEREF) || !variable.value) return andThenWith(context, read(context), expandNamed);
    ofNameref ??= compileOperation(words, parameter, quoted);
    return ofNameref(context);
  };
}

/** A name that no variable has, since no script can spell it. */
const NOWHERE = "\0";
