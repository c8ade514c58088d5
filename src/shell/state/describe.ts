import { hasMetacharacters, needsAnsiC, quoteAnsiC, quoteDouble, quoteSingle } from "../../format/quoting.ts";
import type { Bytes } from "../../kernel/bytes.ts";
import { AssociativeArray } from "./arrays.ts";
import { type ArrayValue, attributeLetters, keysOf, type Value } from "./variable.ts";

// Variables as text that the shell can read back.

const LONGEST_CHECKED = 4096;

/** For messages, where a stray carriage return must show. */
export function printable(text: Bytes): Bytes {
  return text.length <= LONGEST_CHECKED && needsAnsiC(text) ? quoteAnsiC(text) : text;
}

/** Quotes only where it must, as `set` and xtrace do. */
export function quoteIfNeeded(text: Bytes): Bytes {
  if (needsAnsiC(text)) return quoteAnsiC(text);
  return hasMetacharacters(text) ? quoteSingle(text) : text;
}

/** Each key and value, quoted. */
export function quotedEntries(array: ArrayValue): [key: Bytes, value: Bytes][] {
  const values = array.values();
  const needsQuotes = (key: Bytes): boolean => key === "@" || hasMetacharacters(key) || needsAnsiC(key);
  return keysOf(array).map((key, at) => [needsQuotes(key) ? quoteDouble(key) : key, quoteDouble(values[at])]);
}

export function describeArray(array: ArrayValue): Bytes {
  const entries = quotedEntries(array).map(([key, value]) => `[${key}]=${value}`);
  return `(${entries.join(" ")}${array instanceof AssociativeArray && array.size > 0 ? " " : ""})`;
}

/** As `declare -p` prints it, less the newline. */
export function describeVariable(name: Bytes, attributes: number, value: Value | undefined): Bytes {
  const declaration = `declare -${attributeLetters(attributes) || "-"} ${name}`;
  if (value === undefined) return declaration;
  return `${declaration}=${typeof value === "string" ? quoteDouble(value) : describeArray(value)}`;
}
