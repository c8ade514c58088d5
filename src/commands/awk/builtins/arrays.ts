import type { Bytes } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import { all, type Code, constant, map } from "../compile/code.ts";
import type { Builtin, ExpressionCompiler } from "../compile/expressions.ts";
import { byCsv } from "../runtime/csv.ts";
import { orderedKeys } from "../runtime/order.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { countedLoop } from "../runtime/slices.ts";
import { byContent, byRegex, bySeparator, EVERY_FIELD, Fields, type Splitter } from "../runtime/splitters.ts";
import { AwkArray, Cell } from "../runtime/storage.ts";
import { NO_FIELD, RegexValue, StrNum, UNSET, type Value } from "../runtime/values.ts";
import type { Expression } from "../syntax/ast.ts";
import { arrayArgument, type Builtins, optionalArray } from "./define.ts";

function splitterFor(name: "split" | "patsplit", node: Expression, compiler: ExpressionCompiler): Code<Splitter> {
  const { runtime } = compiler;
  const choose = (value: Value): Splitter => {
    const source = runtime.text(value);
    if (name === "patsplit") return byContent(runtime, source);
    return value instanceof RegexValue && source !== "" ? byRegex(runtime, source) : bySeparator(runtime, source);
  };
  let last: { value: Value; ignoreCase: boolean; splitter: Splitter } | undefined;
  return map(compiler.value(node.type === "regex" ? { ...node, typed: true } : node), (value) => {
    const { ignoreCase } = runtime;
    if (last?.value !== value || last.ignoreCase !== ignoreCase) last = { value, ignoreCase, splitter: choose(value) };
    return last.splitter;
  });
}

function storeSeparators(runtime: Runtime, fields: Fields, array: AwkArray, keepEmptyEnds: boolean): Maybe<void> {
  return countedLoop(runtime.process, fields.text === "" ? 0 : fields.count + 1, (index) => {
    const text = fields.after(index);
    if (text !== "" || keepEmptyEnds || (index > 0 && index < fields.count)) array.cell(index).set(new StrNum(text));
  });
}

function splitting(name: "split" | "patsplit", variable: Bytes): Builtin {
  return {
    arity: [2, 4],
    compile([subject, parts, given, between], compiler, runtime) {
      const isCsv = runtime.isCsv && name === "split" && !given;
      const fields = new Fields(runtime.process);
      const args = all([
        compiler.text(subject),
        arrayArgument(compiler, parts, `${name}: second`),
        splitterFor(name, given ?? { type: "variable", name: variable }, compiler),
        optionalArray(compiler, between, `${name}: fourth`),
      ]);
      return map(args, ([text, array, splitter, separators]) => {
        separators?.clear();
        fields.reset(runtime.scanned(text), isCsv ? byCsv : splitter);
        const store = (index: number): void => array.cell(index + 1).set(new StrNum(fields.get(index + 1)));
        const stored = andThen(fields.reach(EVERY_FIELD), () => {
          array.keepList(fields.count);
          return countedLoop(runtime.process, fields.count, store);
        });
        const done = separators
          ? andThen(stored, () => storeSeparators(runtime, fields, separators, name === "patsplit"))
          : stored;
        return andThen(done, () => fields.count);
      });
    },
  };
}

/** What an element holds, apart from the array that is about to be overwritten. */
type Content = Value | Map<Bytes | number, Content>;

function contentOf(cell: Cell): Content {
  const array = cell.heldArray();
  return array ? new Map([...array.cells].map(([key, element]) => [key, contentOf(element)])) : cell.get();
}

function fill(cell: Cell, content: Content): void {
  if (content instanceof Map) for (const [key, element] of content) fill(cell.array().cell(key), element);
  else cell.set(content);
}

function sorting(name: "asort" | "asorti", usualOrder: Bytes): Builtin {
  return {
    arity: [1, 3],
    compile([source, destination = source, how], compiler, runtime) {
      const args = all([
        arrayArgument(compiler, source, `${name}: first`),
        arrayArgument(compiler, destination, `${name}: second`),
        how ? compiler.text(how) : constant(""),
      ]);
      return map(args, async ([from, to, order]) => {
        const keys = await orderedKeys(runtime, from, order || usualOrder);
        const contents: Content[] = [];
        await countedLoop(runtime.process, keys.length, (index) => {
          contents.push(name === "asorti" ? String(keys[index]) : contentOf(from.cell(keys[index])));
        });
        to.clear();
        await countedLoop(runtime.process, keys.length, (index) => fill(to.cell(index + 1), contents[index]));
        return keys.length;
      });
    },
  };
}

function typeOf(given: Cell | Value): Bytes {
  const value = given instanceof Cell ? given.value : given;
  if (value === undefined) return "untyped";
  if (value instanceof AwkArray) return "array";
  if (value instanceof RegexValue) return "regexp";
  if (value === UNSET || value === NO_FIELD) return "unassigned";
  if (value instanceof StrNum) return value.numeric ? "strnum" : "string";
  return typeof value;
}

export const ARRAY_FUNCTIONS: Builtins = {
  split: splitting("split", "FS"),
  patsplit: splitting("patsplit", "FPAT"),
  asort: sorting("asort", "@val_type_asc"),
  asorti: sorting("asorti", "@ind_str_asc"),
  typeof: { arity: [1, 1], compile: ([arg], compiler) => map(compiler.argument(arg), typeOf) },
  isarray: {
    arity: [1, 1],
    compile: ([arg], compiler) => map(compiler.argument(arg), (given) => Number(typeOf(given) === "array")),
  },
};
