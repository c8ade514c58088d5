import { Scanner } from "../../../base/scanner.ts";
import { plainTag, YqError } from "../node.ts";

export type Expression =
  | { readonly type: "self" }
  | { readonly type: "descend"; readonly withKeys: boolean }
  | { readonly type: "literal"; readonly tag: string; readonly value: string }
  | { readonly type: "template"; readonly parts: readonly Expression[] }
  | { readonly type: "variable"; readonly name: string }
  /** With no key, it gives all the children. */
  | { readonly type: "index"; readonly of: Expression; readonly key?: Expression; readonly optional: boolean }
  | { readonly type: "slice"; readonly of: Expression; readonly from?: Expression; readonly to?: Expression }
  | { readonly type: "array" | "object"; readonly body?: Expression }
  | { readonly type: "call"; readonly name: string; readonly args: readonly Expression[] }
  /** `.a style = "double"` */
  | {
      readonly type: "attribute";
      readonly of: Expression;
      readonly name: string;
      readonly relative: boolean;
      readonly value: Expression;
    }
  | Binary;

export interface Binary {
  readonly type: "binary";
  readonly operator: string;
  /** The letters after `*`, which say how to merge. */
  readonly flags: string;
  readonly left: Expression;
  readonly right: Expression;
}

/** yq's own order, loosest first. Operators of one level group to the right, so `2 * 3 + 4` is 14, as it is there. */
const LEVELS = [
  /,/y,
  /:/y,
  /(?:or|and)\b/y,
  /\|(?!=)/y,
  /ireduce\b/y,
  /[=!<>|+-]=|\*=[+?dnc]*|=c?(?!\w)|[=<>]|(?:as|ref)\b/y,
  /\/\/|\*[+?dnc]*(?![a-z])|[*/%]|[+-](?!=)/y,
];
const ASSIGNMENT_LEVEL = LEVELS.length - 2;
const SELF: Expression = { type: "self" };
const KEY = /[^\s;}{:[\],|.()=!"]+/y;
const NAME = /@?[A-Za-z_]\w*/y;
const ATTRIBUTE = /(style|tag|anchor|alias|comments|(?:line|head|foot)(?:_c|C)omment)\s*(\|?)=(?!=)/y;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", '"': '"', "\\": "\\" };

export function parseExpression(text: string): Expression {
  const parser = new Parser(text);
  parser.skipSpace();
  const expression = parser.done ? SELF : parser.expression();
  parser.skipSpace();
  if (!parser.done) throw parser.unexpected();
  return expression;
}

class Parser extends Scanner {
  expression(level = 0): Expression {
    if (level === LEVELS.length) return this.#postfix();
    const left = this.expression(level + 1);
    this.skipSpace();
    const attribute = level === ASSIGNMENT_LEVEL && this.match(ATTRIBUTE);
    if (attribute) {
      return {
        type: "attribute",
        of: left,
        name: attribute[1],
        relative: attribute[2] !== "",
        value: this.expression(level),
      };
    }
    const token = level === LEVELS.length - 1 && this.sees("*=") ? "" : this.read(LEVELS[level]);
    if (token === "") return left;
    const operator = /^\*=?|^=(?=c)/.exec(token)?.[0] ?? token;
    const right = operator === "ireduce" ? this.#call(operator) : this.expression(level);
    return { type: "binary", operator, flags: token.slice(operator.length), left, right };
  }

  skipSpace(): void {
    this.read(/(?:\s|#.*)*/y);
  }

  unexpected(): YqError {
    return new YqError(
      this.done
        ? "bad expression: it ends too soon"
        : `1:${this.at + 1}: invalid input text "${this.source.slice(this.at, this.at + 16)}"`,
    );
  }

  #postfix(): Expression {
    let of = this.#primary();
    for (;;) {
      if (this.read(/\s*\.?\[/y)) of = this.#bracket(of);
      else if (this.read(/\s*\.(?=[^\s.;}:\],|)=!])/y)) of = this.#key(of);
      else return of;
    }
  }

  #key(of: Expression): Expression {
    const name = this.take('"') ? this.read(/[^"]*"/y).slice(0, -1) : this.read(KEY);
    const optional = name.endsWith("?") || this.take("?");
    return { type: "index", of, key: { type: "literal", tag: "!!str", value: name.replace(/\?$/, "") }, optional };
  }

  #bracket(of: Expression): Expression {
    const bound = (): Expression | undefined => (this.match(/\s*(?=[:\]])/y) ? undefined : this.expression(2));
    let key = bound();
    if (this.take(":")) return this.#closed({ type: "slice", of, from: key, to: bound() }, "]");
    while (key && this.take(","))
      key = { type: "binary", operator: ",", flags: "", left: key, right: this.expression(2) };
    this.#closed(of, "]");
    return { type: "index", of, key, optional: this.take("?") };
  }

  #primary(): Expression {
    this.skipSpace();
    const dots = this.read(/\.\.\.?/y);
    if (dots) return { type: "descend", withKeys: dots === "..." };
    // A path's first dot is left for `#postfix`.
    if (/^\.[^\s;}:\],|)=!]/.test(this.source.slice(this.at, this.at + 2)) || this.take(".")) return SELF;
    if (this.take("(")) return this.#closed(this.expression(), ")");
    if (this.take("["))
      return this.read(/\s*\]/y) ? { type: "array" } : this.#closed({ type: "array", body: this.expression() }, "]");
    if (this.take("{"))
      return this.read(/\s*\}/y) ? { type: "object" } : this.#closed({ type: "object", body: this.expression() }, "}");
    if (this.take('"')) return this.#string();
    if (this.take("$")) return { type: "variable", name: this.read(/[\w-]+/y) };
    const literal = this.read(/0x[\da-f]+|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|(?:true|false|null)\b|~/iy);
    if (literal) return { type: "literal", tag: plainTag(literal), value: literal };
    const start = this.at;
    if (this.match(ATTRIBUTE)) {
      this.at = start;
      return SELF;
    }
    return this.#call(this.read(NAME));
  }

  #call(name: string): Expression {
    if (name === "") throw this.unexpected();
    const args: Expression[] = [];
    if (!this.read(/\s*\(/y)) return { type: "call", name, args };
    // These take a bare name, or bare options.
    if (/^(?:str)?env(?:subst)?$/.test(name))
      args.push({ type: "literal", tag: "!!str", value: this.read(/[^)]*/y).trim() });
    else while (args.length === 0 ? !this.sees(")") : this.take(";")) args.push(this.expression());
    return this.#closed({ type: "call", name, args }, ")");
  }

  #string(): Expression {
    const parts: Expression[] = [];
    for (let value = ""; ; ) {
      value += this.read(/[^"\\]*/y);
      if (this.done) throw this.unexpected();
      const ends = this.take('"');
      if (ends || this.take("\\(")) {
        parts.push({ type: "literal", tag: "!!str", value });
        if (ends) return parts.length === 1 ? parts[0] : { type: "template", parts };
        parts.push(this.#closed(this.expression(), ")"));
        value = "";
      } else {
        const pair = this.next() + this.next();
        value += ESCAPES[pair[1]] ?? pair;
      }
    }
  }

  #closed(expression: Expression, closer: string): Expression {
    this.skipSpace();
    if (!this.take(closer)) throw this.unexpected();
    return expression;
  }
}
