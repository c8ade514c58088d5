import { type Bytes, charLength, isAscii, splitChars } from "../../base/bytes.ts";
import { type Case, toCase } from "../../pattern/letter-case.ts";

export type CaseChange = Case | "toggle";

function changeChar(char: Bytes, change: CaseChange): Bytes {
  if (change !== "toggle") return toCase(char, change);
  const upper = toCase(char, "upper");
  return upper === char ? toCase(char, "lower") : upper;
}

/** Changes every character, or those that `matches` accepts. */
export function changeCase(text: Bytes, change: CaseChange, matches?: (char: Bytes) => boolean): Bytes {
  const matchesAll = !matches || (matches === isAscii && isAscii(text));
  if (matchesAll && change !== "toggle") return toCase(text, change);
  return splitChars(text)
    .map((char) => (matches?.(char) === false ? char : changeChar(char, change)))
    .join("");
}

export function changeFirst(text: Bytes, change: CaseChange, matches?: (char: Bytes) => boolean): Bytes {
  const length = charLength(text, 0);
  return changeCase(text.slice(0, length), change, matches) + text.slice(length);
}
