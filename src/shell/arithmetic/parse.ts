import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { andThenWith, type Context } from "../expansion/context.ts";
import * as int from "./integer.ts";
import { assigning, type Operand, operandFor, reading, updating } from "./operand.ts";
import { arithmeticError, Tokenizer } from "./scanner.ts";

/** It blocks only where a subscript holds a command substitution. */
export type Expression = (context: Context) => Maybe<int.Int>;

/** Applies an operator, and the operand on its right, to the value so far. */
type Step = (left: int.Int, context: Context) => Maybe<int.Int>;

/** Loosest first. */
// biome-ignore format: a table
const LEVELS = [
  ["||"], ["&&"], ["|"], ["^"], ["&"], ["==", "!="], ["<", "<=", ">", ">="], ["<<", ">>"], ["+", "-"], ["*", "/", "%"],
  ["**"],
];
const LAST_LOGICAL_LEVEL = 1;
const PRECEDENCE = new Map(LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level])));
const ASSIGNMENTS = new Set(["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|="]);

const OPERATIONS: Readonly<Record<string, int.Operation>> = {
  ",": (_, b) => b,
  "|": int.or,
  "^": int.xor,
  "&": int.and,
  "==": (a, b) => (a === b ? 1 : 0),
  "!=": (a, b) => (a !== b ? 1 : 0),
  "<": (a, b) => (a < b ? 1 : 0),
  "<=": (a, b) => (a <= b ? 1 : 0),
  ">": (a, b) => (a > b ? 1 : 0),
  ">=": (a, b) => (a >= b ? 1 : 0),
  "<<": int.shiftLeft,
  ">>": int.shiftRight,
  "+": int.add,
  "-": int.subtract,
  "*": int.multiply,
  "/": int.divide,
  "%": int.remainder,
  "**": int.power,
};

const truth = (value: int.Int): int.Int => (value === 0 ? 0 : 1);

const UNARY: ReadonlyMap<string, (value: int.Int) => int.Int> = new Map([
  ["+", (value: int.Int) => value],
  ["-", (value: int.Int) => int.subtract(0, value)],
  ["!", (value: int.Int) => (value === 0 ? 1 : 0)],
  ["~", (value: int.Int) => int.subtract(-1, value)],
]);

/** Compiles the text of an expression. `checkDepth` is told how deep it nests. */
export function parseExpression(
  source: Bytes,
  checkDepth: (depth: number) => void,
  operandOf = operandFor,
): Expression {
  return new ExpressionParser(source, checkDepth, operandOf).parse();
}

class ExpressionParser {
  readonly #scanner: Tokenizer;
  readonly #checkDepth: (depth: number) => void;
  readonly #operandOf: typeof operandFor;
  #depth = 0;
  /** The variable that was read last, and its expression: an assignment must have just that on its left. */
  #lastVariable: { operand: Operand; expression: Expression } | undefined;

  constructor(source: Bytes, checkDepth: (depth: number) => void, operandOf: typeof operandFor) {
    this.#operandOf = operandOf;
    this.#scanner = new Tokenizer(source);
    this.#checkDepth = checkDepth;
  }

  parse(): Expression {
    if (this.#accept("end")) return () => 0;
    const expression = this.#sequence();
    if (this.#accept("end")) return expression;
    // bash evaluates as it reads, so what comes before the stray token has had its effects.
    const error = this.#scanner.error("syntax error in expression");
    return chain(expression, [
      () => {
        throw error;
      },
    ]);
  }

  #accept(token: string): boolean {
    if (this.#scanner.token !== token) return false;
    this.#scanner.advance();
    return true;
  }

  #nested<T>(parse: () => T): T {
    this.#checkDepth(++this.#depth);
    const result = parse();
    this.#depth--;
    return result;
  }

  #sequence(): Expression {
    const first = this.#assignment();
    const steps: Step[] = [];
    while (this.#accept(",")) steps.push(this.#step(",", 0, this.#assignment()));
    return chain(first, steps);
  }

  #assignment(): Expression {
    const left = this.#conditional();
    const scanner = this.#scanner;
    const operator = scanner.token;
    if (!ASSIGNMENTS.has(operator)) return left;
    if (this.#lastVariable?.expression !== left) throw scanner.error("attempted assignment to non-variable");
    const { operand } = this.#lastVariable;
    scanner.advance();
    const from = scanner.start;
    const right = this.#nested(() => this.#assignment());
    if (operator === "=") return assigning(operand, right);
    return updating(operand, this.#step(operator.slice(0, -1), from, right), false);
  }

  #conditional(): Expression {
    const condition = this.#binary(0);
    if (!this.#accept("?")) return condition;
    const scanner = this.#scanner;
    if (scanner.token === "end" || scanner.token === ":") throw scanner.error("expression expected");
    const whenTrue = this.#nested(() => this.#sequence());
    if (!this.#accept(":")) throw scanner.error("`:' expected for conditional expression");
    if (scanner.token === "end") throw scanner.error("expression expected");
    const whenFalse = this.#nested(() => this.#conditional());
    return chain(condition, [(value, context) => (value === 0 ? whenFalse : whenTrue)(context)]);
  }

  #binary(lowest: number): Expression {
    const scanner = this.#scanner;
    let first = this.#unary();
    const steps: Step[] = [];
    let isFirst = true;
    for (let level = PRECEDENCE.get(scanner.token); level !== undefined && level >= lowest; ) {
      const operator = scanner.token;
      scanner.advance();
      const from = scanner.start;
      const right = operator === "**" ? this.#nested(() => this.#binary(LEVELS.length - 1)) : this.#binary(level + 1);
      // Most expressions have one operator at each level, which needs no loop.
      if (isFirst && level > LAST_LOGICAL_LEVEL) first = combining(first, this.#checked(operator, from), right);
      else steps.push(this.#step(operator, from, right));
      isFirst = false;
      level = PRECEDENCE.get(scanner.token);
    }
    return chain(first, steps);
  }

  #step(operator: string, from: number, right: Expression): Step {
    if (operator === "&&") return (left, context) => (left === 0 ? 0 : andThen(right(context), truth));
    if (operator === "||") return (left, context) => (left === 0 ? andThen(right(context), truth) : 1);
    return applying(this.#checked(operator, from), right);
  }

  #checked(operator: string, from: number): int.Operation {
    const operate = OPERATIONS[operator];
    if (operator !== "/" && operator !== "%" && operator !== "**") return operate;
    const { source, start } = this.#scanner;
    const isPower = operator === "**";
    return (a, b) => {
      if (isPower && b < 0) throw arithmeticError(source, start, "exponent less than 0");
      if (!isPower && b === 0) throw arithmeticError(source, from, "division by 0");
      return operate(a, b);
    };
  }

  #unary(): Expression {
    const scanner = this.#scanner;
    const { token, number } = scanner;
    if (token === "name") return this.#variable();
    if (this.#accept("number")) return () => number;
    if (this.#accept("(")) {
      const inner = this.#nested(() => this.#sequence());
      if (!this.#accept(")")) throw scanner.error("missing `)'");
      this.#lastVariable = undefined;
      return inner;
    }
    if (this.#accept("++") || this.#accept("--")) return updating(this.#operand(), increment(token), false);
    const operate = UNARY.get(token);
    if (!operate) throw scanner.error("syntax error: operand expected");
    scanner.advance();
    return chain(
      this.#nested(() => this.#unary()),
      [operate],
    );
  }

  #operand(): Operand {
    const { name, subscript } = this.#scanner;
    if (!this.#accept("name")) throw this.#scanner.error("identifier expected after pre-increment or pre-decrement");
    return this.#operandOf(name, subscript);
  }

  #variable(): Expression {
    const operand = this.#operand();
    const { token } = this.#scanner;
    if (this.#accept("++") || this.#accept("--")) return updating(operand, increment(token), true);
    this.#lastVariable = { operand, expression: reading(operand) };
    return this.#lastVariable.expression;
  }
}

function applying(operate: int.Operation, right: Expression): Step {
  return (left, context) => andThenWith(left, right(context), operate);
}

function combining(left: Expression, operate: int.Operation, right: Expression): Expression {
  return (context) => {
    const a = left(context);
    if (typeof a === "object") return continueLate(a, applying(operate, right), context);
    const b = right(context);
    return typeof b === "object" ? andThenWith(a, b, operate) : operate(a, b);
  };
}

async function continueLate(blocked: Promise<int.Int>, step: Step, context: Context): Promise<int.Int> {
  return step(await blocked, context);
}

function increment(token: string): Step {
  const amount = token === "++" ? 1 : -1;
  return (value) => int.add(value, amount);
}

/** A loop, so that a sum of any length takes no stack. */
function chain(first: Expression, steps: readonly Step[]): Expression {
  if (steps.length === 0) return first;
  const fold = (start: Maybe<int.Int>, from: number, context: Context): Maybe<int.Int> => {
    let value = start;
    for (let at = from; at < steps.length; at++) {
      if (typeof value === "object") return resume(value, at, context);
      value = steps[at](value, context);
    }
    return value;
  };
  const resume = (blocked: Promise<int.Int>, from: number, context: Context): Promise<int.Int> =>
    blocked.then((value) => fold(value, from, context));
  if (steps.length > 1) return (context) => fold(first(context), 0, context);
  const [step] = steps;
  return (context) => {
    const value = first(context);
    return typeof value === "object" ? resume(value, 0, context) : step(value, context);
  };
}
