import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { evaluateOrAbort } from "../arithmetic/evaluate.ts";
import { add, formatInt, type Int, smallNatural } from "../arithmetic/integer.ts";
import { AssignmentError, notIdentifier, readonlyVariable } from "../errors.ts";
import {
  ARRAY,
  ASSOCIATIVE,
  CAPITALIZED,
  CASED,
  EXPORTED,
  elementOf,
  INTEGER,
  type Key,
  LOWERCASE,
  NAMEREF,
  READONLY,
  scalarOf,
  UPPERCASE,
  type Variable,
} from "../state/variable.ts";
import type { Mention } from "../state/variable-table.ts";
import type { Context } from "./context.ts";
import { changeCase, changeFirst } from "./letter-case.ts";
import { absoluteKey, readReference, resolve, resolveKey, type Selector, selectsAll, type Target } from "./lookup.ts";

const AFFECTS_ASSIGNMENT = ARRAY | CASED | INTEGER | NAMEREF | READONLY;

/** `name=value`, with all that the variable's attributes imply. */
export function assign(context: Context, name: Bytes, value: Bytes, append = false): Maybe<void> {
  return assignFound(context, name, context.state.variables.find(name), value, append);
}

export function assignMentioned(context: Context, mention: Mention, value: Bytes, append = false): Maybe<void> {
  return assignFound(context, mention.name, context.state.variables.findMentioned(mention), value, append);
}

export function assignNumber(context: Context, mention: Mention, number: Int): Maybe<void> {
  const { variables, options } = context.state;
  const variable = variables.findMentioned(mention);
  if (!variable || variable.is(AFFECTS_ASSIGNMENT & ~INTEGER) || options.allexport) {
    return assignFound(context, mention.name, variable, formatInt(number), false);
  }
  variables.storeNumber(variables.writable(mention.name, variable), number);
}

/** Whether an assignment only has to store the text. */
export function isPlain({ state }: Context, variable: Variable | undefined): variable is Variable {
  return variable !== undefined && !variable.is(AFFECTS_ASSIGNMENT) && !state.options.allexport;
}

function assignFound(
  context: Context,
  name: Bytes,
  variable: Variable | undefined,
  value: Bytes,
  append: boolean,
): Maybe<void> {
  const { variables, options } = context.state;
  if (variable?.attributes === INTEGER && !append && !options.allexport && smallNatural(value) >= 0) {
    return variables.store(variables.writable(name, variable), value);
  }
  if (!isPlain(context, variable)) {
    return assignTarget(context, resolve(context, name, variable), value, append);
  }
  if (append) variables.append(variables.writable(name, variable), value);
  else variables.store(variables.writable(name, variable), value);
}

export function assignTarget(context: Context, target: Target, value: Bytes, append = false): Maybe<void> {
  const { variable, selector } = target;
  const { state } = context;
  if (selector) return assignSelected(context, target, selector, value, append);
  if (variable?.is(ARRAY))
    return assignElement(context, target, variable.is(ASSOCIATIVE) ? "0" : 0, value, append, "0");
  checkWritable(target);
  if (variable?.is(NAMEREF) && !readReference(value)) throw new AssignmentError(notIdentifier(value));
  const old = append ? scalarOf(state.variables.valueOf(variable)) : undefined;
  const converted = convert(context, variable, value, old);
  if (typeof converted === "string") return storeText(context, target, converted);
  return converted.then(storeText.bind(undefined, context, target));
}

function storeText(context: Context, target: Target, text: Bytes): void {
  const { variables, options } = context.state;
  const writable = variables.writable(target.name, refresh(context, target).variable);
  variables.store(writable, text);
  if (options.allexport) variables.setAttributes(writable, writable.attributes | EXPORTED);
}

function assignSelected(
  context: Context,
  target: Target,
  selector: Selector,
  value: Bytes,
  append: boolean,
): Maybe<void> {
  const isBad = selector.text === "" || (selectsAll(selector) && !target.variable?.is(ASSOCIATIVE));
  if (isBad) throw badSubscript(target.name, selector.text);
  return andThen(resolveKey(context, target, selector), (key) =>
    assignElement(context, refresh(context, target), key, value, append, selector.text),
  );
}

/** `written` is the subscript as the script has it, for messages. */
export function assignElement(
  context: Context,
  target: Target,
  key: Key,
  value: Bytes,
  append: boolean,
  written: Bytes,
): Maybe<void> {
  const { variables } = context.state;
  const current = variables.valueOf(target.variable);
  // A plain variable is about to become an array of one.
  const absolute = key === -1 && target.variable?.is(ARRAY) === false ? 0 : absoluteKey(current, key);
  checkWritable(target);
  if (absolute === undefined) throw badSubscript(target.name, written);
  const old = append ? elementOf(current, absolute) : undefined;
  if (target.variable && !target.variable.is(CASED | INTEGER | NAMEREF) && !append) {
    return variables.storeElement(variables.writable(target.name, refresh(context, target).variable), absolute, value);
  }
  return convertAndStore(context, target, absolute, value, old);
}

function convertAndStore(
  context: Context,
  target: Target,
  key: Key,
  value: Bytes,
  old: Bytes | undefined,
): Maybe<void> {
  return andThen(convert(context, target.variable, value, old), (converted) =>
    context.state.variables.storeElement(writableArray(context, refresh(context, target)), key, converted),
  );
}

/** A nameref that has no value yet stops being one when it is used as an array. */
export function writableArray({ state: { variables } }: Context, { name, variable }: Target): Variable {
  const writable = variables.writable(name, variable);
  if (writable.is(NAMEREF)) variables.setAttributes(writable, writable.attributes & ~NAMEREF);
  return writable;
}

export function checkWritable({ name, variable, circular }: Target): void {
  if (circular) throw new AssignmentError("");
  if (variable?.is(READONLY)) throw readonlyVariable(name);
}

/** Evaluating a subscript or a value may have made, copied or removed the variable. */
export function refresh({ state }: Context, target: Target): Target {
  if (target.variable && state.variables.isInnermost(target.variable)) return target;
  const variable = state.variables.find(target.name, target.variable?.depth);
  return variable === target.variable || target.circular ? target : { ...target, variable };
}

function badSubscript(name: Bytes, subscript: Bytes): AssignmentError {
  return new AssignmentError(`${name}[${subscript}]: bad array subscript`);
}

/** What is stored for `value`, appended to `old` if there is one. */
export function convert(context: Context, variable: Variable | undefined, value: Bytes, old?: Bytes): Maybe<Bytes> {
  if (variable?.is(INTEGER) && !variable.is(NAMEREF)) return sum(context, old ?? "0", value);
  const text = old === undefined ? value : old + value;
  if (variable?.is(UPPERCASE)) return changeCase(text, "upper");
  if (variable?.is(LOWERCASE)) return changeCase(text, "lower");
  return variable?.is(CAPITALIZED) ? changeFirst(changeCase(text, "lower"), "upper") : text;
}

function sum(context: Context, left: Bytes, right: Bytes): Maybe<Bytes> {
  return andThen(evaluateOrAbort(context, left), (base) =>
    andThen(evaluateOrAbort(context, right), (amount) => formatInt(add(base, amount))),
  );
}
