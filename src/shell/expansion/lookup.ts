import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Subscript } from "../../syntax/ast.ts";
import { isName, ParseError, parseReference, parseSubscript } from "../../syntax/index.ts";
import { abort, evaluator } from "../arithmetic/evaluate.ts";
import { add, type Int } from "../arithmetic/integer.ts";
import type { Expression } from "../arithmetic/parse.ts";
import { ShellError } from "../errors.ts";
import { IndexedArray } from "../state/arrays.ts";
import {
  ASSOCIATIVE,
  elementOf,
  type Key,
  NAMEREF,
  scalarOf,
  type Value,
  type Variable,
  valuesOf,
} from "../state/variable.ts";
import type { Mention } from "../state/variable-table.ts";
import type { Context, Expander } from "./context.ts";
import { oneLevelDeeper } from "./context.ts";

const MAX_NAMEREF_HOPS = 8;
/** Its subscript holds nothing to expand, and so needs no parser. */
const PLAIN_ELEMENT = /^([A-Za-z_]\w*)\[([\w.+/:-]{1,256})\]$/;

/** A subscript, ready to be read in either way. */
export interface Selector {
  readonly text: Bytes;
  readonly key: Expander<Bytes>;
  readonly index: Expression;
}

/** Where a name leads once namerefs are followed. */
export interface Target {
  readonly name: Bytes;
  /** Undefined if there is none yet. It is a nameref only if that has no value. */
  readonly variable: Variable | undefined;
  readonly selector?: Selector | undefined;
  /** The namerefs go round in a circle. */
  readonly circular?: boolean;
}

export function selectsAll(subscript: { readonly text: Bytes } | undefined): boolean {
  return subscript?.text === "@" || subscript?.text === "*";
}

/** Each reading is compiled on first use: compiling both would double the work at every level of nesting. */
export function compileSubscript(subscript: Subscript): Selector {
  let key: Expander<Bytes> | undefined;
  let index: Expression | undefined;
  return {
    text: subscript.text,
    key(context) {
      key ??= context.words.compileString(subscript.key);
      return key(context);
    },
    index(context) {
      if (index) return index(context);
      const compiled = context.words.compileArithmetic(subscript.index);
      index = compiled;
      // Each level of nesting parses all the text within it once more.
      return andThen(context.process.tick(subscript.text.length), () => compiled(context));
    },
  };
}

/** A subscript inside an expression, where backslashes protect what has been expanded already. */
export function arithmeticSubscript(text: Bytes): Selector {
  const run = evaluator();
  const evaluateText: Expression = (context) => run(context, text);
  // Each level of `a[a[…]]` scans all the text within it once more.
  const evaluateNested: Expression = (context) =>
    oneLevelDeeper(context, () => andThen(context.process.tick(text.length >> 4), () => evaluateText(context)));
  if (!/[$`\\'"]/.test(text))
    return { text, key: () => text, index: text.includes("[") ? evaluateNested : evaluateText };
  const selector = compileSubscript(parseAtRunTime(() => parseSubscript(text)));
  if (!text.includes("\\")) return selector;
  return { ...selector, index: (context) => run(context, text.replace(/\\(.)/gs, "$1")) };
}

/** A syntax error in text that an expansion made is an error of that expansion. */
export function parseAtRunTime<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof ParseError ? new ShellError(error.message) : error;
  }
}

/** Reads `name` or `name[subscript]`. */
export function readReference(text: Bytes): { name: Bytes; subscript?: Subscript } | undefined {
  try {
    const reference = parseReference(text);
    return reference?.subscript?.text === "" ? undefined : reference;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

export function resolve(context: Context, start: Bytes, found = context.state.variables.find(start)): Target {
  const { variables } = context.state;
  let name = start;
  let variable = found;
  for (let hops = 0; variable?.is(NAMEREF) && typeof variable.value === "string" && variable.value !== ""; hops++) {
    if (hops === MAX_NAMEREF_HOPS || variable.value === name) {
      context.warn(`warning: ${start}: circular name reference`);
      const global = variable.depth > 0 ? (variables.find(name, 0) ?? variables.declare(name, 0)) : variable;
      return !global.is(NAMEREF) ? { name, variable: global } : { name, variable: undefined, circular: true };
    }
    const reference = variable.value.endsWith("]") ? readReference(variable.value) : undefined;
    if (reference?.subscript) {
      return {
        name: reference.name,
        variable: variables.find(reference.name),
        selector: compileSubscript(reference.subscript),
      };
    }
    name = variable.value;
    variable = variables.find(name);
  }
  return { name, variable };
}

export function resolveMention(context: Context, mention: Mention): Target {
  return resolve(context, mention.name, context.state.variables.findMentioned(mention));
}

/** For builtins that take a variable by name. Undefined if the text is neither a name nor an element. */
export function resolveReference(context: Context, text: Bytes): Target | undefined {
  if (isName(text)) return resolve(context, text);
  const element = context.state.options.assoc_expand_once && /^(\w+)\[(.+)\]$/s.exec(text);
  if (element) {
    const [, name, key] = element;
    const array = resolve(context, name);
    if (array.variable?.is(ASSOCIATIVE)) return select(array, { text: key, key: () => key, index: () => 0 });
  }
  const plain = PLAIN_ELEMENT.exec(text);
  if (plain) return select(resolve(context, plain[1]), arithmeticSubscript(plain[2]));
  const reference = readReference(text);
  if (!reference) return undefined;
  const target = resolve(context, reference.name);
  return reference.subscript ? select(target, compileSubscript(reference.subscript)) : target;
}

function select({ name, variable, circular = false }: Target, selector: Selector): Target {
  return { name, variable, selector, circular };
}

export function resolveKey(context: Context, { variable }: Target, selector: Selector): Maybe<Key> {
  if (variable?.is(ASSOCIATIVE)) return selector.key(context);
  try {
    const index = selector.index(context);
    return typeof index === "object" ? index.catch(abort) : index;
  } catch (error) {
    return abort(error);
  }
}

/** A negative index counts from the end. Undefined if it lies before the start, or the key is empty. */
export function absoluteKey(value: Value | undefined, key: Key): Key | undefined {
  if (typeof key === "string") return key === "" ? undefined : key;
  if (key >= 0) return key;
  const index: Int = value instanceof IndexedArray ? add(value.end, key) : -1;
  return index < 0 ? undefined : index;
}

export function readElement(context: Context, target: Target, key: Key): Bytes | undefined {
  const value = context.state.variables.valueOf(target.variable);
  const absolute = absoluteKey(value, key);
  if (absolute !== undefined) return elementOf(value, absolute);
  context.warn(`${target.name}: bad array subscript`);
  return undefined;
}

export function readTarget(context: Context, target: Target): Maybe<Bytes | undefined> {
  const { selector, variable } = target;
  if (selector && !selectsAll(selector)) {
    const key = resolveKey(context, target, selector);
    return typeof key === "object"
      ? key.then(readElement.bind(undefined, context, target))
      : readElement(context, target, key);
  }
  const value = context.state.variables.valueOf(variable);
  if (!selector) return scalarOf(value);
  const values = valuesOf(value);
  return values.length > 0 ? values.join(" ") : undefined;
}

/** `$name` */
export function readScalar(context: Context, name: Bytes): Maybe<Bytes | undefined> {
  const variable = context.state.variables.find(name);
  if (typeof variable?.value === "string" && !variable.is(NAMEREF)) return variable.value;
  return variable && readTarget(context, resolve(context, name, variable));
}

/** `test -v` */
export function isSet(context: Context, text: Bytes): Maybe<boolean> {
  if (/^\d+$/.test(text)) return Number(text) <= context.state.params.count;
  const target = resolveReference(context, text);
  if (target?.selector && selectsAll(target.selector) && target.variable?.is(ASSOCIATIVE)) {
    return readElement(context, target, target.selector.text) !== undefined;
  }
  return target !== undefined && andThen(readTarget(context, target), (value) => value !== undefined);
}
