import { encodeCodePoint } from "../../../../format/escapes.ts";
import {
  type Bytes,
  charLength,
  countChars,
  decodeLossless,
  encodeLossless,
  isAscii,
} from "../../../../kernel/bytes.ts";

/** What a character is, which the locale decides. */
export interface Characters {
  count(text: Bytes): number;
  /** The offset that lies `count` characters after `from`, or the end of the text. */
  skip(text: Bytes, from: number, count: number): number;
  lower(text: Bytes): Bytes;
  upper(text: Bytes): Bytes;
  fromCode(code: number): Bytes;
}

export const BYTE_CHARACTERS: Characters = {
  count: (text) => text.length,
  skip: (text, from, count) => Math.min(text.length, from + count),
  lower: (text) => text.replace(/[A-Z]+/g, toLower),
  upper: (text) => text.replace(/[a-z]+/g, toUpper),
  fromCode: (code) => String.fromCharCode(code & 0xff),
};

/** Up to this many characters, stepping over each is quicker than testing for ASCII. */
const FEW = 6;

export const UTF8_CHARACTERS: Characters = {
  count: countChars,
  skip(text, from, count) {
    if (count >= text.length - from) return text.length;
    if (count > FEW && isAscii(text.slice(from, from + count))) return from + count;
    let at = from;
    for (let left = count; left > 0 && at < text.length; left--) at += charLength(text, at);
    return at;
  },
  lower: (text) => changeCase(text, toLower),
  upper: (text) => changeCase(text, toUpper),
  fromCode: (code) => (code >= 0 && code <= 0x10ffff ? encodeCodePoint(code) : BYTE_CHARACTERS.fromCode(code)),
};

function toLower(text: string): string {
  return text.toLowerCase();
}

function toUpper(text: string): string {
  return text.toUpperCase();
}

/** As in C, a character whose other case is several characters stays as it is. */
function changeCase(text: Bytes, change: (text: string) => string): Bytes {
  if (isAscii(text)) return change(text);
  const changeOne = (char: string): string => (change(char).length === char.length ? change(char) : char);
  return encodeLossless(decodeLossless(text).replace(/[A-Za-z]+|[^\0-\x7f]/gu, changeOne));
}
