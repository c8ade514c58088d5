import { type Bytes, splitChars } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { CLASS_OUTSIDE_BRACKETS, compileRegex, type Regex, RegexError } from "../../pattern/regex.ts";
import { parseReplacement, unescapeRegex, unescapeText } from "./escapes.ts";
import { ScriptScanner } from "./scanner.ts";
import type { Address, Dialect, ScriptPiece, Statement, Substitution } from "./script.ts";

export const PANIC = 4;

/** Gives the commands in a flat list, with blocks and branches resolved to indices in it. */
export function parseScript(pieces: readonly ScriptPiece[], dialect: Dialect): Steps<Statement[]> {
  return new Parser(pieces, dialect).parse();
}

class Parser extends ScriptScanner {
  readonly #dialect: Dialect;
  readonly #statements: Statement[] = [];
  readonly #labels = new Map<Bytes, number>();
  readonly #openBlocks: { statement: Statement; at: number }[] = [];

  constructor(pieces: readonly ScriptPiece[], dialect: Dialect) {
    super(pieces);
    this.#dialect = dialect;
  }

  *parse(): Steps<Statement[]> {
    const statements = this.#statements;
    for (this.#skipSeparators(); this.peek() !== ""; this.#skipSeparators()) {
      const statement = this.#head();
      this.#arguments(statement);
      if (!":}#v".includes(statement.name)) statements.push(statement);
      yield 1;
    }
    const open = this.#openBlocks.pop();
    if (open) throw this.fault("unmatched `{'", open.at, false);
    for (const statement of statements.filter(({ name }) => "btT".includes(name))) {
      const target = statement.text === "" ? statements.length : this.#labels.get(statement.text);
      if (target === undefined) throw new Failure(`can't find label for jump to \`${statement.text}'`, PANIC);
      statement.target = target;
    }
    return statements;
  }

  #skipSeparators(): void {
    if (this.peek() <= ";") this.read(/[ \t-\r;]*/y);
  }

  #head(): Statement {
    const from = this.#address();
    if (from?.kind === "following" || from?.kind === "multiple")
      throw this.fault("invalid usage of +N or ~N as first address");
    let to: Address | undefined;
    this.skipBlanks();
    if (from && this.take(",")) {
      this.skipBlanks();
      to = this.#address();
      if (!to) throw this.#faultAtNext("unexpected `,'");
      this.skipBlanks();
    }
    const fromZero = from?.kind === "line" && from.number === 0;
    if (fromZero && (to ? to.kind !== "regex" : this.peek() !== "r"))
      throw this.#faultAtNext("invalid usage of line address 0");
    const negated = this.take("!");
    this.skipBlanks();
    if (this.peek() === "" || this.peek() === "\n") throw this.fault("missing command");
    const name = this.next();
    return {
      name,
      from,
      to,
      negated,
      text: "",
      number: undefined,
      target: 0,
      substitution: undefined,
      translation: undefined,
    };
  }

  #faultAtNext(message: Bytes): Failure {
    if (this.peek() !== "\n") this.next();
    return this.fault(message);
  }

  #address(): Address | undefined {
    if (this.take("$")) return { kind: "last" };
    if (this.take("+")) return { kind: "following", number: this.#count() };
    if (this.take("~")) return { kind: "multiple", number: this.#count() };
    const number = this.readNumber();
    if (number !== undefined) {
      this.skipBlanks();
      const step = this.take("~") ? this.#count() : 0;
      return step > 0 ? { kind: "step", number, step } : { kind: "line", number };
    }
    if (this.peek() !== "/" && !this.take("\\")) return undefined;
    const source = this.readDelimited(this.next(), true);
    if (source === undefined) throw this.fault("unterminated address regex");
    return { kind: "regex", regex: this.#regex(source, this.read(/[IM \t]*/y)) };
  }

  #count(): number {
    this.skipBlanks();
    return this.readNumber() ?? 0;
  }

  #regex(source: Bytes, flags: string): Regex | undefined {
    const { extended, separator, bytes } = this.#dialect;
    if (source === "") {
      if (/[IM]/.test(flags)) throw this.fault("cannot specify modifiers on empty regexp");
      return undefined;
    }
    try {
      return compileRegex(unescapeRegex(source), {
        syntax: extended ? "extended" : "basic",
        ignoreCase: flags.includes("I"),
        multiline: flags.includes("M") ? separator : undefined,
        bytes,
        warn: (message) => {
          if (message === CLASS_OUTSIDE_BRACKETS) throw new Failure(message, PANIC);
        },
      });
    } catch (error) {
      throw error instanceof RegexError ? this.fault(error.message) : error;
    }
  }

  #arguments(statement: Statement): void {
    const { name } = statement;
    if ("erRwW".includes(name)) this.#checkSandbox();
    if ("aic".includes(name)) statement.text = this.#text();
    else if (name === "e") statement.text = this.#shellCommand();
    else if ("rRwW".includes(name)) statement.text = this.#fileName();
    else if ("btTv".includes(name)) statement.text = this.#label();
    else if ("qQl".includes(name)) this.#numbered(statement);
    else if (name === "s") statement.substitution = this.#substitution();
    else if (name === "y") statement.translation = this.#translation();
    else if ("=dDFgGhHnNpPxz".includes(name)) this.#endOfCommand();
    else this.#structure(statement);
  }

  #structure(statement: Statement): void {
    const { name, from } = statement;
    if (name === "{") {
      this.#openBlocks.push({ statement, at: this.at });
    } else if (name === "}") {
      const block = this.#openBlocks.pop();
      if (!block) throw this.fault("unexpected `}'");
      if (from) throw this.fault("`}' doesn't want any addresses");
      block.statement.target = this.#statements.length;
      this.#endOfCommand();
    } else if (name === ":") {
      if (from) throw this.fault(": doesn't want any addresses");
      const label = this.#label();
      if (label === "") throw this.fault('":" lacks a label');
      this.#labels.set(label, this.#statements.length);
    } else if (name === "#") {
      if (from) throw this.fault("comments don't accept any addresses");
      this.read(/[^\n]*/y);
    } else {
      throw this.fault(name === "!" ? "multiple `!'s" : `unknown command: \`${name}'`);
    }
  }

  #checkSandbox(): void {
    if (this.#dialect.sandbox) throw this.fault("e/r/w commands disabled in sandbox mode");
  }

  #atEndOfCommand(): boolean {
    this.skipBlanks();
    return "\n;}#".includes(this.peek());
  }

  #endOfCommand(): void {
    if (!this.#atEndOfCommand()) throw this.#faultAtNext("extra characters after command");
  }

  #numbered(statement: Statement): void {
    if (statement.to && statement.name !== "l") throw this.fault("command only uses one address");
    this.skipBlanks();
    statement.number = this.readNumber();
    this.#endOfCommand();
  }

  #label(): Bytes {
    this.skipBlanks();
    return this.read(/[^ \t-\r;}#]*/y);
  }

  #fileName(): Bytes {
    this.skipBlanks();
    const name = this.read(/[^\n]*/y);
    if (name === "") throw this.fault("missing filename in r/R/w/W commands");
    return name;
  }

  #shellCommand(): Bytes {
    this.skipBlanks();
    return "\n".includes(this.peek()) ? "" : this.#text();
  }

  /** With its newline. `a\` at the very end adds nothing, not even that. */
  #text(): Bytes {
    this.skipBlanks();
    if (this.peek() === "") throw this.fault("expected \\ after `a', `c' or `i'");
    if (this.take("\\")) this.take("\n");
    if (this.peek() === "") return "";
    let text = "";
    while (!"\n".includes(this.peek())) {
      const piece = this.read(/(?:[^\\\n]+|\\.?)/sy);
      if (piece !== "\\") text += piece;
    }
    return `${unescapeText(text)}\n`;
  }

  #operands(name: string): [Bytes, Bytes] {
    const delimiter = this.peek() === "\n" ? "" : this.next();
    if (delimiter >= "\x80" && !this.#dialect.bytes)
      throw this.fault("delimiter character is not a single-byte character");
    const first = this.readDelimited(delimiter, name === "s");
    const second = first === undefined ? undefined : this.readDelimited(delimiter, false);
    if (first === undefined || second === undefined) throw this.fault(`unterminated \`${name}' command`);
    return [first, second];
  }

  #substitution(): Substitution {
    const [source, replacementSource] = this.#operands("s");
    let flags = "";
    let occurrence: number | undefined;
    let file: Bytes | undefined;
    while (!this.#atEndOfCommand()) {
      const number = this.readNumber();
      if (number === 0) throw this.fault("number option to `s' command may not be zero");
      if (number && occurrence) throw this.fault("multiple number options to `s' command");
      occurrence ??= number;
      if (number) continue;
      const flag = this.next();
      if (!"gpiImMew".includes(flag)) throw this.fault("unknown option to `s'");
      if ("gp".includes(flag) && flags.includes(flag.toUpperCase()))
        throw this.fault(`multiple \`${flag}' options to \`s' command`);
      if ("ew".includes(flag)) this.#checkSandbox();
      if (flag === "w") file = this.#fileName();
      flags += flag.toUpperCase();
    }
    this.take(";");
    const regex = this.#regex(source, flags);
    const replacement = parseReplacement(replacementSource);
    const highest = replacement.reduce<number>(
      (most, part) => (typeof part === "number" ? Math.max(most, part) : most),
      0,
    );
    if (regex && highest > regex.groupCount) throw this.fault(`invalid reference \\${highest} on \`s' command's RHS`);
    return {
      regex,
      replacement,
      global: flags.includes("G"),
      occurrence: occurrence ?? 1,
      print: flags.includes("P"),
      evaluate: flags.includes("E"),
      printsBeforeEvaluating: /P.*E/.test(flags),
      file,
    };
  }

  #translation(): Map<Bytes, Bytes> {
    const [from, to] = this.#operands("y")
      .map(unescapeText)
      .map((text) => (this.#dialect.bytes ? [...text] : splitChars(text)));
    if (from.length !== to.length) throw this.fault("strings for `y' command are different lengths");
    this.#endOfCommand();
    return new Map(from.map((char, index): [Bytes, Bytes] => [char, to[index]]).reverse());
  }
}
