import type { Bytes } from "../../../base/bytes.ts";
import {
  type Arithmetic,
  type Assignable,
  type Comparison,
  type Expression,
  isAssignable,
  type Redirect,
  type Reference,
} from "./ast.ts";
import type { Lexer } from "./lexer.ts";

const BEGINS_OPERAND = ["number", "string", "name", "call", "builtin", "$", "(", "!", "++", "--", "@"];
const GETLINE = /[ \t]*getline\b/y;
const UNARY = new Map<string, "not" | "negate" | "plus">([
  ["!", "not"],
  ["-", "negate"],
  ["+", "plus"],
]);

/** One method for each level of precedence, from the loosest to the tightest. */
export class ExpressionParser {
  readonly #lexer: Lexer;
  /** Among the arguments of `print`, a bare `>` redirects. */
  #printing = false;
  /** An operand that has been parsed already: `command | getline` may begin a longer expression. */
  #parsed: Expression | undefined;

  constructor(lexer: Lexer) {
    this.#lexer = lexer;
  }

  expression(): Expression {
    const lexer = this.#lexer;
    const test = this.#logical("||");
    if (!lexer.accept("?")) return test;
    lexer.skipNewlines();
    const left = this.expression();
    lexer.skipNewlines();
    lexer.expect(":");
    lexer.skipNewlines();
    return { type: "conditional", test, left, right: this.expression() };
  }

  /** What follows `print` or `printf`. */
  printed(): { args: readonly Expression[]; to: Redirect | undefined } {
    const lexer = this.#lexer;
    const redirects = [">", ">>", "|", "|&"];
    this.#printing = true;
    const items = lexer.is(";", "\n", "}", ")", "end", ...redirects) ? [] : this.#list();
    const mode = lexer.kind as Redirect["mode"];
    const to = lexer.accept(...redirects) ? { mode, target: this.#concatenation() } : undefined;
    this.#printing = false;
    return { args: items.length === 1 && items[0].type === "group" ? items[0].items : items, to };
  }

  reference(): Reference {
    let array: Reference = { type: "variable", name: this.#lexer.expect("name") };
    while (this.#lexer.accept("[")) array = { type: "element", array, subscripts: this.#enclosed("]") };
    return array;
  }

  #list(): Expression[] {
    const items = [this.expression()];
    while (this.#lexer.accept(",")) {
      this.#lexer.skipNewlines();
      items.push(this.expression());
    }
    return items;
  }

  #enclosed(closer: string, check?: (items: readonly Expression[]) => void): Expression[] {
    const printing = this.#printing;
    this.#printing = false;
    const items = check && this.#lexer.is(closer) ? [] : this.#list();
    check?.(items);
    this.#lexer.expect(closer);
    this.#printing = printing;
    return items;
  }

  #logical(operator: "||" | "&&"): Expression {
    const operand = (): Expression => (operator === "||" ? this.#logical("&&") : this.#matching());
    let left = operand();
    while (this.#lexer.accept(operator)) {
      this.#lexer.skipNewlines();
      left = { type: operator === "||" ? "or" : "and", left, right: operand() };
    }
    return left;
  }

  #matching(): Expression {
    const lexer = this.#lexer;
    let left = this.#comparison(this.#piped());
    while (lexer.is("~", "!~", "in")) {
      const operator = lexer.advance();
      if (operator === "in") {
        const subscripts = left.type === "group" ? left.items : [left];
        left = this.#comparison({ type: "in", subscripts, array: this.reference() });
      } else {
        left = { type: "match", left, right: this.#comparison(this.#piped()) };
        if (operator === "!~") left = { type: "not", operand: left };
      }
    }
    return left;
  }

  #comparison(left: Expression): Expression {
    const lexer = this.#lexer;
    if (!lexer.is("<", "<=", "==", "!=", ">=") && (this.#printing || !lexer.is(">"))) return left;
    return { type: "compare", operator: lexer.advance() as Comparison, left, right: this.#piped() };
  }

  #piped(): Expression {
    const lexer = this.#lexer;
    let command = this.#concatenation();
    while (lexer.is("|", "|&") && lexer.precedes(GETLINE)) {
      const from = { mode: lexer.advance() as Redirect["mode"], target: command };
      lexer.advance();
      this.#parsed = { type: "getline", target: this.#getlineTarget(), from };
      command = this.#concatenation();
    }
    return command;
  }

  #concatenation(): Expression {
    const items = [this.#sum()];
    while (BEGINS_OPERAND.includes(this.#lexer.kind)) items.push(this.#sum());
    return items.length === 1 ? items[0] : { type: "concatenate", items };
  }

  #sum(): Expression {
    return this.#chain(["+", "-"], () => this.#chain(["*", "/", "%"], () => this.#unary(() => this.#power())));
  }

  #chain(operators: readonly string[], operand: () => Expression): Expression {
    let left = operand();
    while (operators.includes(this.#lexer.kind)) {
      const operator = this.#lexer.advance() as Arithmetic;
      const right = operand();
      if ("/%".includes(operator) && left.type === "constant" && right.type === "constant" && right.value === 0) {
        this.#lexer.reject(`error: division by zero attempted${operator === "%" ? " in `%'" : ""}`);
      }
      left = { type: "arithmetic", operator, left, right };
    }
    return left;
  }

  #unary(operand: () => Expression): Expression {
    const type = UNARY.get(this.#lexer.kind);
    if (!type || this.#parsed) return operand();
    this.#lexer.advance();
    return { type, operand: this.#unary(operand) };
  }

  #power(): Expression {
    const left = this.#postfix();
    if (!this.#lexer.accept("^")) return left;
    return { type: "arithmetic", operator: "^", left, right: this.#unary(() => this.#power()) };
  }

  /** An assignment binds to the operand just before it, so that `a && b = 1` works. */
  #postfix(): Expression {
    const lexer = this.#lexer;
    const target = this.#parsed ?? this.#primary();
    this.#parsed = undefined;
    if (!isAssignable(target)) return target;
    if (lexer.is("++", "--")) return { type: "increment", target, step: this.#step(), prefix: false };
    const operator = lexer.kind.slice(0, -1) as Arithmetic | "";
    if (!lexer.accept("=", "+=", "-=", "*=", "/=", "%=", "^=")) return target;
    return { type: "assign", target, operator, value: this.expression() };
  }

  #step(): number {
    return this.#lexer.advance() === "++" ? 1 : -1;
  }

  #primary(): Expression {
    const lexer = this.#lexer;
    if (lexer.is("name")) return this.reference();
    if (lexer.is("number")) return { type: "constant", value: numberConstant(lexer.advance()) };
    if (lexer.is("string")) return { type: "constant", value: lexer.advance() };
    if (lexer.is("/", "/=")) return { type: "regex", source: lexer.regex(), typed: false };
    if (lexer.is("++", "--"))
      return { type: "increment", step: this.#step(), target: this.#assignable(), prefix: true };
    if (lexer.is("call")) return this.#call("call");
    if (lexer.is("builtin")) return this.#builtin();
    if (lexer.accept("$")) return { type: "field", index: this.#unary(() => this.#primary()) };
    if (lexer.accept("(")) return this.#group();
    if (lexer.accept("@")) {
      return lexer.is("/", "/=") ? { type: "regex", source: lexer.regex(), typed: true } : this.#call("indirect");
    }
    lexer.expect("getline");
    const target = this.#getlineTarget();
    return { type: "getline", target, from: lexer.accept("<") ? { mode: "<", target: this.#sum() } : undefined };
  }

  #group(): Expression {
    const lexer = this.#lexer;
    const items = this.#enclosed(")");
    const endsPrint = this.#printing && lexer.is(";", "\n", "}", ")", "end", ">", ">>", "|", "|&");
    return items.length === 1 || endsPrint || lexer.is("in") ? { type: "group", items } : lexer.unexpected();
  }

  #assignable(): Assignable {
    const node = this.#primary();
    return isAssignable(node) ? node : this.#lexer.unexpected();
  }

  #getlineTarget(): Assignable | undefined {
    return this.#lexer.is("name", "$") ? this.#assignable() : undefined;
  }

  #call(type: "call" | "indirect"): Expression {
    const name = this.#lexer.expect("call");
    this.#lexer.advance();
    return { type, name, args: this.#enclosed(")", () => {}) };
  }

  #builtin(): Expression {
    const lexer = this.#lexer;
    const name = lexer.advance();
    if (name === "length" && !lexer.is("(")) return { type: "builtin", name, args: [] };
    lexer.expect("(");
    const [least, most] = lexer.context.builtins.get(name)?.arity ?? [0, 0];
    const args = this.#enclosed(")", ({ length }) => {
      if (lexer.is(")") && (length < least || length > most)) {
        lexer.fail(`${length} is invalid as number of arguments for ${name}`);
      }
    });
    return { type: "builtin", name, args };
  }
}

function numberConstant(text: Bytes): number {
  return /^0[0-7]+$/.test(text) ? Number.parseInt(text, 8) : Number(text);
}
