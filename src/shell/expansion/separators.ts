import { type Bytes, splitChars } from "../../base/bytes.ts";

const BLANK = 1;
const OTHER = 2;
const LEAD_BYTE = 3;

/** The characters of IFS. */
export class Separators {
  readonly ifs: Bytes;
  /** What joins the items of `"$*"`. */
  readonly first: Bytes;
  readonly #kinds = new Uint8Array(256);
  readonly #wide: Bytes[];

  constructor(ifs: Bytes, utf8: boolean) {
    const chars = utf8 ? splitChars(ifs) : [...ifs];
    this.ifs = ifs;
    this.first = chars[0] ?? "";
    this.#wide = chars.filter((char) => char.length > 1);
    for (const char of chars) {
      this.#kinds[char.charCodeAt(0)] = char.length > 1 ? LEAD_BYTE : " \t\n\v\f\r".includes(char) ? BLANK : OTHER;
    }
  }

  /** Whether a separator that is white space stands at `at`. */
  isBlank(text: Bytes, at: number): boolean {
    return at < text.length && this.#kinds[text.charCodeAt(at)] === BLANK;
  }

  /** The length of the separator at `at`, or 0. */
  lengthAt(text: Bytes, at: number): number {
    const kind = at < text.length ? this.#kinds[text.charCodeAt(at)] : 0;
    if (kind !== LEAD_BYTE) return kind === 0 ? 0 : 1;
    return this.#wide.find((char) => text.startsWith(char, at))?.length ?? 0;
  }

  /** Whether `text` surely holds no separator, and none of `*?[(`, which could make it a glob. */
  leavesWhole(text: Bytes): boolean {
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (this.#kinds[code] !== 0 || code === 0x2a || code === 0x3f || code === 0x5b || code === 0x28) return false;
    }
    return true;
  }

  /** Where the next separator is, or the end of the text. */
  next(text: Bytes, from: number): number {
    const kinds = this.#kinds;
    let at = from;
    for (; at < text.length; at++) {
      const kind = kinds[text.charCodeAt(at)];
      if (kind !== 0 && (kind !== LEAD_BYTE || this.lengthAt(text, at) > 0)) break;
    }
    return at;
  }
}

export const DEFAULT_SEPARATORS = new Separators(" \t\n", true);
