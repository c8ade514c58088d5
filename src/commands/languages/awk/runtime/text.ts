import { type Bytes, charLength, decodeLossless, encodeLossless, isAscii } from "../../../../kernel/bytes.ts";

/** `count` characters, from the one at `start`, which is counted from 0. */
export function substring(text: Bytes, start: number, count: number): Bytes {
  if (isAscii(text.slice(0, start + count))) return text.slice(start, start + count);
  const skip = (from: number, chars: number): number => {
    let at = from;
    for (let left = chars; left > 0 && at < text.length; left--) at += charLength(text, at);
    return at;
  };
  const from = skip(0, start);
  return text.slice(from, skip(from, count));
}

/** As in C, a character whose other case is several characters stays as it is. */
function changeCase(text: Bytes, change: (text: string) => string): Bytes {
  if (isAscii(text)) return change(text);
  const changeOne = (char: string): string => (change(char).length === char.length ? change(char) : char);
  return encodeLossless(decodeLossless(text).replace(/[A-Za-z]+|[^\0-\x7f]/gu, changeOne));
}

export function lowerCase(text: Bytes): Bytes {
  return changeCase(text, (part) => part.toLowerCase());
}

export function upperCase(text: Bytes): Bytes {
  return changeCase(text, (part) => part.toUpperCase());
}
