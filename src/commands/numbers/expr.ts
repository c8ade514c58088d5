import { type Bytes, compareBytes, countChars, splitChars } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileRegex, RegexError } from "../../pattern/regex.ts";
import { quoteValue, UsageError } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

/** A part of the expression, which is worked out only if it is needed. */
type Term = () => Promise<Bytes>;

const INVALID = 2;
const LONGEST_INTEGER = 100_000;
const DIGITS_AT_ONCE = 50_000;
/** From the loosest to the tightest. */
const LEVELS = [["|"], ["&"], ["<", "<=", "=", "==", "!=", ">=", ">"], ["+", "-"], ["*", "/", "%"], [":"]];

export const expr = utility({
  usage: "EXPRESSION",
  summary: "Print the value of an expression. The status is 1 if that is empty or 0.",
  options: {},
  notes: `The operators, loosest first:  |   &   < <= = != >= >   + -   * / %   STRING : REGEX
Also: match STRING REGEX, substr STRING POS LENGTH, index STRING CHARS, length STRING, + TOKEN, ( EXPRESSION )`,
  usageStatus: INVALID,
  errorStatus: 3,
  rewrite: (args) => (args[0] === "--" || /^--(?:help|version)$/.test(args.join(" ")) ? args : ["--"].concat(args)),
  async run(process, { operands }) {
    if (operands.length === 0) throw new UsageError("missing operand");
    const result = await new Parser(process, operands).whole()();
    await process.stdout.write(`${result}\n`);
    return Number(isNull(result));
  },
});

class Parser {
  readonly #process: Process;
  readonly #words: readonly Bytes[];
  #at = 0;

  constructor(process: Process, words: readonly Bytes[]) {
    this.#process = process;
    this.#words = words;
  }

  whole(): Term {
    const term = this.#level(0);
    if (this.#at < this.#words.length) throw syntaxError("unexpected argument", this.#words[this.#at]);
    return term;
  }

  #level(depth: number): Term {
    if (depth === LEVELS.length) return this.#primary();
    let left = this.#level(depth + 1);
    while (LEVELS[depth].includes(this.#words[this.#at])) {
      left = this.#combine(left, this.#next(), this.#level(depth + 1));
    }
    return left;
  }

  #combine(left: Term, operator: Bytes, right: Term): Term {
    return async () => {
      const a = await left();
      await this.#process.tick(a.length);
      if (operator === "|" && !isNull(a)) return a;
      if (operator === "&" && isNull(a)) return "0";
      const b = await right();
      if (operator === "|" || operator === "&") return isNull(b) ? "0" : operator === "|" ? b : a;
      if (operator === ":") return match(this.#process, a, b);
      if (!"+-*/%".includes(operator)) return String(Number(compare(a, operator, b)));
      return spell(this.#process, calculate(a, operator, b), a.length + b.length);
    };
  }

  #next(): Bytes {
    if (this.#at === this.#words.length) throw syntaxError("missing argument after", this.#words[this.#at - 1]);
    return this.#words[this.#at++];
  }

  #primary(): Term {
    const word = this.#next();
    const applied = (count: number, apply: (...values: Bytes[]) => Bytes | number): Term => {
      const terms = Array.from({ length: count }, () => this.#primary());
      return async () => String(apply(...(await Promise.all(terms.map((term) => term())))));
    };
    if (word === "length") return applied(1, countChars);
    if (word === "index") return applied(2, (text, chars) => splitChars(text).findIndex((c) => chars.includes(c)) + 1);
    if (word === "substr") return applied(3, substring);
    if (word === "match") return this.#combine(this.#primary(), ":", this.#primary());
    if (word === "(") return this.#enclosed();
    if (word === ")") throw new Failure("syntax error: unexpected ')'", INVALID);
    const text = word === "+" ? this.#next() : word;
    return async () => text;
  }

  #enclosed(): Term {
    const term = this.#level(0);
    const closer = this.#words[this.#at++];
    if (closer === undefined) throw syntaxError("expecting ')' after", this.#words[this.#at - 2]);
    if (closer !== ")") throw syntaxError("expecting ')' instead of", closer);
    return term;
  }
}

function syntaxError(problem: string, word: Bytes): Failure {
  return new Failure(`syntax error: ${problem} ${quoteValue(word)}`, INVALID);
}

function isNull(value: Bytes): boolean {
  return /^(?:-?0+)?$/.test(value);
}

function isInteger(value: Bytes): boolean {
  return /^-?\d+$/.test(value);
}

function integer(value: Bytes): bigint {
  if (!isInteger(value)) throw new Failure("non-integer argument", INVALID);
  if (value.length > LONGEST_INTEGER) throw new Failure("Numerical result out of range", INVALID);
  return BigInt(value);
}

function calculate(left: Bytes, operator: Bytes, right: Bytes): bigint {
  const [a, b] = [integer(left), integer(right)];
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") return a * b;
  if (b === 0n) throw new Failure("division by zero", INVALID);
  return operator === "/" ? a / b : a % b;
}

/** V8 cannot pause while it spells a number, so one of many digits is taken in halves. */
async function spell(process: Process, number: bigint, mostDigits: number): Promise<Bytes> {
  await process.tick(mostDigits);
  if (mostDigits <= DIGITS_AT_ONCE) return String(number);
  if (number < 0n) return `-${await spell(process, -number, mostDigits)}`;
  const half = Math.ceil(mostDigits / 2);
  const unit = 10n ** BigInt(half);
  if (number < unit) return spell(process, number, half);
  const high = number / unit;
  return (await spell(process, high, half)) + (await spell(process, number - high * unit, half)).padStart(half, "0");
}

function compare(a: Bytes, operator: Bytes, b: Bytes): boolean {
  const order = isInteger(a) && isInteger(b) ? Number(integer(a) - integer(b)) : compareBytes(a, b);
  return operator === "!=" ? order !== 0 : operator.includes(order < 0 ? "<" : order > 0 ? ">" : "=");
}

function substring(text: Bytes, position: Bytes, length: Bytes): Bytes {
  const [start, count] = [position, length].map((word) => (isInteger(word) ? Number(word) : 0));
  if (start < 1 || count < 1) return "";
  return splitChars(text)
    .slice(start - 1, start - 1 + count)
    .join("");
}

async function match(process: Process, text: Bytes, pattern: Bytes): Promise<Bytes> {
  try {
    const regex = compileRegex(pattern, { syntax: "basic", anchored: true });
    const found = await regex.exec(process, text);
    return regex.groupCount > 0 ? (found?.group(1) ?? "") : String(countChars(text.slice(0, found?.end ?? 0)));
  } catch (error) {
    throw error instanceof RegexError ? new Failure(error.message, INVALID) : error;
  }
}
