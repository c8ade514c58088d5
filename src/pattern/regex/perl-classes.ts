import type { Bytes } from "../../base/bytes.ts";
import { ANY_CHAR, CharSet, NO_CHAR, namedClass } from "../char-set.ts";
import { codeOfByte, type Encoding, SINGLE_BYTES } from "../chars.ts";
import { CONTROL_ESCAPES, PatternScanner, rangeOf } from "./scanner.ts";
import { negate } from "./simplify.ts";
import { DEEPEST_NESTING, RegexError, SPACE, WORD } from "./tree.ts";

/** Each fault as PCRE words it, and as Rust's regex does. */
const FAULTS = {
  unclosedGroup: ["missing closing parenthesis", "unclosed group"],
  unopenedGroup: ["unmatched closing parenthesis", "unopened group"],
  unclosedClass: ["missing terminating ] for character class", "unclosed character class"],
  badRange: ["range out of order in character class", "invalid character class range, the start must be <= the end"],
  badClassName: ["unknown POSIX class name", "unrecognized character class"],
  badProperty: ["unknown property after \\P or \\p", "Unicode property not found"],
  badEscape: ["unrecognized character follows \\", "unrecognized escape sequence"],
  trailingBackslash: ["\\ at end of pattern", "incomplete escape sequence, reached end of pattern prematurely"],
  nothingToRepeat: ["quantifier does not follow a repeatable item", "repetition operator missing expression"],
  badCount: ["numbers out of order in {} quantifier", "invalid repetition count range, the start must be <= the end"],
  badFlag: ["unrecognized character after (? or (?-", "unrecognized flag"],
  badReference: ["reference to non-existent subpattern", "backreferences are not supported"],
  badLook: [
    "lookbehind assertion is not fixed length",
    "look-around, including look-ahead and look-behind, is not supported",
  ],
  tooDeep: ["parentheses are too deeply nested", "exceed the maximum number of nested parentheses/brackets (250)"],
} as const;

const DIGIT = CharSet.of("0-9");
export const VERTICAL_SPACE = CharSet.of("\n-\r", "\\x85\\u2028\\u2029");
const PERL_CLASSES: ReadonlyMap<string, CharSet> = new Map([
  ["d", DIGIT],
  ["w", new CharSet(WORD.ascii)],
  ["s", new CharSet(SPACE.ascii)],
  ["h", CharSet.of(" \t", "\\p{Zs}")],
  ["v", VERTICAL_SPACE],
]);
const RUST_CLASSES: ReadonlyMap<string, CharSet> = new Map([
  ["d", CharSet.of("0-9", "\\p{Nd}")],
  ["w", CharSet.of("a-zA-Z0-9_", "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}")],
  ["s", CharSet.of(" \t-\r", "\\p{White_Space}")],
]);

/** Reads the characters and classes of Perl's and Rust's syntax. */
export class ClassScanner extends PatternScanner {
  protected readonly rust: boolean;
  /** The letters of the flags in force. */
  protected flags: string;

  constructor(source: Bytes, rust: boolean, flags: string, encoding: Encoding) {
    super(source, encoding);
    this.rust = rust;
    this.flags = flags;
  }

  protected get ignoreCase(): boolean {
    return this.flags.includes("i");
  }

  get #classes(): ReadonlyMap<string, CharSet> {
    return this.rust && this.flags.includes("u") ? RUST_CLASSES : PERL_CLASSES;
  }

  protected get wordChars(): CharSet {
    return this.#classes.get("w") ?? WORD;
  }

  protected fault(name: keyof typeof FAULTS, start: number, end = this.at): RegexError {
    return new RegexError(FAULTS[name][this.rust ? 1 : 0], [start, end]);
  }

  /** After a backslash: a class such as `\d`, or a character. */
  protected escaped(): CharSet | number {
    const start = this.at - 1;
    if (this.done) throw this.fault("trailingBackslash", start);
    const letter = this.source[this.at];
    const property = this.match(/[pP](?:\{(\^?)([^}]*)\}|(\w))/y);
    if (property) {
      const set = propertySet(property[2] ?? property[3]);
      if (!set) throw this.fault("badProperty", start);
      return (letter === "P") !== (property[1] === "^") ? set.complement() : set;
    }
    const number = this.match(
      this.rust
        ? /(?:[xuU]\{([\da-fA-F]+)\}|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/y
        : /(?:x\{([\da-fA-F]+)\}|x([\da-fA-F]{0,2})|o\{([0-7]+)\}|([0-7]{1,3}))/y,
    );
    if (number) {
      const code = Number.parseInt(`0${number.slice(1).join("")}`, /[xuU]/.test(letter) ? 16 : 8);
      if (code > 0x10ffff) throw this.fault("badEscape", start);
      return this.encoding === SINGLE_BYTES && code <= 0xff ? codeOfByte(code) : code;
    }
    const code = this.takeCode();
    const set = this.#classes.get(letter.toLowerCase());
    if (set) return letter < "a" ? set.complement() : set;
    if (!this.rust && letter === "e") return 0x1b;
    if (!this.rust && letter === "c" && !this.done) return this.source[this.at++].toUpperCase().charCodeAt(0) ^ 0x40;
    const control = CONTROL_ESCAPES.get(letter);
    const known = this.rust ? /[\\.+*?()|[\]{}^$#&~-]/.test(letter) || letter === " " : !/[a-zA-Z]/.test(letter);
    if (control === undefined && !known) throw this.fault("badEscape", start);
    return control ?? code;
  }

  /** After a `[`. */
  protected bracket(depth = 0): CharSet {
    const start = this.at - 1;
    if (depth > DEEPEST_NESTING) throw this.fault("tooDeep", start);
    const negated = this.take("^");
    let set = this.#members(start, depth, true);
    while (!this.take("]")) {
      const operator = this.source[this.at];
      this.at += 2;
      const other = this.#members(start, depth, false);
      if (operator === "~") set = set.minus(other).union(other.minus(set));
      else set = set.minus(operator === "-" ? other : other.complement());
    }
    return negated ? negate(set, this.encoding) : set;
  }

  #members(start: number, depth: number, leading: boolean): CharSet {
    let set = NO_CHAR;
    for (let first = leading; first || !this.#endsMembers(); first = false) {
      if (this.done) throw this.fault("unclosedClass", start, start + 1);
      const from = this.at;
      const low = this.#member(depth);
      const ranged = typeof low === "number" && !this.#endsMembers() && this.match(/-(?=[^\]])/y);
      const high = ranged ? this.#member(depth) : low;
      if (typeof low !== "number") set = set.union(low);
      else if (typeof high === "number" && high >= low) set = set.union(rangeOf(low, high, this.ignoreCase));
      else throw this.fault("badRange", from);
    }
    return set;
  }

  #endsMembers(): boolean {
    return this.sees("]") || (this.rust && (this.sees("&&") || this.sees("--") || this.sees("~~")));
  }

  #member(depth: number): CharSet | number {
    const start = this.at;
    const name = this.match(/\[:(\^?)(\w+):\]/y);
    if (name) {
      const named = namedClass(name[2], this.ignoreCase);
      if (!named) throw this.fault("badClassName", start);
      return name[1] ? ANY_CHAR.minus(new CharSet(named.ascii)) : new CharSet(named.ascii);
    }
    if (this.rust && this.take("[")) return this.bracket(depth + 1);
    if (!this.rust && this.take("\\b")) return 8;
    return this.take("\\") ? this.escaped() : this.takeCode();
  }
}

function propertySet(name: string): CharSet | undefined {
  if (!/^[\w=]+$/.test(name)) return undefined;
  for (const wide of [`\\p{${name}}`, `\\p{Script=${name}}`]) {
    let test: RegExp;
    try {
      test = new RegExp(wide, "v");
    } catch {
      continue;
    }
    let set = CharSet.of("", wide);
    for (let code = 0; code < 0x80; code++)
      if (test.test(String.fromCharCode(code))) set = set.union(CharSet.range(code));
    return set;
  }
}
