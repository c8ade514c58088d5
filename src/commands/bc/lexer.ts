import { type Bytes, countOccurrences } from "../../base/bytes.ts";

/** A fault in the text. The rest of its line is skipped. */
export class SyntaxFault {
  readonly message: Bytes;

  constructor(message: Bytes = "syntax error") {
    this.message = message;
  }
}

const KEYWORDS = new Set(
  "auto break continue define else for halt if length print quit read return scale sqrt void while".split(" "),
);
const BLANKS = /(?:[ \t]+|\\\n|#[^\n]*|\/\*.*?\*\/)*/sy;
const DIGITS = String.raw`(?:[\dA-Z]|\\\n)`;
const TOKEN = new RegExp(
  String.raw`([\dA-Z]${DIGITS}*(?:\.${DIGITS}*)?|\.${DIGITS}+)|([a-z][a-z\d_]*|\.)|"([^"]*)"|&&|\|\||\+\+|--|[-+*/%^<>=!]=?|[(){}[\],;&\n]`,
  "y",
);

/** Reads tokens from text that arrives a piece at a time. It looks at one only when asked. */
export class Lexer {
  /** Whether more text may come. If so, an unclosed string or comment is the `end` for now. */
  open = true;
  #source: Bytes = "";
  /** The number of the line at an offset, which is where counting goes on from. */
  #counted = { at: 0, line: 1 };
  #itemStart = 0;
  #at = 0;
  #token: { kind: string; text: Bytes } | undefined;

  /** Starts the current item again, with more text. An empty one is the last. */
  append(text: Bytes): void {
    this.open = text !== "";
    this.#counted = { at: 0, line: this.#lineAt(this.#itemStart) };
    this.#source = this.#source.slice(this.#itemStart) + text;
    this.#at = this.#itemStart = 0;
    this.#token = undefined;
  }

  /** How much text waits to be compiled. */
  get size(): number {
    return this.#source.length - this.#itemStart;
  }

  /** Marks the place to go back to when more text comes. */
  beginItem(): void {
    this.#itemStart = this.#at;
  }

  get line(): number {
    return this.#lineAt(this.#at);
  }

  /** `number`, `name`, `string`, `illegal`, `end`, or the token itself. */
  get kind(): string {
    this.#token ??= this.#scan();
    return this.#token.kind;
  }

  take(): Bytes {
    const { text } = this.#token ?? this.#scan();
    this.#token = undefined;
    return text;
  }

  accept(kind: string): boolean {
    if (this.kind !== kind) return false;
    this.take();
    return true;
  }

  expect(kind: string): Bytes {
    if (this.kind !== kind) throw new SyntaxFault();
    return this.take();
  }

  /** Whether the text just after the current token matches a sticky pattern. */
  precedes(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#source);
  }

  #lineAt(at: number): number {
    const { at: from, line } = this.#counted;
    const between = countOccurrences(this.#source.slice(Math.min(from, at), Math.max(from, at)), "\n");
    this.#counted = { at, line: at < from ? line - between : line + between };
    return this.#counted.line;
  }

  #scan(): { kind: string; text: Bytes } {
    const source = this.#source;
    BLANKS.lastIndex = this.#at;
    BLANKS.test(source);
    const start = BLANKS.lastIndex;
    TOKEN.lastIndex = this.#at = start;
    const match = TOKEN.exec(source);
    const unclosed = source.startsWith("/*", start) || (!match && source[start] === '"');
    if (start === source.length || (unclosed && this.open)) return { kind: "end", text: "" };
    const [whole, number, word, string] = match ?? [source[start]];
    this.#at += whole.length;
    if (number) return { kind: "number", text: number.replaceAll("\\\n", "") };
    if (word) return { kind: KEYWORDS.has(word) ? word : "name", text: word === "." ? "last" : word };
    return string === undefined ? { kind: match ? whole : "illegal", text: whole } : { kind: "string", text: string };
  }
}
