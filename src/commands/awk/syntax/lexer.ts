import { type Bytes, countOccurrences } from "../../../base/bytes.ts";
import { Failure } from "../../../kernel/unwind.ts";

export interface Source {
  /** `cmd. line`, or the name of a file. */
  readonly name: Bytes;
  readonly text: Bytes;
}

/** What the parser needs to know of the world outside the text. */
export interface Context {
  readonly program: Bytes;
  /** The least and the most arguments of each built-in function. */
  readonly builtins: ReadonlyMap<Bytes, { readonly arity: readonly [number, number] }>;
  warn(message: Bytes): void;
}

export const KEYWORDS = new Set(
  `BEGIN END BEGINFILE ENDFILE function func if else while for do break continue next nextfile exit return delete in
  getline print printf switch case default`.split(/\s+/),
);
const BLANKS = /(?:[ \t\r]+|\\\r?\n|#[^\n]*)*/y;
const TOKEN =
  /(0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([A-Za-z_]\w*(?:::[A-Za-z_]\w*)?)|"((?:[^"\\\n]|\\.)*)"|\*\*=?|&&|\|[|&]|\+\+|--|>>|!~|[-+*/%^<>=!]=|[-+*/%^<>=!~?:,;(){}[\]$|@\n]/sy;
const REGEX = /\/((?:[^/\\[\n]|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\\n])*\]|\[)*)\//sy;
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|(.))/gs;
const REGEX_ESCAPES = "<>`'BywWsS{}[]().*+?^$|\\/-abfnrtvx0123456789\n";
const ESCAPED = 'abfnrtv\\"';
const MEANINGS = '\x07\b\f\n\r\t\v\\"';

/** Expands the escapes of a string constant, or of a value on the command line. */
export function expandString(text: Bytes, warn: (message: Bytes) => void): Bytes {
  return text.replace(ESCAPE, (_, octal?: string, hex?: string, char: string = "") => {
    if (octal ?? hex) return String.fromCharCode(Number.parseInt(octal ?? hex ?? "", octal ? 8 : 16) & 0xff);
    if (ESCAPED.includes(char)) return MEANINGS[ESCAPED.indexOf(char)];
    if (char === "\n") return "";
    warn(`warning: escape sequence \`\\${char}' treated as plain \`${char}'`);
    return char;
  });
}

/** Holds one token at a time, since only the parser knows whether a slash divides or begins a regex. */
export class Lexer {
  /** `number`, `string`, `name`, `call` (a name just before a parenthesis), `builtin`, `end`, or the token itself. */
  kind = "";
  /** The token as written; of a string, its value. */
  text: Bytes = "";
  readonly context: Context;
  readonly #source: Source;
  #start = 0;
  #end = 0;
  #line = 1;

  constructor(source: Source, context: Context) {
    this.#source = source;
    this.context = context;
    this.advance();
  }

  get where(): Bytes {
    return `${this.#source.name}:${this.#line}`;
  }

  /** Moves on, and gives the text of the token that it leaves. */
  advance(): Bytes {
    const left = this.text;
    const source = this.#source.text;
    BLANKS.lastIndex = this.#end;
    BLANKS.test(source);
    this.#line += countOccurrences(source.slice(this.#start, BLANKS.lastIndex), "\n");
    this.#start = this.#end = TOKEN.lastIndex = BLANKS.lastIndex;
    if (this.#start === source.length) {
      this.kind = "end";
      return left;
    }
    const [whole, number, word, string] = TOKEN.exec(source) ?? this.#failOn(source[this.#start]);
    this.#end += whole.length;
    this.text =
      string === undefined ? whole : expandString(string, (text) => this.context.warn(`${this.where}: ${text}`));
    if (word && !KEYWORDS.has(word)) {
      this.kind = this.context.builtins.has(word) ? "builtin" : source[this.#end] === "(" ? "call" : "name";
    } else this.kind = number ? "number" : string === undefined ? whole.replace("**", "^") : "string";
    return left;
  }

  /** Reads the current slash as the start of a regex, and gives what is between the slashes. */
  regex(): Bytes {
    REGEX.lastIndex = this.#start;
    const [whole, body] = REGEX.exec(this.#source.text) ?? this.fail("unterminated regexp", 1);
    this.#end = this.#start + whole.length;
    for (const [, char] of body.matchAll(/\\(.)/gs)) {
      if (REGEX_ESCAPES.includes(char)) continue;
      this.context.warn(`${this.where}: warning: regexp escape sequence \`\\${char}' is not a known regexp operator`);
    }
    this.advance();
    return body.replace(/\\./gs, (pair) => (pair === "\\\n" ? "" : pair));
  }

  is(...kinds: string[]): boolean {
    return kinds.includes(this.kind);
  }

  /** Whether a sticky pattern matches just after the current token. */
  precedes(pattern: RegExp): boolean {
    pattern.lastIndex = this.#end;
    return pattern.test(this.#source.text);
  }

  accept(...kinds: string[]): boolean {
    if (!kinds.includes(this.kind)) return false;
    this.advance();
    return true;
  }

  expect(...kinds: string[]): Bytes {
    return kinds.includes(this.kind) ? this.advance() : this.unexpected();
  }

  skipNewlines(): void {
    while (this.accept("\n"));
  }

  unexpected(): never {
    this.fail(this.is("\n", "end") ? "unexpected newline or end of string" : "syntax error");
  }

  /** Shows the line, with a caret under the current token. */
  fail(message: Bytes, offset = 0): never {
    const { text } = this.#source;
    const lineStart = text.slice(0, this.#start).lastIndexOf("\n") + 1;
    const line = text.slice(lineStart).split("\n", 1)[0];
    const indent = line.slice(0, this.#start - lineStart + offset).replace(/[^\t]/g, " ");
    this.reject(`${line}\n${this.context.program}: ${this.#faultPlace}: ${indent}^ ${message}`);
  }

  reject(message: Bytes): never {
    throw new Failure(`${this.#faultPlace}: ${message}`);
  }

  /** gawk has counted a newline by the time that it complains of one. */
  get #faultPlace(): Bytes {
    return `${this.#source.name}:${this.#line + Number(this.kind === "\n")}`;
  }

  #failOn(char: Bytes): never {
    if (char === '"') this.fail("unterminated string");
    if (char === "\\") this.fail("backslash not last character on line");
    this.fail(char === "." || char === "&" ? "syntax error" : `invalid char '${char}' in expression`);
  }
}
