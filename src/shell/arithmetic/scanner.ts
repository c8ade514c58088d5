import type { Bytes } from "../../base/bytes.ts";
import { Scanner } from "../../base/scanner.ts";
import { ArithmeticError } from "../errors.ts";
import { add, type Int, multiply, smallNatural } from "./integer.ts";

const OPERATOR = /<<=|>>=|\*\*|&&|\|\||<<|>>|[-+*/%&^|<>=!]=|[-+*/%&^|<>=!~?:,()]/y;
const BEFORE_NAME = /[ \t\n]*[A-Za-z_]/y;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_";

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const isLetter = (code: number): boolean => ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a) || code === 0x5f;
const isBlank = (code: number): boolean => code === 0x20 || code === 0x09 || code === 0x0a;

/** `from` is where the token that gets the blame starts. */
export function arithmeticError(source: Bytes, from: number, message: Bytes): ArithmeticError {
  return new ArithmeticError(`${source.replace(/^[ \t\n]+/, "")}: ${message} (error token is "${source.slice(from)}")`);
}

/** Where the subscript that opens at `open` closes, or -1. */
export function closingBracket(text: Bytes, open: number): number {
  for (let at = open, depth = 0; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === "'" || char === '"') at = Math.max(at, text.indexOf(char, at + 1));
    else if (char === "[") depth++;
    else if (char === "]" && --depth === 0) return at;
  }
  return -1;
}

/** Reads an arithmetic expression one token at a time. */
export class Tokenizer extends Scanner {
  /** An operator, or `number`, `name` or `end`. */
  token = "";
  /** Where the token starts; at the end, where the last one did. */
  start = 0;
  number: Int = 0;
  name: Bytes = "";
  subscript: Bytes | undefined;

  constructor(source: Bytes) {
    super(source);
    this.advance();
  }

  error(message: Bytes): ArithmeticError {
    return arithmeticError(this.source, this.start, message);
  }

  advance(): void {
    const { source } = this;
    while (isBlank(source.charCodeAt(this.at))) this.at++;
    if (this.at >= source.length) {
      this.token = "end";
      return;
    }
    this.start = this.at;
    const code = source.charCodeAt(this.at);
    if (isDigit(code)) this.#readNumber();
    else if (isLetter(code)) this.#readName();
    else this.#readOperator();
  }

  #readName(): void {
    const { source } = this;
    while (isLetter(source.charCodeAt(this.at)) || isDigit(source.charCodeAt(this.at))) this.at++;
    this.token = "name";
    this.name = source.slice(this.start, this.at);
    this.subscript = undefined;
    if (source[this.at] !== "[") return;
    const close = closingBracket(source, this.at);
    if (close < 0) throw this.error("bad array subscript");
    this.subscript = source.slice(this.at + 1, close);
    this.at = close + 1;
  }

  #readOperator(): void {
    const { source, start } = this;
    OPERATOR.lastIndex = start;
    if (!OPERATOR.test(source)) {
      const afterOperand = this.token === "name" || this.token === "number";
      throw this.error(`syntax error: ${afterOperand ? "invalid arithmetic operator" : "operand expected"}`);
    }
    this.at = OPERATOR.lastIndex;
    const char = source[start];
    // `++` and `--` are one token only beside a name: `1--1` is 2.
    if ((char === "+" || char === "-") && source[start + 1] === char) {
      BEFORE_NAME.lastIndex = start + 2;
      if (this.token === "name" || BEFORE_NAME.test(source)) this.at++;
    }
    this.token = source.slice(start, this.at);
  }

  #readNumber(): void {
    const { source } = this;
    for (let code = source.charCodeAt(this.at); isDigit(code) || isLetter(code) || code === 0x23 || code === 0x40; ) {
      code = source.charCodeAt(++this.at);
    }
    const text = source.slice(this.start, this.at);
    const small = smallNatural(text);
    this.token = "number";
    this.number = small >= 0 ? small : this.#convert(text);
  }

  /** `017`, `0x1f`, `36#z`, or a decimal that may wrap around. */
  #convert(text: Bytes): Int {
    const fail = (message: Bytes): never => {
      throw arithmeticError(this.source.slice(0, this.at), this.start, message);
    };
    const prefix = /^0[xX]?/.exec(text)?.[0] ?? "";
    let base = [10, 8, 16][prefix.length];
    let hasBase = prefix !== "";
    let value: Int = 0;
    for (let at = prefix.length; at < text.length; at++) {
      if (text[at] === "#") {
        if (hasBase) fail("invalid number");
        if (value < 2 || value > 64) fail("invalid arithmetic base");
        if (at + 1 === text.length || text[at + 1] === "#") fail("invalid integer constant");
        [base, value, hasBase] = [Number(value), 0, true];
        continue;
      }
      const digit = DIGITS.indexOf(base <= 36 ? text[at].toLowerCase() : text[at]);
      if (digit >= base) fail("value too great for base");
      value = add(multiply(value, base), digit);
    }
    return value;
  }
}
