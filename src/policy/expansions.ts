import type { Bytes } from "../base/bytes.ts";
import type { Assignment, List, Parameter, Subscript, Test, Word, WordPart } from "../syntax/index.ts";
import { FILE_COMPARISON, FILE_TEST } from "./rules/builtins.ts";
import { INTEGERS, isHarmlessAssignment } from "./rules/variables.ts";

/** Something that expanding a word does, besides giving a value. */
type Event =
  | { readonly runs: List | Bytes }
  | { readonly assigns: readonly Bytes[]; readonly in: Bytes }
  /** The text takes the value of a variable as arithmetic, a name or a prompt. */
  | { readonly evaluates: Bytes }
  | { readonly tests: Word };

/** One step of the search. It is kept on a list, not the stack, since words nest deeply. */
export type Item = Event | WordPart;

const ARITHMETIC_TEST = /^-(?:eq|ne|lt|le|gt|ge)$/;

/** Gives the parts as well as their events, so that the caller can pause in a word that has none. */
export function* itemsWithin(items: Iterable<Item>): Iterable<Item> {
  for (const outer of items) {
    const pending = [outer];
    for (let item = pending.pop(); item; item = pending.pop()) {
      yield item;
      if ("type" in item) for (const inner of inPart(item).toReversed()) pending.push(inner);
    }
  }
}

function inPart(part: WordPart): readonly Item[] {
  switch (part.type) {
    case "double":
      return part.parts;
    case "command":
    case "process":
      return [{ runs: part.body }];
    case "deferred":
      return [{ runs: part.source }];
    case "arithmetic":
      return inArithmetic(part.expression);
    case "parameter":
      return inParameter(part);
    case "bad":
      // Another version of bash may see more in it.
      return [{ evaluates: part.message }];
    default:
      return [];
  }
}

export function inArithmetic({ text, parts }: Word): Item[] {
  if (!/[A-Za-z_$`~]/.test(text.replace(/\$[#?]|\$\{#\w+(?:\[@\])?\}|\b\d\w*/g, ""))) return [];
  const assigns = /(?<![=!])=(?!=)|\+\+|--/.test(text) ? (text.match(/(?<![$\w{])\w+/g) ?? []) : [];
  return [{ evaluates: text }, { assigns, in: text }, ...parts];
}

function inSubscript(subscript: Subscript | undefined): Item[] {
  if (!subscript) return [];
  // Single quotes hide a substitution from an associative array, but not from an indexed one.
  const quotes = subscript.key.parts.some(({ type }) => type === "quoted");
  return inArithmetic(quotes ? subscript.index : subscript.key);
}

function inParameter({ text, name, subscript, indirect, operation }: Parameter): Item[] {
  const items = inSubscript(subscript);
  if (indirect || (operation?.type === "transform" && operation.operator === "P")) items.push({ evaluates: text });
  switch (operation?.type) {
    case "default":
      // An indirect assignment could be to any variable.
      if (operation.operator === "=") items.push({ assigns: [indirect ? "PATH" : name], in: text });
      return items.concat(operation.word.parts);
    case "trim":
    case "case":
      return items.concat(operation.pattern.parts);
    case "replace":
      return items.concat(operation.pattern.parts, operation.replacement?.parts ?? []);
    case "slice":
      return items.concat(inArithmetic(operation.offset), operation.length ? inArithmetic(operation.length) : []);
    default:
      return items;
  }
}

export function inAssigning(name: Bytes, text: Bytes): Item[] {
  if (isHarmlessAssignment(text)) return [];
  return [{ assigns: [name], in: text }, ...(INTEGERS.test(name) && !/=\d*$/.test(text) ? [{ evaluates: text }] : [])];
}

export function* inAssignment({ text, name, subscript, value }: Assignment): Iterable<Item> {
  yield* inAssigning(name, text);
  yield* inSubscript(subscript);
  if (!Array.isArray(value)) return yield* value.parts;
  for (const { word, keyed } of value) {
    yield* inSubscript(keyed?.subscript);
    yield* (keyed?.value ?? word).parts;
  }
}

export function inTest(root: Test): Item[] {
  const items: Item[][] = [];
  const tests = [root];
  for (const test of tests) {
    if (test.type === "unary") {
      const { operator, operand } = test;
      if (FILE_TEST.test(operator) || operator === "-a") items.push([{ tests: operand }]);
      if (operator === "-v" && !/^\w+$/.test(operand.text)) items.push([{ evaluates: operand.text }]);
      items.push(operand.parts);
    } else if (test.type === "binary") {
      for (const side of [test.left, test.right]) {
        if (FILE_COMPARISON.test(test.operator)) items.push([{ tests: side }]);
        items.push(ARITHMETIC_TEST.test(test.operator) ? inArithmetic(side) : side.parts);
      }
    } else if ("test" in test) tests.push(test.test);
    else for (const inner of test.tests) tests.push(inner);
  }
  return items.flat();
}
