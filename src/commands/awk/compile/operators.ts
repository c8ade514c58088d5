import { AwkError } from "../runtime/values.ts";
import type { Arithmetic, Comparison } from "../syntax/ast.ts";

type Operator<Result> = (a: number, b: number) => Result;

export const COMPARISONS: Readonly<Record<Comparison, Operator<boolean>>> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  ">=": (a, b) => a >= b,
  ">": (a, b) => a > b,
};

/** `suffix` is the `=` of an assignment, which messages show. */
export function arithmetic(operator: Arithmetic, suffix: "" | "="): Operator<number> {
  const divisionByZero = (): never => {
    const spelling = operator + suffix;
    throw new AwkError(`division by zero attempted${spelling === "/" ? "" : ` in \`${spelling}'`}`);
  };
  switch (operator) {
    case "+":
      return (a, b) => a + b;
    case "-":
      return (a, b) => a - b;
    case "*":
      return (a, b) => a * b;
    case "/":
      return (a, b) => (b === 0 ? divisionByZero() : a / b);
    case "%":
      return (a, b) => (b === 0 ? divisionByZero() : remainder(a, b));
    case "^":
      return power;
  }
}

/** On integers, `%` is many times as quick. */
function remainder(a: number, b: number): number {
  return a > 0 && (a | 0) === a && (b | 0) === b ? (a | 0) % (b | 0) : a % b;
}

/** An integer power is taken by repeated squaring, as gawk does, which decides the last digits. */
function power(base: number, exponent: number): number {
  if (!Number.isSafeInteger(exponent)) return base ** exponent;
  let result = 1;
  for (let left = Math.abs(exponent), square = base; left > 0; left = Math.floor(left / 2), square *= square) {
    if (left % 2 === 1) result *= square;
  }
  return exponent < 0 ? 1 / result : result;
}
