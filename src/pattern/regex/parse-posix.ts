import type { Bytes } from "../../base/bytes.ts";
import { type CharSet, NO_CHAR, namedClass } from "../char-set.ts";
import { codeAt, type Encoding, UTF8, widthOf } from "../chars.ts";
import { CONTROL_ESCAPES, PatternScanner, rangeOf } from "./scanner.ts";
import { negate } from "./simplify.ts";
import {
  choice,
  DEEPEST_NESTING,
  edge,
  literal,
  NEWLINE,
  type Node,
  type Parsed,
  RegexError,
  SPACE,
  sequence,
  WORD,
} from "./tree.ts";

/** `egrep` is `extended`, but forgives a stray `*`, `{` or `)`. */
export type PosixSyntax = "basic" | "extended" | "egrep" | "awk" | "emacs" | "fixed";

export interface PosixOptions {
  readonly encoding: Encoding;
  readonly ignoreCase?: boolean;
  /** `^` and `$` also hold beside this character, and `.` does not match it. */
  readonly lineBreak?: CharSet;
  readonly skipsLeadingBrace?: boolean;
  /** Hears of what is legal, but surely a slip. */
  readonly warn?: (message: Bytes) => void;
}

export const CLASS_OUTSIDE_BRACKETS = "character class syntax is [[:space:]], not [:space:]";
const MOST_REPEATS = 32767;
const UNMATCHED_BRACKET = "Unmatched [, [^, [:, [., or [=";

const ESCAPES: ReadonlyMap<string, Node> = new Map([
  ["w", { kind: "char", set: WORD }],
  ["W", { kind: "char", set: WORD.complement() }],
  ["s", { kind: "char", set: SPACE }],
  ["S", { kind: "char", set: SPACE.complement() }],
  ["b", edge("boundary", WORD)],
  ["B", edge("inside", WORD)],
  ["<", edge("wordStart", WORD)],
  [">", edge("wordEnd", WORD)],
  ["`", edge("start")],
  ["'", edge("end")],
]);

/** The groups are numbered from `firstGroup + 1`, so that several patterns can be joined. */
export function parsePosix(source: Bytes, syntax: PosixSyntax, options: PosixOptions, firstGroup: number): Parsed {
  return new PosixParser(source, syntax, options, firstGroup).parse();
}

class PosixParser extends PatternScanner {
  readonly #syntax: PosixSyntax;
  readonly #options: PosixOptions;
  readonly #extended: boolean;
  /** What goes before `(`, `)`, `|` and `{` to make them operators. */
  readonly #mark: string;
  readonly #firstGroup: number;
  readonly #closedGroups = new Set<number>();
  #groupCount: number;
  #depth = 0;

  constructor(source: Bytes, syntax: PosixSyntax, options: PosixOptions, firstGroup: number) {
    super(source, options.encoding);
    this.#syntax = syntax;
    this.#options = options;
    this.#extended = syntax !== "basic" && syntax !== "emacs";
    this.#mark = this.#extended ? "" : "\\";
    this.#groupCount = this.#firstGroup = firstGroup;
  }

  parse(): Parsed {
    const text: Node[] = [];
    while (this.#syntax === "fixed" && !this.done) text.push(this.#literal(this.takeCode()));
    const tree = text.length > 0 ? sequence(text) : this.#choice();
    return { tree, groupCount: this.#groupCount };
  }

  get #forgiving(): boolean {
    return this.#syntax === "egrep" || this.#syntax === "awk";
  }

  #choice(): Node {
    const branches = [this.#sequence()];
    while (this.take(`${this.#mark}|`)) branches.push(this.#sequence());
    return choice(branches);
  }

  #endsBranch(): boolean {
    return this.done || this.sees(`${this.#mark}|`) || (this.#depth > 0 && this.sees(`${this.#mark})`));
  }

  #sequence(): Node {
    const items: Node[] = [];
    let stacked = 0;
    while (!this.#endsBranch()) {
      const last = items.at(-1);
      const start = this.at;
      const leading = last === undefined || (last.kind === "edge" && (last.edge === "start" || !this.#forgiving));
      if (leading && this.#options.skipsLeadingBrace && this.take("{")) continue;
      const bounds = leading && (!this.#extended || this.#syntax === "awk") ? undefined : this.#bounds();
      stacked = bounds ? stacked + 1 : 0;
      if (stacked > DEEPEST_NESTING) throw new RegexError("Regular expression too big");
      if (!bounds) {
        items.push(this.#atom(items.length === 0));
        continue;
      }
      if (leading && !this.#forgiving) throw new RegexError("Invalid preceding regular expression");
      const operator = this.source[start] === "{" ? "{...}" : this.source[start];
      if (leading) this.#options.warn?.(`${operator} at start of expression`);
      if (last) items[items.length - 1] = { kind: "repeat", body: last, min: bounds[0], max: bounds[1] };
    }
    return sequence(items);
  }

  #bounds(): [number, number] | undefined {
    const mark = this.#syntax === "basic" ? "\\" : "";
    if (this.take("*")) return [0, Infinity];
    if (this.take(`${mark}+`)) return [1, Infinity];
    if (this.take(`${mark}?`)) return [0, 1];
    if (this.#syntax === "emacs" || !this.sees(`${mark}{`)) return undefined;
    const interval = this.match(this.#extended ? /\{(\d*)(,?)(\d*)\}/y : /\\\{(\d*)(,?)(\d*)\\\}/y);
    if (!interval && this.#forgiving) return undefined;
    if (!interval && !this.source.includes(`${mark}}`, this.at)) throw new RegexError("Unmatched \\{");
    const [, low = "", comma = "", high = ""] = interval ?? [];
    const min = Number(low);
    const max = comma === "" ? min : high === "" ? Infinity : Number(high);
    if (low + comma === "" || min > max) throw new RegexError("Invalid content of \\{\\}");
    if ((max === Infinity ? min : max) > MOST_REPEATS) throw new RegexError("Regular expression too big");
    return [min, max];
  }

  #atom(first: boolean): Node {
    const { lineBreak } = this.#options;
    if (this.take(`${this.#mark}(`)) return this.#group();
    if (this.sees(`${this.#mark})`) && !this.#forgiving) throw new RegexError("Unmatched ) or \\)");
    if (this.take("[")) return { kind: "char", set: this.#bracket() };
    if (this.take("\\")) return this.#escape();
    if (this.take(".")) {
      return { kind: "char", set: (lineBreak ?? (this.#syntax === "emacs" ? NEWLINE : NO_CHAR)).complement() };
    }
    if ((first || this.#extended) && this.take("^")) return edge("start", lineBreak);
    if (this.take("$")) return this.#extended || this.#endsBranch() ? edge("end", lineBreak) : this.#literal(0x24);
    return this.#literal(this.takeCode());
  }

  #literal(code: number): Node {
    return literal(code, this.#options.ignoreCase);
  }

  #group(): Node {
    const index = ++this.#groupCount;
    if (++this.#depth > DEEPEST_NESTING) throw new RegexError("Regular expression too big");
    const body = this.#choice();
    if (!this.take(`${this.#mark})`)) throw new RegexError("Unmatched ( or \\(");
    this.#depth--;
    this.#closedGroups.add(index);
    return { kind: "group", body, index };
  }

  #escape(): Node {
    if (this.done) throw new RegexError("Trailing backslash");
    if (this.#syntax === "awk") {
      if (this.take("y")) return edge("boundary", WORD);
      const code = this.#awkEscape();
      if (code !== undefined) return this.#literal(code);
    }
    const char = this.source[this.at];
    const code = this.takeCode();
    if (char < "1" || char > "9" || this.#syntax === "awk") return ESCAPES.get(char) ?? this.#literal(code);
    const index = this.#firstGroup + Number(char);
    if (!this.#closedGroups.has(index)) throw new RegexError("Invalid back reference");
    return { kind: "backreference", index, ignoreCase: this.#options.ignoreCase ?? false };
  }

  /** The character that one of awk's string escapes stands for. */
  #awkEscape(): number | undefined {
    const found = this.match(/(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|[abtnvfr])/y);
    if (!found) return undefined;
    const [letter, octal, hex] = found;
    if (!octal && !hex) return CONTROL_ESCAPES.get(letter) ?? 8;
    const byte = (octal ? Number.parseInt(octal, 8) : Number.parseInt(hex, 16)) & 0xff;
    // Several escapes in a row may spell one character.
    const following =
      /^(?:\\(?:x[\da-fA-F]{2}|[0-7]{3})){0,3}/.exec(this.source.slice(this.at))?.[0].match(/\w+/g) ?? [];
    const more = following.map((text) => (text[0] === "x" ? Number(`0${text}`) : Number(`0o${text}`)));
    const code = this.encoding.codeAt(String.fromCharCode(byte, ...more), 0);
    this.at += (widthOf(code) - 1) * "\\x00".length;
    return code;
  }

  #bracket(): CharSet {
    const { ignoreCase, lineBreak = NO_CHAR, warn } = this.#options;
    const negated = this.take("^");
    if (this.done) throw new RegexError("Invalid regular expression");
    const first = this.at;
    let set = NO_CHAR;
    while (this.at === first || !this.take("]")) {
      if (this.#syntax !== "emacs" && this.take("[:")) {
        const named = namedClass(this.#nameUpTo(":]").replace(/^(word|ascii)$/, ""), ignoreCase);
        if (!named) throw new RegexError("Invalid character class name");
        if (this.#seesRange() && this.#syntax !== "awk") throw new RegexError("Invalid range end");
        set = set.union(named);
        continue;
      }
      const member = this.#bracketChar();
      const ranged = this.#seesRange() && this.take("-");
      if (ranged && this.sees("[:")) throw new RegexError("Invalid range end");
      const low = ranged ? this.#rangeEnd(member) : member;
      const high = ranged ? this.#rangeEnd(this.#bracketChar()) : low;
      if (high >= low) set = set.union(rangeOf(low, high, ignoreCase));
      const faulty = high < low || (ranged && this.#seesRange() && this.#syntax !== "awk");
      if (faulty && this.#syntax !== "emacs") throw new RegexError("Invalid range end");
    }
    if (/^:[^:[-]+:\]$/.test(this.source.slice(first, this.at))) warn?.(CLASS_OUTSIDE_BRACKETS);
    return negated ? negate(set.union(lineBreak), this.encoding) : set;
  }

  /** In UTF-8, the C library takes a stray byte at the end of a range for the character of that number. */
  #rangeEnd(code: number): number {
    return this.encoding === UTF8 && code > 0x7f && widthOf(code) === 1 ? code & 0xff : code;
  }

  #seesRange(): boolean {
    return this.sees("-") && !this.sees("-]");
  }

  #bracketChar(): number {
    if (this.#syntax === "awk" && this.take("\\") && !this.done) return this.#awkEscape() ?? this.takeCode();
    if (this.done) throw new RegexError(UNMATCHED_BRACKET);
    if (!this.take("[.") && !this.take("[=")) return this.takeCode();
    const name = this.#nameUpTo(`${this.source[this.at - 1]}]`);
    if (name === "" || widthOf(codeAt(name, 0)) !== name.length) throw new RegexError("Invalid collation character");
    return codeAt(name, 0);
  }

  #nameUpTo(closer: string): Bytes {
    const end = this.source.indexOf(closer, this.at);
    if (end < 0) throw new RegexError(UNMATCHED_BRACKET);
    const name = this.source.slice(this.at, end);
    this.at = end + closer.length;
    return name;
  }
}
