import { casesOf } from "./chars.ts";

const ALL_ASCII = (1n << 128n) - 1n;
/** Every valid character past ASCII. */
const ALL_WIDE = "[\\u{80}-\\u{d7ff}\\u{e000}-\\u{10ffff}]";
/** Wider ranges than this hold both cases of nearly every letter in them. */
const WIDEST_FOLDED_RANGE = 1024;

/** A set of characters. ASCII is kept apart, so that ordinary text never needs the Unicode tables. */
export class CharSet {
  /** One bit for each ASCII character. */
  readonly ascii: bigint;
  /** The other members, as the inside of a class in a RegExp with the `v` flag. */
  readonly wide: string;
  #table: Uint8Array | undefined;
  #wideTest: RegExp | undefined;

  constructor(ascii: bigint, wide = "") {
    this.ascii = ascii;
    this.wide = wide;
  }

  static range(low: number, high = low): CharSet {
    const ascii = low < 0x80 ? (1n << BigInt(Math.min(high, 0x7f) + 1)) - (1n << BigInt(low)) : 0n;
    const wide = high < 0x80 ? "" : `\\u{${Math.max(low, 0x80).toString(16)}}-\\u{${high.toString(16)}}`;
    return new CharSet(ascii, wide);
  }

  /** A range with the other case of each letter in it. */
  static foldedRange(low: number, high = low): CharSet {
    let set = CharSet.range(low, high);
    for (let code = low; code <= Math.min(high, low + WIDEST_FOLDED_RANGE); code++) {
      for (const other of casesOf(code)) if (other < low || other > high) set = set.union(CharSet.range(other));
    }
    return set;
  }

  /** From ASCII members such as `a-z_`, and a RegExp class for the rest. */
  static of(members: string, wide = ""): CharSet {
    let ascii = 0n;
    for (const [, low, high = low] of members.matchAll(/(.)(?:-(.))?/gs)) {
      ascii |= CharSet.range(low.charCodeAt(0), high.charCodeAt(0)).ascii;
    }
    return new CharSet(ascii, wide && `[[${wide}]&&${ALL_WIDE}]`);
  }

  has(code: number): boolean {
    if (code < 0x80) return this.table[code] === 1;
    if (this.wide === "") return false;
    this.#wideTest ??= new RegExp(`[${this.wide}]`, "v");
    return this.#wideTest.test(String.fromCodePoint(code));
  }

  /** 1 for each ASCII member. */
  get table(): Uint8Array {
    if (!this.#table) {
      const bits = this.ascii.toString(2);
      this.#table = new Uint8Array(0x80);
      for (let code = 0; code < bits.length; code++) this.#table[code] = bits.charCodeAt(bits.length - 1 - code) & 1;
    }
    return this.#table;
  }

  union(other: CharSet): CharSet {
    const same = this.wide === other.wide || other.wide === "";
    return new CharSet(this.ascii | other.ascii, same ? this.wide : this.wide + other.wide);
  }

  minus(other: CharSet): CharSet {
    const wide = this.wide && other.wide ? `[[${this.wide}]--[${other.wide}]]` : this.wide;
    return new CharSet(this.ascii & ~other.ascii, wide);
  }

  /** Every valid character that is not in the set. */
  complement(): CharSet {
    return ANY_CHAR.minus(this);
  }
}

export const NO_CHAR = new CharSet(0n);
export const ANY_CHAR = new CharSet(ALL_ASCII, ALL_WIDE);

const LETTERS = "\\p{Alphabetic}\\p{Nd}";
const SPACES = "\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u205f\\u3000";
const UNPRINTABLE = "\\p{Cc}\\p{Cn}\\u2028\\u2029";

/** The classes of the C.UTF-8 locale. */
const CLASSES: ReadonlyMap<string, readonly [ascii: string, wide?: string]> = new Map([
  ["alnum", ["a-zA-Z0-9", LETTERS]],
  ["alpha", ["a-zA-Z", LETTERS]],
  ["ascii", ["\0-\x7f"]],
  ["blank", [" \t", SPACES]],
  ["cntrl", ["\0-\x1f\x7f", "\\p{Cc}\\u2028\\u2029"]],
  ["digit", ["0-9"]],
  ["graph", ["!-~", `^${UNPRINTABLE}${SPACES}`]],
  ["lower", ["a-z", "\\p{Lowercase}"]],
  ["print", [" -~", `^${UNPRINTABLE}`]],
  ["punct", ["!-/:-@[-`{-~", `^${UNPRINTABLE}${SPACES}${LETTERS}`]],
  ["space", [" \t-\r", `${SPACES}\\u2028\\u2029`]],
  ["upper", ["A-Z", "\\p{Uppercase}"]],
  ["word", ["a-zA-Z0-9_", LETTERS]],
  ["xdigit", ["0-9a-fA-F"]],
]);

/** The set that `[:name:]` stands for. */
export function namedClass(name: string, ignoreCase = false): CharSet | undefined {
  const members = CLASSES.get(ignoreCase && (name === "upper" || name === "lower") ? "alpha" : name);
  return members && CharSet.of(members[0], members[1]);
}
