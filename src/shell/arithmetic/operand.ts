import type { Bytes } from "../../base/bytes.ts";
import { andThen, ensure, type Maybe } from "../../base/maybe.ts";
import { unboundVariable } from "../errors.ts";
import { assignElement, assignNumber } from "../expansion/assign.ts";
import type { Context } from "../expansion/context.ts";
import {
  absoluteKey,
  arithmeticSubscript,
  readElement,
  readScalar,
  resolveKey,
  resolveMention,
  type Selector,
  selectsAll,
} from "../expansion/lookup.ts";
import { ARRAY, ASSOCIATIVE, type Key, NAMEREF, type Variable } from "../state/variable.ts";
import { Mention } from "../state/variable-table.ts";
import { evaluate } from "./evaluate.ts";
import { formatInt, type Int, smallNatural } from "./integer.ts";
import { arithmeticError } from "./scanner.ts";

/** How deep variables may name each other: `a=b; b=a; echo $((a))` ends here. */
const MAX_RECURSION = 256;

/** No array has this key. */
const NO_KEY = "";

/** A variable or an array element in an expression. Locating is a step apart, so that `a[i++] += 1` does it once. */
export interface Operand {
  /** Absent for a variable, which has no subscript to evaluate. */
  locate?(context: Context): Maybe<Key>;
  get(context: Context, key: Key): Maybe<Int>;
  set(context: Context, key: Key, value: Int): Maybe<void>;
}

export function operandFor(name: Bytes, subscript: Bytes | undefined): Operand {
  return subscript === undefined ? new Scalar(name) : new Element(name, arithmeticSubscript(subscript));
}

class Scalar implements Operand {
  readonly #mention: Mention;

  constructor(name: Bytes) {
    this.#mention = new Mention(name);
  }

  get(context: Context): Maybe<Int> {
    const variable = context.state.variables.findMentioned(this.#mention);
    if (variable?.number !== undefined && !variable.is(NAMEREF)) return variable.number;
    if (typeof variable?.value !== "string" || variable.is(NAMEREF)) return this.#getIndirectly(context, variable);
    const small = smallNatural(variable.value);
    if (small < 0) return numberIn(context, variable.value);
    variable.number = small;
    return small;
  }

  set(context: Context, _: Key, value: Int): Maybe<void> {
    return assignNumber(context, this.#mention, value);
  }

  #getIndirectly(context: Context, variable: Variable | undefined): Maybe<Int> {
    const { name } = this.#mention;
    return andThen(readScalar(context, name), (text) => {
      if (text === undefined && context.state.options.nounset && !variable?.is(ARRAY)) throw unboundVariable(name);
      return numberIn(context, text);
    });
  }
}

export class Element implements Operand {
  readonly #array: Mention;
  readonly #subscript: Selector;
  readonly #isAll: boolean;

  constructor(name: Bytes, subscript: Selector) {
    this.#array = new Mention(name);
    this.#subscript = subscript;
    this.#isAll = selectsAll(subscript);
  }

  locate(context: Context): Maybe<Key> {
    const target = resolveMention(context, this.#array);
    return this.#isAll && !target.variable?.is(ASSOCIATIVE) ? NO_KEY : resolveKey(context, target, this.#subscript);
  }

  get(context: Context, key: Key): Maybe<Int> {
    const target = resolveMention(context, this.#array);
    const { variables, options } = context.state;
    if (options.nounset && variables.valueOf(target.variable) === undefined) throw unboundVariable(this.#array.name);
    return numberIn(context, readElement(context, target, key));
  }

  set(context: Context, key: Key, value: Int): Maybe<void> {
    const target = resolveMention(context, this.#array);
    const { text } = this.#subscript;
    // Here a bad subscript fails nothing.
    const isBad = absoluteKey(context.state.variables.valueOf(target.variable), key) === undefined;
    if (isBad) return context.warn(`${this.#array.name}[${text}]: bad array subscript`);
    return assignElement(context, target, key, formatInt(value), false, text);
  }
}

/** A variable's text is an expression itself. */
function numberIn(context: Context, text: Bytes | undefined): Maybe<Int> {
  if (!text) return 0;
  const small = smallNatural(text);
  return small >= 0 ? small : evaluateNested(context, text);
}

function evaluateNested(context: Context, text: Bytes): Maybe<Int> {
  if (context.arithmeticDepth >= MAX_RECURSION) throw arithmeticError(text, 0, "expression recursion level exceeded");
  context.arithmeticDepth++;
  // Variables that each name the next twice make work without end, with no loop.
  return ensure(
    () => andThen(context.process.tick(), () => evaluate(context, text)),
    () => context.arithmeticDepth--,
  );
}
