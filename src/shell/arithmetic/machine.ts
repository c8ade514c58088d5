// An expression is a list of instructions, which one loop runs. That is quicker than a call for each operator, takes no
// stack however long the expression is, and can go on from any point after a subscript has blocked.

import { giveAfter, type Maybe } from "../../base/maybe.ts";
import type { ArithmeticError } from "../errors.ts";
import type { Context } from "../expansion/context.ts";
import type { Key } from "../state/variable.ts";
import * as int from "./integer.ts";
import type { Operand } from "./operand.ts";

/**
 * The machine holds a value and a key. `push` saves both. A binary operator takes them back, and has the saved value as
 * its left side.
 */
// biome-ignore format: a table
export type Code =
  | "number" | "push" | "locate" | "read" | "write" | "jump" | "jumpIfZero" | "fail" | Operator;

// biome-ignore format: a table
export type Operator =
  | "+" | "-" | "*" | "/" | "%" | "**" | "<" | "<=" | ">" | ">=" | "==" | "!=" | "&" | "|" | "^" | "<<" | ">>";

export interface Instruction {
  readonly code: Code;
  /** The number itself, or where a jump leads. An operator that has one takes it as its right side, with no `push`. */
  number: int.Int | undefined;
  readonly operand: Operand | undefined;
  /** For one that can fail. */
  readonly error: (() => ArithmeticError) | undefined;
}

interface Saved {
  readonly value: int.Int;
  readonly key: Key;
  readonly below: Saved | undefined;
}

export function execute(
  program: readonly Instruction[],
  context: Context,
  from: number,
  stack: Saved | undefined,
  firstKey: Key,
  firstValue: int.Int,
): Maybe<int.Int> {
  let saved = stack;
  let key = firstKey;
  let value = firstValue;
  for (let at = from; at < program.length; ) {
    const instruction = program[at++];
    const { code, operand, number } = instruction;
    if (operand) {
      if (code === "locate") {
        const found = operand.locate?.(context) ?? 0;
        if (typeof found === "object") return resume(program, context, at, saved, found, value);
        key = found;
      } else {
        const result = code === "read" ? operand.get(context, key) : write(operand, context, key, value);
        if (typeof result === "object") return resume(program, context, at, saved, key, result);
        value = result;
      }
    } else if (number !== undefined) {
      if (code === "number") value = number;
      else if (code !== "jump" && code !== "jumpIfZero") value = operate(instruction, value, number);
      else if (code === "jump" || value === 0) at = Number(number);
    } else if (code === "push") saved = { value, key, below: saved };
    else if (saved) {
      value = operate(instruction, saved.value, value);
      key = saved.key;
      saved = saved.below;
    } else throw instruction.error?.();
  }
  return value;
}

async function resume(
  program: readonly Instruction[],
  context: Context,
  from: number,
  stack: Saved | undefined,
  key: Maybe<Key>,
  value: Maybe<int.Int>,
): Promise<int.Int> {
  const [lateKey, lateValue] = await Promise.all([key, value]);
  return execute(program, context, from, stack, lateKey, lateValue);
}

function write(operand: Operand, context: Context, key: Key, value: int.Int): Maybe<int.Int> {
  const blocked = operand.set(context, key, value);
  return blocked ? giveAfter(blocked, value) : value;
}

// biome-ignore format: a table
function operate({ code, error }: Instruction, a: int.Int, b: int.Int): int.Int {
  switch (code) {
    case "+": return int.add(a, b);
    case "-": return int.subtract(a, b);
    case "*": return int.multiply(a, b);
    case "<": return a < b ? 1 : 0;
    case "<=": return a <= b ? 1 : 0;
    case ">": return a > b ? 1 : 0;
    case ">=": return a >= b ? 1 : 0;
    case "==": return a === b ? 1 : 0;
    case "!=": return a !== b ? 1 : 0;
    case "%": if (b !== 0) return int.remainder(a, b); break;
    case "/": if (b !== 0) return int.divide(a, b); break;
    case "**": if (b >= 0) return int.power(a, b); break;
    case "&": return int.and(a, b);
    case "|": return int.or(a, b);
    case "^": return int.xor(a, b);
    case "<<": return int.shiftLeft(a, b);
    case ">>": return int.shiftRight(a, b);
  }
  throw error?.();
}
