import type { Bytes } from "../../../base/bytes.ts";
import { map } from "../compile/code.ts";
import type { Builtin } from "../compile/expressions.ts";
import { AwkError, fromAnyBase, isTrue, toNumber } from "../runtime/values.ts";
import { type Builtins, scalar } from "./define.ts";

function unary(apply: (value: number) => number): Builtin {
  return { arity: [1, 1], compile: ([arg], compiler) => map(compiler.number(arg), apply) };
}

function ofPositive(name: Bytes, apply: (value: number) => number): Builtin {
  return scalar(1, 1, ([arg], runtime) => {
    const value = toNumber(arg);
    if (!(value < 0)) return apply(value);
    return Promise.resolve(runtime.warn(`${name}: received negative argument ${runtime.text(value)}`)).then(() => NaN);
  });
}

function bitwise(name: Bytes, least: number, most: number, apply: (values: bigint[]) => bigint): Builtin {
  return scalar(least, most, (values) => {
    const integers = values.map(toNumber).map((value, index) => {
      if (value < 0) throw new AwkError(`${name}: argument ${index + 1} negative value ${value} is not allowed`);
      return Number.isFinite(value) ? BigInt(Math.trunc(value)) : 0n;
    });
    return fitDouble(BigInt.asUintN(64, apply(integers)));
  });
}

/** A result with more than 53 significant bits loses its highest ones. */
function fitDouble(value: bigint): number {
  const lowestBit = value & -value;
  return value === 0n ? 0 : Number(BigInt.asUintN(53, value / lowestBit) * lowestBit);
}

export const NUMBER_FUNCTIONS: Builtins = {
  int: unary(Math.trunc),
  exp: unary(Math.exp),
  sin: unary(Math.sin),
  cos: unary(Math.cos),
  sqrt: ofPositive("sqrt", Math.sqrt),
  log: ofPositive("log", Math.log),
  atan2: scalar(2, 2, ([y, x]) => Math.atan2(toNumber(y), toNumber(x))),
  rand: scalar(0, 0, (_, { random }) => random.next()),
  srand: scalar(0, 1, ([seed = Date.now() / 1000], { random }) => random.seed(toNumber(seed))),
  strtonum: scalar(1, 1, ([value], runtime) => (typeof value === "number" ? value : fromAnyBase(runtime.text(value)))),
  mkbool: scalar(1, 1, ([value]) => Number(isTrue(value))),
  and: bitwise("and", 2, Infinity, (values) => values.reduce((a, b) => a & b)),
  or: bitwise("or", 2, Infinity, (values) => values.reduce((a, b) => a | b)),
  xor: bitwise("xor", 2, Infinity, (values) => values.reduce((a, b) => a ^ b)),
  compl: bitwise("compl", 1, 1, ([value]) => ~value),
  lshift: bitwise("lshift", 2, 2, ([value, count]) => value << (count % 64n)),
  rshift: bitwise("rshift", 2, 2, ([value, count]) => value >> (count % 64n)),
};
