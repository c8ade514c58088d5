import type { Bytes } from "../../base/bytes.ts";
import { andThen, ensure, type Maybe } from "../../base/maybe.ts";
import { unboundVariable } from "../errors.ts";
import { assign, assignElement } from "../expansion/assign.ts";
import { andThenWith, type Context } from "../expansion/context.ts";
import {
  absoluteKey,
  arithmeticSubscript,
  readElement,
  readScalar,
  resolve,
  resolveKey,
  type Selector,
  selectsAll,
} from "../expansion/lookup.ts";
import { ARRAY, ASSOCIATIVE, type Key, NAMEREF } from "../state/variable.ts";
import { evaluate } from "./evaluate.ts";
import { formatInt, type Int, smallNatural } from "./integer.ts";
import type { Expression } from "./parse.ts";
import { arithmeticError } from "./scanner.ts";

/** How deep variables may name each other: `a=b; b=a; echo $((a))` ends here. */
const MAX_RECURSION = 256;

/** No array has this key. */
const NO_KEY = "";

type Change = (old: Int, context: Context) => Maybe<Int>;

/** A variable or an array element in an expression. */
export interface Operand {
  readonly read: Expression;
  assign(value: Expression): Expression;
  /** `+=` and `++`. With `givesOld`, the result is the value from before. */
  update(change: Change, givesOld: boolean): Expression;
}

/** The three steps of using an operand, apart so that `a[i++] += 1` evaluates its subscript once. */
interface Access {
  locate(context: Context): Maybe<Key>;
  get(context: Context, key: Key): Maybe<Int>;
  set(context: Context, key: Key, value: Bytes): Maybe<void>;
}

export function operandFor(name: Bytes, subscript: Bytes | undefined): Operand {
  return operandAt(name, subscript === undefined ? undefined : arithmeticSubscript(subscript));
}

export function operandAt(name: Bytes, subscript: Selector | undefined): Operand {
  const { locate, get, set } = subscript === undefined ? scalarAccess(name) : elementAccess(name, subscript);
  const store = (context: Context, key: Key, value: Int, result: Int): Maybe<Int> => {
    const blocked = set(context, key, formatInt(value));
    return blocked ? blocked.then(() => result) : result;
  };
  const updating = (change: Change, givesOld: boolean): Expression => {
    const changeFrom = (context: Context, key: Key, old: Int): Maybe<Int> => {
      const value = change(old, context);
      if (typeof value !== "object") return store(context, key, value, givesOld ? old : value);
      return value.then((late) => store(context, key, late, givesOld ? old : late));
    };
    return located((context, key) => {
      const old = get(context, key);
      return typeof old === "object"
        ? old.then((late) => changeFrom(context, key, late))
        : changeFrom(context, key, old);
    });
  };
  const located = (use: (context: Context, key: Key) => Maybe<Int>): Expression =>
    subscript === undefined ? (context) => use(context, 0) : (context) => andThenWith(context, locate(context), use);
  return {
    read: located(get),
    assign: (right) => (context) =>
      andThen(right(context), (value) => andThen(locate(context), (key) => store(context, key, value, value))),
    update: updating,
  };
}

function scalarAccess(name: Bytes): Access {
  return {
    locate: () => 0,
    get(context) {
      const variable = context.state.variables.find(name);
      if (typeof variable?.value === "string" && !variable.is(NAMEREF)) return numberIn(context, variable.value);
      return andThen(readScalar(context, name), (text) => {
        if (text === undefined && context.state.options.nounset && !variable?.is(ARRAY)) throw unboundVariable(name);
        return numberIn(context, text);
      });
    },
    set: (context, _, value) => assign(context, name, value),
  };
}

function elementAccess(name: Bytes, subscript: Selector): Access {
  const isAll = selectsAll(subscript);
  return {
    locate(context) {
      const target = resolve(context, name);
      return isAll && !target.variable?.is(ASSOCIATIVE) ? NO_KEY : resolveKey(context, target, subscript);
    },
    get(context, key) {
      const target = resolve(context, name);
      const { variables, options } = context.state;
      if (options.nounset && variables.valueOf(target.variable) === undefined) throw unboundVariable(name);
      return numberIn(context, readElement(context, target, key));
    },
    set(context, key, value) {
      const target = resolve(context, name);
      // Here a bad subscript fails nothing.
      const isBad =
        key === NO_KEY ||
        (typeof key !== "string" &&
          key < 0 &&
          absoluteKey(context.state.variables.valueOf(target.variable), key) === undefined);
      if (isBad) return context.warn(`${name}[${subscript.text}]: bad array subscript`);
      return assignElement(context, target, key, value, false, subscript.text);
    },
  };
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
