import type { Bytes } from "../../../base/bytes.ts";
import { andThen } from "../../../base/maybe.ts";
import type { Regex } from "../../../pattern/regex.ts";
import type { AwkFunction, Runtime } from "../runtime/runtime.ts";
import { type AwkArray, type Cell, type Key, keyOfText, type Slot } from "../runtime/storage.ts";
import { AwkError, isTrue, RegexValue, StrNum, toNumber, type Value } from "../runtime/values.ts";
import {
  type Assignable,
  type Expression,
  type ExpressionOf,
  isReference,
  type Reference,
  WHOLE_RECORD,
} from "../syntax/ast.ts";
import { all, branch, type Code, constant, map, map2 } from "./code.ts";
import { arithmetic, COMPARISONS } from "./operators.ts";

export interface Builtin {
  /** The least and the most arguments. */
  readonly arity: readonly [number, number];
  /** If its value is `unused`, it may give any. */
  compile(args: readonly Expression[], compiler: ExpressionCompiler, runtime: Runtime, unused: boolean): Code<Value>;
}

/** Compiles the expressions of one scope. Each method gives an expression as one type, by the shortest way. */
export class ExpressionCompiler {
  readonly runtime: Runtime;
  readonly #builtins: ReadonlyMap<Bytes, Builtin>;
  readonly #locals: readonly Bytes[];

  constructor(runtime: Runtime, builtins: ReadonlyMap<Bytes, Builtin>, locals: readonly Bytes[] = []) {
    this.runtime = runtime;
    this.#builtins = builtins;
    this.#locals = locals;
  }

  value(node: Expression): Code<Value> {
    const { runtime } = this;
    const { record } = runtime;
    switch (node.type) {
      case "constant":
        return constant(node.value);
      case "group":
        return this.value(node.items[0]);
      case "variable":
        return this.#variable(node);
      case "element":
        return map(this.cell(node), (cell) => cell.get());
      case "field": {
        const index = this.number(node.index);
        const { known } = index;
        return known === undefined ? map(index, (at) => record.field(at)) : () => record.field(known);
      }
      case "concatenate":
        return this.text(node);
      case "arithmetic":
      case "negate":
      case "plus":
      case "increment":
        return this.number(node);
      case "conditional":
        return branch(this.condition(node.test), this.value(node.left), this.value(node.right));
      case "assign":
        return this.#assign(node);
      case "getline":
        return this.#getline(node);
      case "builtin":
        return this.#builtin(node.name, node.args, false);
      case "call":
        return this.#call(node.name, node.args);
      case "indirect":
        return this.#indirect(node.name, node.args);
      default:
        if (node.type === "regex" && node.typed) return constant(new RegexValue(node.source));
        return map(this.condition(node), Number);
    }
  }

  /** For an expression whose value is not used. */
  effect(node: Expression): Code<unknown> {
    return node.type === "builtin" ? this.#builtin(node.name, node.args, true) : this.value(node);
  }

  number(node: Expression): Code<number> {
    const { runtime } = this;
    const { record } = runtime;
    const convert = (value: Value): number => runtime.number(value);
    switch (node.type) {
      case "constant":
        return constant(convert(node.value));
      case "group":
        return this.number(node.items[0]);
      case "arithmetic":
        return map2(this.number(node.left), this.number(node.right), arithmetic(node.operator, ""));
      case "variable": {
        if (isFieldCount(node)) return () => record.count();
        const cell = this.cell(node);
        const { known } = cell;
        return known ? () => runtime.number(known.get()) : map(cell, (local) => runtime.number(local.get()));
      }
      case "field": {
        if (runtime.modes.anyBase) return map(this.value(node), convert);
        const index = this.number(node.index);
        const { known } = index;
        return known === undefined ? map(index, (at) => record.fieldNumber(at)) : () => record.fieldNumber(known);
      }
      case "negate":
        return map(this.number(node.operand), (value) => -value);
      case "plus":
        return this.number(node.operand);
      case "increment":
        return map(this.slot(node.target), (slot) => {
          const before = toNumber(slot.get());
          slot.set(before + node.step);
          return node.prefix ? before + node.step : before;
        });
      default:
        return map(this.value(node), convert);
    }
  }

  /** `printed` has numbers follow OFMT in place of CONVFMT. */
  text(node: Expression, printed = false): Code<Bytes> {
    const { runtime } = this;
    const { record } = runtime;
    if (node.type === "constant" && typeof node.value === "string") return constant(node.value);
    if (node.type === "concatenate") {
      const join = (left: Bytes, right: Bytes): Bytes => runtime.checked(left + right);
      return node.items.map((item) => this.text(item)).reduce((left, right) => map2(left, right, join));
    }
    if (node.type === "field") {
      const index = this.number(node.index);
      const { known } = index;
      if (known !== undefined) return () => record.fieldText(known, printed ? runtime.outputFormat : undefined);
      return map(index, (at) => record.fieldText(at, printed ? runtime.outputFormat : undefined));
    }
    return map(this.value(node), (value) => runtime.text(value, printed ? runtime.outputFormat : undefined));
  }

  condition(node: Expression): Code<boolean> {
    const { runtime } = this;
    switch (node.type) {
      case "group":
        return this.condition(node.items[0]);
      case "not":
        return map(this.condition(node.operand), (passed) => !passed);
      case "and":
        return branch(this.condition(node.left), this.condition(node.right), constant(false));
      case "or":
        return branch(this.condition(node.left), constant(true), this.condition(node.right));
      case "regex":
        return this.condition({ type: "match", left: WHOLE_RECORD, right: node });
      case "match":
        return map2(this.text(node.left), this.regex(node.right), (text, regex) => regex.test(runtime.process, text));
      case "in":
        return map2(this.key(node.subscripts), this.array(node.array), (key, array) => array.cells.has(key));
      case "compare":
        return this.#compare(node);
      default:
        return map(this.value(node), isTrue);
    }
  }

  regex(node: Expression): Code<Regex> {
    const { runtime } = this;
    if (node.type === "group") return this.regex(node.items[0]);
    if (node.type !== "regex") return map(this.text(node), (source) => runtime.regex(source));
    const { ignoreCase } = runtime;
    const usual = runtime.regex(node.source);
    return () => (runtime.ignoreCase === ignoreCase ? usual : runtime.regex(node.source));
  }

  key(subscripts: readonly Expression[]): Code<Key> {
    const { runtime } = this;
    const [first] = subscripts;
    if (subscripts.length === 1) {
      return first.type === "field"
        ? map(this.text(first), keyOfText)
        : map(this.value(first), (value) => runtime.key(value));
    }
    const parts = all(subscripts.map((subscript) => this.text(subscript)));
    return map(parts, (texts) => keyOfText(texts.join(runtime.subscriptSeparator)));
  }

  cell(node: Reference): Code<Cell> {
    const { runtime } = this;
    if (node.type === "element") {
      return map2(this.key(node.subscripts), this.cell(node.array), (key, holder) => holder.array().cell(key));
    }
    const index = this.#locals.indexOf(node.name);
    return index < 0 ? constant(this.#global(node.name)) : () => runtime.locals[index];
  }

  array(node: Reference): Code<AwkArray> {
    return map(this.cell(node), (cell) => cell.array());
  }

  slot(node: Assignable): Code<Slot> {
    const { record } = this.runtime;
    if (node.type === "field") return map(this.number(node.index), (index) => record.fieldSlot(index));
    return isFieldCount(node) ? () => record.countSlot() : this.cell(node);
  }

  /** For something that takes an array as well as a scalar. */
  argument(node: Expression): Code<Cell | Value> {
    return isReference(node) && !isFieldCount(node) ? this.cell(node) : this.value(node);
  }

  #compare({ left, operator, right }: ExpressionOf<"compare">): Code<boolean> {
    const { runtime } = this;
    const holds = COMPARISONS[operator];
    if (right.type === "constant" && typeof right.value === "string" && (operator === "==" || operator === "!=")) {
      const { value } = right;
      const wanted = operator === "==";
      return map(this.text(left), (text) => (runtime.fold(text) === runtime.fold(value)) === wanted);
    }
    return map2(this.value(left), this.value(right), (a, b) =>
      typeof a === "number" && typeof b === "number" ? holds(a, b) : holds(runtime.compare(a, b), 0),
    );
  }

  #builtin(name: Bytes, args: readonly Expression[], unused: boolean): Code<Value> {
    return (this.#builtins.get(name) as Builtin).compile(args, this, this.runtime, unused);
  }

  /** `@f(…)`, where the variable may also name a built-in function. */
  #indirect(variable: Bytes, args: readonly Expression[]): Code<Value> {
    const calls = new Map<Bytes, Code<Value>>();
    const compile = (name: Bytes): Code<Value> => {
      const arity = this.#builtins.get(name)?.arity;
      if (!arity) return this.#call(name, args);
      if (args.length >= arity[0] && args.length <= arity[1]) return this.#builtin(name, args, false);
      throw new AwkError(`${name}: called with ${args.length} arguments`);
    };
    return map(this.text({ type: "variable", name: variable }), (name) => {
      const call = calls.get(name) ?? compile(name);
      calls.set(name, call);
      return call();
    });
  }

  #global(name: Bytes): Cell {
    if (name === "SYMTAB" || name === "FUNCTAB") throw new AwkError(`${name} is not supported`);
    if (!this.runtime.functions.has(name)) return this.runtime.global(name);
    throw new AwkError(
      `function \`${name}' called with space between name and \`(',\nor used as a variable or an array`,
    );
  }

  #variable(node: ExpressionOf<"variable">): Code<Value> {
    const { runtime } = this;
    if (isFieldCount(node)) return () => runtime.record.count();
    const index = this.#locals.indexOf(node.name);
    if (index >= 0) return () => runtime.locals[index].get();
    const cell = this.#global(node.name);
    return () => cell.get();
  }

  #assign({ target, operator, value }: ExpressionOf<"assign">): Code<Value> {
    if (operator === "") return map2(this.value(value), this.slot(target), store);
    const apply = arithmetic(operator, "=");
    return map2(this.number(value), this.slot(target), (right, slot) =>
      store(apply(toNumber(slot.get()), right), slot),
    );
  }

  #call(name: Bytes, args: readonly Expression[]): Code<Value> {
    const { functions } = this.runtime;
    let call: AwkFunction | undefined;
    return map(all(args.map((arg) => this.argument(arg))), (values) => {
      call ??= functions.get(name);
      if (!call) throw new AwkError(`function \`${name}' not defined`);
      return call(values);
    });
  }

  #getline({ target = WHOLE_RECORD, from }: ExpressionOf<"getline">): Code<number> {
    const { input, redirections } = this.runtime;
    // The target is evaluated, and so becomes a scalar, whether or not there is a record for it.
    const slot = map(this.slot(target), (place) => {
      if (isReference(target)) place.get();
      return place;
    });
    const accept = (text: Bytes | undefined, place: Slot): number =>
      text === undefined ? 0 : store(new StrNum(text), place) && 1;
    if (!from)
      return map2(
        slot,
        () => input.next(),
        (place, text) => accept(text, place),
      );
    return map2(this.text(from.target), slot, (name, place) =>
      andThen(redirections.reader(name, from.mode), (reader) =>
        reader ? andThen(reader.next(), (text) => accept(text, place)) : -1,
      ),
    );
  }
}

function isFieldCount(node: Reference): boolean {
  return node.type === "variable" && node.name === "NF";
}

function store<T extends Value>(value: T, slot: Slot): T {
  slot.set(value);
  return value;
}
