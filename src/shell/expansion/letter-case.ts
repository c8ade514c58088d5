import { type Bytes, charLength, decode, encode, isAscii, splitChars } from "../../kernel/bytes.ts";

export type CaseChange = "upper" | "lower" | "toggle";

function changeChar(char: Bytes, change: CaseChange): Bytes {
  if (char.length === 1 && !isAscii(char)) return char;
  const text = decode(char);
  const upper = text.toUpperCase();
  const changed = change === "upper" || (change === "toggle" && upper !== text) ? upper : text.toLowerCase();
  // As in C, one character maps to one: ß stays ß.
  return changed.length === text.length ? encode(changed) : char;
}

/** Changes every character, or those that `matches` accepts. */
export function changeCase(text: Bytes, change: CaseChange, matches?: (char: Bytes) => boolean): Bytes {
  if (!matches && change !== "toggle" && isAscii(text)) {
    return change === "upper" ? text.toUpperCase() : text.toLowerCase();
  }
  return splitChars(text)
    .map((char) => (matches?.(char) === false ? char : changeChar(char, change)))
    .join("");
}

export function changeFirst(text: Bytes, change: CaseChange, matches?: (char: Bytes) => boolean): Bytes {
  const length = charLength(text, 0);
  return changeCase(text.slice(0, length), change, matches) + text.slice(length);
}
