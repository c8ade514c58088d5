import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe } from "../../base/maybe.ts";
import type { ArrayElement } from "../../syntax/ast.ts";
import type { Word } from "../../syntax/index.ts";
import { expandBraces } from "../../syntax/index.ts";
import { evaluateOrAbort } from "../arithmetic/evaluate.ts";
import { add, type Int } from "../arithmetic/integer.ts";
import { AssignmentError, notIdentifier } from "../errors.ts";
import { adopt, IndexedArray } from "../state/arrays.ts";
import {
  ASSOCIATIVE,
  asArray,
  CASED,
  elementOf,
  INTEGER,
  type Key,
  type Value,
  type Variable,
} from "../state/variable.ts";
import { assignElement, checkWritable, refresh, writableArray } from "./assign.ts";
import { inBatches } from "./batches.ts";
import type { Context } from "./context.ts";
import { compileFields } from "./fields.ts";
import { absoluteKey, type Target } from "./lookup.ts";
import { runEach, Sequence } from "./sequence.ts";
import { compileString, compileValue } from "./word.ts";

interface KeyedItem {
  /** Expanded; for an indexed array, not evaluated yet. */
  readonly subscript: Bytes;
  readonly append: boolean;
  readonly value: Bytes;
}

export type ArrayItem = Bytes | KeyedItem;

/** Expands `(…)`, whose words are read differently for the two kinds of array. */
export type ArrayLiteral = (context: Context, associative: boolean) => Maybe<ArrayItem[]>;

type ItemExpander = (context: Context, items: ArrayItem[]) => Maybe<void>;

export function compileArrayLiteral(elements: readonly ArrayElement[]): ArrayLiteral {
  const compiled: Sequence<ArrayElement, void, Context, ArrayItem[]>[] = [];
  return (context, associative) => {
    const kind = Number(associative);
    compiled[kind] ??= new Sequence(elements, (element) => compileElement(element, associative));
    const items: ArrayItem[] = [];
    return andThen(runEach(compiled[kind], context, items), () => items);
  };
}

function compileElement({ word, keyed }: ArrayElement, associative: boolean): ItemExpander {
  if (keyed && (associative || !expandBraces(word))) {
    const expandSubscript = compileString(associative ? keyed.subscript.key : keyed.subscript.index);
    const expandValue = compileValue(associative ? withoutTildes(keyed.value) : keyed.value);
    return (context, items) =>
      andThen(expandSubscript(context), (subscript) =>
        andThen(expandValue(context), (value) => void items.push({ subscript, append: keyed.append, value })),
      );
  }
  if (associative) {
    const expand = compileString(word);
    return (context, items) => andThen(expand(context), (value) => void items.push(value));
  }
  const expand = compileFields(word);
  // It only ever adds to the list.
  return (context, items) => expand(context, items as Bytes[]);
}

/** bash 5.2 expands no tilde in the list of an associative array. */
function withoutTildes({ text, parts }: Word): Word {
  return {
    text,
    parts: parts.map((part) => (part.type === "tilde" ? { type: "quoted", value: `~${part.prefix}` } : part)),
  };
}

/** `name=(…)`. It may take over `items`. */
export function assignArray(context: Context, target: Target, items: ArrayItem[], append: boolean): Maybe<void> {
  const { variables } = context.state;
  if (target.selector) throw new AssignmentError(notIdentifier(`${target.name}[${target.selector.text}]`));
  checkWritable(target);
  const variable = writableArray(context, refresh(context, target));
  const isPlain = !variable.is(ASSOCIATIVE | INTEGER | CASED) && items.every((item) => typeof item === "string");
  if (isPlain && !append) return storeList(context, variable, items);
  const array = asArray(append ? variable.value : undefined, variable.attributes);
  if (isPlain && array === variable.value && array instanceof IndexedArray && items.length === 1) {
    return variables.storeElement(variable, array.end, items[0]);
  }
  const old = variable.value;
  variables.store(variable, array);
  const filler = new ArrayFiller(context, { name: target.name, variable });
  if (array instanceof IndexedArray) return filler.addElements(items, array.end);
  return filler.addEntries(append || variable.is(INTEGER) ? items : items.map((item) => appendedTo(old, item)));
}

function storeList(context: Context, variable: Variable, values: Bytes[]): Maybe<void> {
  let weight = 0;
  const adopting = inBatches(context, values.length, (from, to) => {
    weight += adopt(values, from, to);
    return to;
  });
  return andThen(adopting, () => context.state.variables.store(variable, new IndexedArray(values, weight)));
}

/** bash fills a new table and only then drops the old, so that is where `[key]+=` finds its value. */
function appendedTo(old: Value | undefined, item: ArrayItem): ArrayItem {
  if (typeof item === "string" || !item.append) return item;
  return { ...item, append: false, value: (elementOf(old, item.subscript) ?? "") + item.value };
}

class ArrayFiller {
  readonly #context: Context;
  readonly #target: Target;

  constructor(context: Context, target: Target) {
    this.#context = context;
    this.#target = target;
  }

  addElements(items: readonly ArrayItem[], from: Int): Maybe<void> {
    const context = this.#context;
    let next = from;
    const put = (index: Int, value: Bytes, append: boolean): Maybe<void> => {
      next = add(index, 1);
      return this.#put(index, value, append);
    };
    return each(items, (item) => {
      if (typeof item === "string") return put(next, item, false);
      return andThen(evaluateOrAbort(context, item.subscript), (written) => {
        const index = absoluteKey(refresh(context, this.#target).variable?.value, written);
        if (index === undefined || typeof index === "string" || item.subscript === "") return this.#refuse(item);
        return put(index, item.value, item.append);
      });
    });
  }

  /** A list that does not begin with `[key]=` holds keys and values in turn. */
  addEntries(items: readonly ArrayItem[]): Maybe<void> {
    return each(typeof items[0] === "string" ? inPairs(items.map((item) => itemText(item))) : items, (item) => {
      if (typeof item !== "string") {
        return item.subscript === "" ? this.#refuse(item) : this.#put(item.subscript, item.value, item.append);
      }
      this.#context.warn(`${this.#target.name}: '${item}': must use subscript when assigning associative array`);
    });
  }

  #put(key: Key, value: Bytes, append: boolean): Maybe<void> {
    const context = this.#context;
    const stored = assignElement(context, refresh(context, this.#target), key, value, append, "");
    return stored ?? context.process.tick();
  }

  #refuse(item: KeyedItem): void {
    this.#context.warn(`${itemText(item)}: bad array subscript`);
  }
}

export function itemText(item: ArrayItem, quote = (text: Bytes): Bytes => text): Bytes {
  if (typeof item === "string") return quote(item);
  return `[${quote(item.subscript)}]${item.append ? "+=" : "="}${quote(item.value)}`;
}

function inPairs(words: readonly Bytes[]): ArrayItem[] {
  return words.flatMap((subscript, at) => (at % 2 ? [] : [{ subscript, append: false, value: words[at + 1] ?? "" }]));
}
