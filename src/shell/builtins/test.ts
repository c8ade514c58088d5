import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { complete, type Steps, settled } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type Int, parseDecimal } from "../arithmetic/integer.ts";
import { BINARY_TESTS, INTEGER_TESTS, UNARY_TESTS } from "../evaluation/predicates.ts";
import type { Shell } from "../evaluation/shell.ts";
import { FEW_OPERANDS, USAGE_STATUS } from "./builtin.ts";

const misuse = (message: Bytes): Failure => new Failure(message, USAGE_STATUS);
const not = (holds: Maybe<boolean>): Maybe<boolean> => andThen(holds, (value) => !value);
const statusOf = (holds: boolean): number => (holds ? 0 : 1);
const isBinary = (operator: Bytes): boolean => BINARY_TESTS.has(operator) || INTEGER_TESTS.has(operator);

/** `test` and `[` */
export function test(shell: Shell, args: readonly Bytes[], name: Bytes): Maybe<number> {
  if (name === "[" && args[args.length - 1] !== "]") throw misuse("missing `]'");
  const count = name === "[" ? args.length - 1 : args.length;
  const compare = count === 3 ? INTEGER_TESTS.get(args[1]) : undefined;
  if (compare) return statusOf(compare(integer(args[0]), integer(args[2])));
  return andThen(byCount(shell, args.slice(0, count), name), statusOf);
}

/** Up to four words are read by their number, so that an operand may look like an operator. */
function byCount(shell: Shell, words: readonly Bytes[], name: Bytes): Maybe<boolean> {
  const first = words[0];
  const second = words[1];
  const third = words[2];
  if (words.length <= 1) return Boolean(first);
  if (words.length === 3 && isBinary(second)) return binary(shell, first, second, third);
  if (words.length === 3 && second === "-a") return first !== "" && third !== "";
  if (words.length === 3 && second === "-o") return first !== "" || third !== "";
  if (words.length <= 4 && first === "!") return not(byCount(shell, words.slice(1), name));
  if (words.length === 2) return unary(shell, first, second);
  if (words.length <= 4 && first === "(" && words.at(-1) === ")") return byCount(shell, words.slice(1, -1), name);
  if (words.length === 3) throw misuse(`${second}: binary operator expected`);
  return complete(shell.process, new Expression(shell, words, name).evaluate());
}

function unary(shell: Shell, operator: Bytes, operand: Bytes): Maybe<boolean> {
  const holds = UNARY_TESTS.get(operator);
  if (!holds) throw misuse(`${operator}: unary operator expected`);
  return holds(shell, operand);
}

function binary(shell: Shell, left: Bytes, operator: Bytes, right: Bytes): Maybe<boolean> {
  return (
    BINARY_TESTS.get(operator)?.(shell, left, right) ??
    INTEGER_TESTS.get(operator)?.(integer(left), integer(right)) ??
    false
  );
}

function integer(text: Bytes): Int {
  const value = parseDecimal(text);
  if (value === undefined) throw misuse(`${text}: integer expression expected`);
  return value;
}

/** The grammar with `-a`, `-o`, `!` and parentheses. Both sides of an operator are always evaluated. */
class Expression {
  readonly #shell: Shell;
  readonly #words: readonly Bytes[];
  readonly #name: Bytes;
  #at = 0;

  constructor(shell: Shell, words: readonly Bytes[], name: Bytes) {
    this.#shell = shell;
    this.#words = words;
    this.#name = name;
  }

  *evaluate(): Steps<boolean> {
    const holds = yield* this.#alternatives(0);
    const extra = this.#words[this.#at];
    if (extra === undefined) return holds;
    throw misuse(extra.startsWith("-") ? `syntax error: \`${extra}' unexpected` : "too many arguments");
  }

  #accept(word: Bytes): boolean {
    if (this.#words[this.#at] !== word) return false;
    this.#at++;
    return true;
  }

  *#alternatives(depth: number): Steps<boolean> {
    this.#shell.process.budget.checkDepth(depth);
    let any = false;
    do {
      let all = true;
      do {
        let negated = false;
        while (this.#accept("!")) negated = !negated;
        const holds = this.#accept("(") ? yield this.#parenthesized(depth) : yield* settled(this.#primary());
        all &&= holds !== negated;
        if (this.#words.length > FEW_OPERANDS) yield 1;
      } while (this.#accept("-a"));
      any ||= all;
    } while (this.#accept("-o"));
    return any;
  }

  *#parenthesized(depth: number): Steps<boolean> {
    const holds = yield* this.#alternatives(depth + 1);
    if (this.#accept(")")) return holds;
    const found = this.#words[this.#at] ?? (this.#name === "[" ? "]" : undefined);
    throw misuse(found === undefined ? "`)' expected" : `\`)' expected, found ${found}`);
  }

  #primary(): Maybe<boolean> {
    const [first, second, third] = this.#words.slice(this.#at, this.#at + 3);
    if (first === undefined) throw misuse("argument expected");
    if (third !== undefined && isBinary(second)) {
      this.#at += 3;
      return binary(this.#shell, first, second, third);
    }
    // `-t` takes an operand only if that is a number.
    if (first === "-t" && second !== undefined && parseDecimal(second) === undefined) {
      this.#at++;
      return false;
    }
    const isUnary = second !== undefined && UNARY_TESTS.has(first);
    this.#at += isUnary ? 2 : 1;
    return isUnary ? unary(this.#shell, first, second) : first !== "";
  }
}
