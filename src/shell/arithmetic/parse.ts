import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Context } from "../expansion/context.ts";
import type { Int } from "./integer.ts";
import { type Code, execute, type Instruction, type Operator } from "./machine.ts";
import { type Operand, operandFor } from "./operand.ts";
import { arithmeticError, Tokenizer } from "./scanner.ts";

/** It blocks only where a subscript holds a command substitution. */
export type Expression = (context: Context) => Maybe<Int>;

interface Binary {
  readonly operator: Operator | "&&" | "||";
  readonly level: number;
}

/** Loosest first. */
// biome-ignore format: a table
const LEVELS: readonly (readonly Binary["operator"][])[] = [
  ["||"], ["&&"], ["|"], ["^"], ["&"], ["==", "!="], ["<", "<=", ">", ">="], ["<<", ">>"], ["+", "-"], ["*", "/", "%"],
  ["**"],
];
const BINARY = new Map<string, Binary>(
  LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, { operator, level }] as const)),
);
const UPDATES = new Map<string, Operator>(
  (["+", "-", "*", "/", "%", "<<", ">>", "&", "^", "|"] as const).map((operator) => [`${operator}=`, operator]),
);
/** Each is a binary operator with a number on its left. */
const UNARY = new Map<string, readonly [left: number, operator: Operator]>([
  ["+", [0, "+"]],
  ["-", [0, "-"]],
  ["!", [0, "=="]],
  ["~", [-1, "-"]],
]);

/** Compiles the text of an expression. `checkDepth` is told how deep it nests. */
export function parseExpression(
  source: Bytes,
  checkDepth: (depth: number) => void,
  operandOf = operandFor,
): Expression {
  const program = new ExpressionParser(source, checkDepth, operandOf).parse();
  return (context) => execute(program, context, 0, undefined, 0, 0);
}

class ExpressionParser {
  readonly #scanner: Tokenizer;
  readonly #checkDepth: (depth: number) => void;
  readonly #operandOf: typeof operandFor;
  readonly #program: Instruction[] = [];
  #depth = 0;

  constructor(source: Bytes, checkDepth: (depth: number) => void, operandOf: typeof operandFor) {
    this.#operandOf = operandOf;
    this.#scanner = new Tokenizer(source);
    this.#checkDepth = checkDepth;
  }

  parse(): Instruction[] {
    const scanner = this.#scanner;
    if (scanner.token !== "end") this.#sequence();
    // bash evaluates as it reads, so what comes before a stray token has had its effects.
    if (scanner.token !== "end") this.#emitFallible("fail", scanner.start, "syntax error in expression");
    return this.#program;
  }

  #accept(token: string): boolean {
    if (this.#scanner.token !== token) return false;
    this.#scanner.advance();
    return true;
  }

  #nested(parse: () => unknown): void {
    this.#checkDepth(++this.#depth);
    parse();
    this.#depth--;
  }

  #sequence(): void {
    do this.#assignment();
    while (this.#accept(","));
  }

  #assignment(): void {
    const start = this.#program.length;
    const operand = this.#conditional();
    const scanner = this.#scanner;
    const operator = UPDATES.get(scanner.token);
    if (!operator && scanner.token !== "=") return;
    if (!operand) throw scanner.error("attempted assignment to non-variable");
    scanner.advance();
    const from = scanner.start;
    // A plain assignment does not read its left side, and evaluates the subscript last.
    if (operator) this.#emit("push");
    else this.#program.length = start;
    this.#nested(() => this.#assignment());
    if (operator) this.#emitOperator(operator, from);
    else if (operand.locate) this.#emit("locate", undefined, operand);
    this.#emit("write", undefined, operand);
  }

  // These three give the operand if a lone variable or element is all that they read.

  #conditional(): Operand | undefined {
    const operand = this.#binary(0);
    if (!this.#accept("?")) return operand;
    const scanner = this.#scanner;
    if (scanner.token === "end" || scanner.token === ":") throw scanner.error("expression expected");
    this.#emitChoice(
      () => this.#nested(() => this.#sequence()),
      () => {
        if (!this.#accept(":")) throw scanner.error("`:' expected for conditional expression");
        if (scanner.token === "end") throw scanner.error("expression expected");
        this.#nested(() => this.#conditional());
      },
    );
  }

  #binary(lowest: number): Operand | undefined {
    const scanner = this.#scanner;
    let operand = this.#unary();
    for (let next = BINARY.get(scanner.token); next && next.level >= lowest; next = BINARY.get(scanner.token)) {
      const { operator, level } = next;
      scanner.advance();
      operand = undefined;
      if (operator === "&&" || operator === "||") {
        const right = (): void => void this.#binary(level + 1);
        if (operator === "&&") this.#emitChoice(right, undefined);
        else this.#emitChoice(undefined, right);
        this.#emit("!=", 0);
        continue;
      }
      const from = scanner.start;
      this.#emit("push");
      if (operator === "**") this.#nested(() => this.#binary(level));
      else this.#binary(level + 1);
      this.#emitOperator(operator, from);
    }
    return operand;
  }

  #unary(): Operand | undefined {
    const scanner = this.#scanner;
    const { token, number } = scanner;
    if (token === "name") return this.#variable();
    if (this.#accept("number")) this.#emit("number", number);
    else if (this.#accept("(")) {
      this.#nested(() => this.#sequence());
      if (!this.#accept(")")) throw scanner.error("missing `)'");
    } else if (this.#accept("++") || this.#accept("--")) this.#emitIncrement(this.#operand(), token);
    else {
      const unary = UNARY.get(token);
      if (!unary) throw scanner.error("syntax error: operand expected");
      scanner.advance();
      this.#emit("number", unary[0]);
      this.#emit("push");
      this.#nested(() => this.#unary());
      this.#emit(unary[1]);
    }
  }

  #variable(): Operand | undefined {
    const operand = this.#operand();
    const { token } = this.#scanner;
    if (!this.#accept("++") && !this.#accept("--")) return operand;
    // The result is the value from before.
    this.#emit("-", this.#emitIncrement(operand, token));
  }

  #operand(): Operand {
    const { name, subscript } = this.#scanner;
    if (!this.#accept("name")) throw this.#scanner.error("identifier expected after pre-increment or pre-decrement");
    const operand = this.#operandOf(name, subscript);
    if (operand.locate) this.#emit("locate", undefined, operand);
    this.#emit("read", undefined, operand);
    return operand;
  }

  #emit(code: Code, number?: Int, operand?: Operand, error?: Instruction["error"]): Instruction {
    const instruction = { code, number, operand, error };
    this.#program.push(instruction);
    return instruction;
  }

  /** `from` is where the token that gets the blame starts. */
  #emitFallible(code: Code, from: number, message: Bytes, number?: Int): void {
    const { source } = this.#scanner;
    this.#emit(code, number, undefined, () => arithmeticError(source, from, message));
  }

  /** `from` is where its right side starts. */
  #emitOperator(operator: Operator, from: number): void {
    const program = this.#program;
    const isConstant = program.at(-2)?.code === "push" && program.at(-1)?.code === "number";
    const right = isConstant ? program.pop()?.number : undefined;
    if (isConstant) program.pop();
    if (operator === "/" || operator === "%") this.#emitFallible(operator, from, "division by 0", right);
    else if (operator === "**") this.#emitFallible(operator, this.#scanner.start, "exponent less than 0", right);
    else this.#emit(operator, right);
  }

  /** Gives the amount. */
  #emitIncrement(operand: Operand, token: string): number {
    const amount = token === "++" ? 1 : -1;
    this.#emit("+", amount);
    this.#emit("write", undefined, operand);
    return amount;
  }

  /** A branch that is missing leaves the value of the condition. */
  #emitChoice(whenTrue: (() => void) | undefined, whenFalse: (() => void) | undefined): void {
    const toFalse = this.#emit("jumpIfZero");
    whenTrue?.();
    const toEnd = this.#emit("jump");
    toFalse.number = this.#program.length;
    whenFalse?.();
    toEnd.number = this.#program.length;
  }
}
