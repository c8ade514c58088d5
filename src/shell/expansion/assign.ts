import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { evaluateOrAbort } from "../arithmetic/evaluate.ts";
import { add, smallNatural } from "../arithmetic/integer.ts";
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
import type { Context } from "./context.ts";
import { changeCase, changeFirst } from "./letter-case.ts";
import { absoluteKey, readReference, resolve, resolveKey, type Selector, selectsAll, type Target } from "./lookup.ts";

const AFFECTS_ASSIGNMENT = ARRAY | CASED | INTEGER | NAMEREF | READONLY;

/** `name=value`, with all that the variable's attributes imply. */
export function assign(context: Context, name: Bytes, value: Bytes, append = false): Maybe<void> {
  const { variables, options } = context.state;
  const variable = variables.find(name);
  if (variable?.attributes === INTEGER && !append && !options.allexport && smallNatural(value) >= 0) {
    return variables.store(variables.writable(name, variable), value);
  }
  if (!variable || variable.is(AFFECTS_ASSIGNMENT) || options.allexport) {
    return assignTarget(context, resolve(context, name, variable), value, append);
  }
  if (append) variables.append(variables.writable(name, variable), value);
  else variables.store(variables.writable(name, variable), value);
}

export function assignTarget(context: Context, target: Target, value: Bytes, append = false): Maybe<void> {
  const { name, variable, selector } = target;
  const { state } = context;
  if (selector) return assignSelected(context, target, selector, value, append);
  if (variable?.is(ARRAY))
    return assignElement(context, target, variable.is(ASSOCIATIVE) ? "0" : 0, value, append, "0");
  checkWritable(target);
  if (variable?.is(NAMEREF) && !readReference(value)) throw new AssignmentError(notIdentifier(value));
  const old = append ? scalarOf(state.variables.valueOf(variable)) : undefined;
  return andThen(convert(context, variable, value, old), (converted) => {
    const writable = state.variables.writable(name, refresh(context, target).variable);
    state.variables.store(writable, converted);
    if (state.options.allexport) state.variables.setAttributes(writable, writable.attributes | EXPORTED);
  });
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
  return andThen(convert(context, target.variable, value, old), (converted) =>
    variables.storeElement(writableArray(context, refresh(context, target)), absolute, converted),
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
  const variable = state.variables.find(target.name, target.variable?.depth);
  return variable === target.variable || target.circular ? target : { ...target, variable };
}

function badSubscript(name: Bytes, subscript: Bytes): AssignmentError {
  return new AssignmentError(`${name}[${subscript}]: bad array subscript`);
}

/** What is stored for `value`, appended to `old` if there is one. */
export function convert(context: Context, variable: Variable | undefined, value: Bytes, old?: Bytes): Maybe<Bytes> {
  if (variable?.is(INTEGER) && !variable.is(NAMEREF)) {
    return andThen(evaluateOrAbort(context, old ?? "0"), (base) =>
      andThen(evaluateOrAbort(context, value), (amount) => String(add(base, amount))),
    );
  }
  const text = old === undefined ? value : old + value;
  if (variable?.is(UPPERCASE)) return changeCase(text, "upper");
  if (variable?.is(LOWERCASE)) return changeCase(text, "lower");
  return variable?.is(CAPITALIZED) ? changeFirst(changeCase(text, "lower"), "upper") : text;
}
