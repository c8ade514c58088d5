import type { Bytes } from "../../base/bytes.ts";
import {
  doubleStyle,
  hasMetacharacters,
  needsAnsiC,
  quoteAnsiC,
  quoteDouble,
  quoteInPieces,
  quoteSingle,
} from "../../format/quoting.ts";
import { AssociativeArray } from "./associative-array.ts";
import { type ArrayValue, attributeLetters, type Value } from "./variable.ts";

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

function quoteKey(key: Bytes): Bytes {
  return key === "@" || hasMetacharacters(key) || needsAnsiC(key) ? quoteDouble(key) : key;
}

// A value may be huge, so these give their text in pieces.

function* describeArray(array: ArrayValue): Iterable<Bytes> {
  const keys = array.keys();
  const values = array.values();
  yield "(";
  for (let at = 0; at < keys.length; at++) {
    yield `${at > 0 ? " " : ""}[${quoteKey(String(keys[at]))}]=`;
    yield* quoteInPieces(values[at], doubleStyle(values[at]));
  }
  yield array instanceof AssociativeArray && array.size > 0 ? " )" : ")";
}

/** `${array[@]@K}` */
export function* describePairs(array: ArrayValue): Iterable<Bytes> {
  const keys = array.keys();
  const values = array.values();
  for (let at = 0; at < keys.length; at++) {
    yield `${quoteKey(String(keys[at]))} `;
    yield* quoteInPieces(values[at], doubleStyle(values[at]));
    if (at + 1 < keys.length || array instanceof AssociativeArray) yield " ";
  }
}

/** What follows the name in `declare -p`, or with `sparingStyle` in `set`. */
export function* describeValue(value: Value | undefined, styleFor = doubleStyle): Iterable<Bytes> {
  if (value === undefined) return;
  yield "=";
  yield* typeof value === "string" ? quoteInPieces(value, styleFor(value)) : describeArray(value);
}

export function describeAttributes(attributes: number): Bytes {
  return `-${attributeLetters(attributes) || "-"}`;
}
