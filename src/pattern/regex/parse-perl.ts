import type { Bytes } from "../../base/bytes.ts";
import { ANY_CHAR } from "../char-set.ts";
import type { Encoding } from "../chars.ts";
import { ClassScanner, VERTICAL_SPACE } from "./perl-classes.ts";
import {
  childrenOf,
  choice,
  DEEPEST_NESTING,
  edge,
  lengthRange,
  literal,
  NEWLINE,
  type Node,
  type Parsed,
  RegexError,
  sequence,
} from "./tree.ts";

const MOST_REPEATS = 65535;
const EMPTY = sequence([]);
const NOT_NEWLINE: Node = { kind: "char", set: NEWLINE.complement() };
const LINE_BREAK: Node = {
  kind: "atomic",
  body: choice([sequence([literal(0x0d), literal(0x0a)]), { kind: "char", set: VERTICAL_SPACE }]),
};
const END_OR_LAST_NEWLINE: Node = {
  kind: "look",
  body: sequence([{ kind: "repeat", body: literal(0x0a), min: 0, max: 1 }, edge("end")]),
  behind: false,
  negated: false,
};

/** PCRE, or with `rust` the part of it that Rust's regex has. `flags` are letters as in `(?im)`. */
export function parsePerl(source: Bytes, rust: boolean, flags: string, encoding: Encoding): Parsed {
  return new PerlParser(source, rust, rust ? `${flags}u` : flags, encoding).parse();
}

class PerlParser extends ClassScanner {
  readonly #names = new Map<string, number>();
  #groupCount = 0;
  #highestReference = 0;
  #depth = 0;

  parse(): Parsed {
    if (!this.rust) this.match(/(?:\(\*(?:UTF8?|UCP)\))+/y);
    const tree = this.#choice();
    if (!this.done) throw this.fault("unopenedGroup", this.at, this.at + 1);
    if (this.#highestReference > this.#groupCount) throw this.fault("badReference", 0);
    return { tree, groupCount: this.#groupCount, names: this.#names };
  }

  #choice(): Node {
    const branches = [this.#sequence()];
    while (this.take("|")) branches.push(this.#sequence());
    return choice(branches);
  }

  #sequence(): Node {
    const items: Node[] = [];
    let stacked = 0;
    for (this.#skipLayout(); !this.done && !this.sees("|") && !this.sees(")"); this.#skipLayout()) {
      const start = this.at;
      const bounds = this.#bounds();
      stacked = bounds ? stacked + 1 : 0;
      if (bounds) {
        const body = items.pop();
        if (!body || stacked > (this.rust ? DEEPEST_NESTING : 1)) throw this.fault("nothingToRepeat", start, start + 1);
        const lazy = this.take("?") !== this.flags.includes("U");
        const repeat: Node = { kind: "repeat", body, min: bounds[0], max: bounds[1], lazy };
        items.push(!this.rust && this.take("+") ? { kind: "atomic", body: repeat } : repeat);
      } else if (!this.rust && this.take("\\Q")) {
        while (!this.done && !this.take("\\E")) items.push(literal(this.takeCode(), this.ignoreCase));
      } else {
        items.push(this.#atom());
      }
    }
    return sequence(items);
  }

  #skipLayout(): void {
    while (this.flags.includes("x") && this.match(/[ \t-\r#]/y)) {
      if (this.source[this.at - 1] === "#") this.at = this.source.indexOf("\n", this.at) + 1 || this.source.length;
    }
  }

  #bounds(): [number, number] | undefined {
    if (this.take("*")) return [0, Infinity];
    if (this.take("+")) return [1, Infinity];
    if (this.take("?")) return [0, 1];
    if (!this.sees("{")) return undefined;
    const start = this.at;
    const interval = this.match(/\{(\d+)(,?)(\d*)\}/y);
    if (!interval) {
      if (this.rust) throw this.#malformedCount(start);
      return undefined;
    }
    const min = Number(interval[1]);
    const max = interval[2] === "" ? min : interval[3] === "" ? Infinity : Number(interval[3]);
    if (min > max) throw this.fault("badCount", start);
    if ((max === Infinity ? min : max) > MOST_REPEATS) throw new RegexError("number too big in {} quantifier");
    return [min, max];
  }

  #malformedCount(start: number): RegexError {
    if (start === 0 || "(|".includes(this.source[start - 1])) return this.fault("nothingToRepeat", start, start + 1);
    const digits = this.match(/\{ *(\d+,?\d*)?/y)?.[1];
    if (digits || this.done) return new RegexError("unclosed counted repetition", [start, this.at]);
    return new RegexError("repetition quantifier expects a valid decimal", [this.at, this.at + 1]);
  }

  #atom(): Node {
    const multiline = this.flags.includes("m");
    if (this.take("(")) return this.#group();
    if (this.take("[")) return { kind: "char", set: this.bracket() };
    if (this.take(".")) return this.flags.includes("s") ? { kind: "char", set: ANY_CHAR } : NOT_NEWLINE;
    if (this.take("^")) return edge("start", multiline ? NEWLINE : undefined);
    if (this.take("$")) return edge("end", multiline ? NEWLINE : undefined);
    if (!this.take("\\")) return literal(this.takeCode(), this.ignoreCase);
    const special = this.#specialEscape();
    if (special) return special;
    const escaped = this.escaped();
    return typeof escaped === "number" ? literal(escaped, this.ignoreCase) : { kind: "char", set: escaped };
  }

  #specialEscape(): Node | undefined {
    if (this.take("b")) return edge("boundary", this.wordChars);
    if (this.take("B")) return edge("inside", this.wordChars);
    if (this.take("A")) return edge("start");
    if (this.take("z")) return edge("end");
    if (this.rust) {
      if (this.match(/\d/y)) throw this.fault("badReference", this.at - 2);
      return undefined;
    }
    if (this.take("Z")) return END_OR_LAST_NEWLINE;
    if (this.take("K")) return { kind: "keep" };
    if (this.take("R")) return LINE_BREAK;
    if (this.take("N")) return NOT_NEWLINE;
    if (this.take("E")) return EMPTY;
    if (this.take("G")) return { kind: "origin" };
    if (this.take("X")) throw new RegexError("\\X is not supported");
    const reference = this.match(/(?:([1-9])(?!\d\d)|g(-?\d+)|[gk]\{(-?\w+)\}|k[<'](\w+)[>'])/y);
    return reference ? this.#backreference(reference.slice(1).join("")) : undefined;
  }

  #backreference(name: string): Node {
    return { kind: "backreference", index: this.#groupIndex(name), ignoreCase: this.ignoreCase };
  }

  #groupIndex(name: string): number {
    const number = /^-?\d+$/.test(name) ? Number(name) : this.#names.get(name);
    if (number === undefined || number < -this.#groupCount) throw this.fault("badReference", this.at);
    this.#highestReference = Math.max(this.#highestReference, number);
    return number < 0 ? this.#groupCount + 1 + number : number;
  }

  #group(): Node {
    const start = this.at - 1;
    const name = this.match(this.rust ? /\?P<(\w+)>/y : /\?(?:P?<|')(\w+)[>']/y);
    if (name || !this.take("?")) {
      if (!this.rust && this.take("*")) return this.#verb();
      const index = ++this.#groupCount;
      if (name) this.#names.set(name[1], index);
      return { kind: "group", body: this.#body(start), index };
    }
    const look = this.match(/(<?)([=!])/y);
    if (look) {
      if (this.rust) throw this.fault("badLook", start);
      const body = this.#body(start);
      const lengths = (body.kind === "choice" ? childrenOf(body) : [body]).map(lengthRange);
      if (look[1] && lengths.some(([fewest, most]) => fewest !== most)) throw this.fault("badLook", start);
      return { kind: "look", body, behind: look[1] === "<", negated: look[2] === "!" };
    }
    return (this.rust ? undefined : this.#perlGroup(start)) ?? this.#flagGroup(start);
  }

  #verb(): Node {
    if (this.take("SKIP)")) return { kind: "skip" };
    if (this.take("F)") || this.take("FAIL)")) return choice([]);
    throw new RegexError("the only verbs supported are (*SKIP) and (*FAIL)");
  }

  #perlGroup(start: number): Node | undefined {
    if (this.take(">")) return { kind: "atomic", body: this.#body(start) };
    if (this.match(/#[^)]*\)/y)) return EMPTY;
    if (this.sees("(") || this.sees("|")) throw new RegexError(`(?${this.source[this.at]} groups are not supported`);
    const named = this.match(/P=(\w+)\)/y);
    if (named) return this.#backreference(named[1]);
    const call = this.match(/(?:R|(-?\d+)|(?:&|P>)(\w+))\)/y);
    return call ? { kind: "call", index: this.#groupIndex(call[1] ?? call[2] ?? "0") } : undefined;
  }

  #flagGroup(start: number): Node {
    const [, on = "", off = ""] = this.match(/([imsxUuJ]*)(?:-([imsxUuJ]*))?/y) ?? [];
    const outer = this.flags;
    this.flags = [...new Set(outer + on)].filter((letter) => !off.includes(letter)).join("");
    if (this.take(")")) return EMPTY;
    if (!this.take(":")) throw this.fault("badFlag", this.at, this.at + 1);
    const body = this.#body(start);
    this.flags = outer;
    return body;
  }

  #body(start: number): Node {
    if (++this.#depth > DEEPEST_NESTING) throw this.fault("tooDeep", start);
    const outer = this.flags;
    const body = this.#choice();
    if (!this.take(")")) throw this.fault("unclosedGroup", start, start + 1);
    this.flags = outer;
    this.#depth--;
    return body;
  }
}
