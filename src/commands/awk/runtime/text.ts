import { type Bytes, charLength, countChars, isAscii } from "../../../base/bytes.ts";
import { encodeCodePoint } from "../../../format/escapes.ts";
import { toCase } from "../../../pattern/letter-case.ts";
import { upperCase } from "../../shared/letter-case.ts";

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
  lower: (text) => (isAscii(text) ? text.toLowerCase() : text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())),
  upper: upperCase,
  fromCode: (code) => String.fromCharCode(code & 0xff),
};

/** Up to this many characters, stepping over each is quicker than testing for ASCII. */
const FEW = 6;

/** How many characters lie between two marks. A shorter text is not worth remembering. */
const STRIDE = 256;

/** It remembers the last long text: a loop over the characters of one would otherwise scan it at every turn. */
export function utf8Characters(): Characters {
  let last: { text: Bytes; marks: number[]; count?: number } | undefined;
  const recall = (text: Bytes): NonNullable<typeof last> => {
    if (last?.text !== text) last = { text, marks: [0] };
    return last;
  };
  return {
    count(text) {
      if (text.length < STRIDE) return countChars(text);
      const known = recall(text);
      known.count ??= countChars(text);
      return known.count;
    },
    skip(text, from, count) {
      if (from > 0 || count < STRIDE || count >= text.length) return skipChars(text, from, count);
      const { marks } = recall(text);
      const strides = Math.floor(count / STRIDE);
      while (marks.length <= strides) marks.push(skipChars(text, marks[marks.length - 1], STRIDE));
      return skipChars(text, marks[strides], count % STRIDE);
    },
    lower: (text) => (hasNoneOf(text, 0x41) ? text : toCase(text, "lower")),
    upper: (text) => (hasNoneOf(text, 0x61) ? text : toCase(text, "upper")),
    fromCode: (code) => (code >= 0 && code <= 0x10ffff ? encodeCodePoint(code) : BYTE_CHARACTERS.fromCode(code)),
  };
}

/** Whether a word is ASCII with none of the 26 letters from `first` on. Most are, and this is quicker than converting. */
function hasNoneOf(text: Bytes, first: number): boolean {
  if (text.length > 4 * FEW) return false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x80 || (code >= first && code < first + 26)) return false;
  }
  return true;
}

function skipChars(text: Bytes, from: number, count: number): number {
  if (count >= text.length - from) return text.length;
  if (count > FEW && isAscii(text.slice(from, from + count))) return from + count;
  let at = from;
  for (let left = count; left > 0 && at < text.length; left--) at += charLength(text, at);
  return at;
}
