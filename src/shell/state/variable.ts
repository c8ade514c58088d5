import { type Bytes, detach } from "../../base/bytes.ts";
import type { TextHolder } from "../../kernel/copier.ts";
import type { Int } from "../arithmetic/integer.ts";
import { ENTRY_OVERHEAD, IndexedArray } from "./arrays.ts";
import { AssociativeArray } from "./associative-array.ts";
import type { ShellState } from "./state.ts";

export type ArrayValue = IndexedArray | AssociativeArray;
export type Value = Bytes | ArrayValue;

/** An index, or the key of an associative array. */
export type Key = Int | Bytes;

export const INDEXED = 1 << 0;
export const ASSOCIATIVE = 1 << 1;
export const INTEGER = 1 << 2;
export const NAMEREF = 1 << 3;
export const READONLY = 1 << 4;
export const TRACED = 1 << 5;
export const EXPORTED = 1 << 6;
export const CAPITALIZED = 1 << 7;
export const LOWERCASE = 1 << 8;
export const UPPERCASE = 1 << 9;
/** Made by an assignment in front of a command. */
export const TEMPORARY = 1 << 10;

/** Temporary, and in front of `declare` or one of its kin, which may make it last. */
export const PASSING = 1 << 11;
/** Temporary, but handed to the variable below when its scope ends. */
export const LASTING = 1 << 12;

export const ARRAY = INDEXED | ASSOCIATIVE;
export const CASED = CAPITALIZED | LOWERCASE | UPPERCASE;

/** The letter of each attribute, by the number of its bit, which is also the order that `declare -p` prints. */
const ATTRIBUTE_LETTERS = "aAinrtxclu";

export function attributeLetters(attributes: number): Bytes {
  return [...ATTRIBUTE_LETTERS].filter((_, bit) => attributes & (1 << bit)).join("");
}

export function attributesFor(letters: Iterable<Bytes>): number {
  let attributes = 0;
  for (const letter of letters) {
    const bit = ATTRIBUTE_LETTERS.indexOf(letter);
    if (bit >= 0) attributes |= 1 << bit;
  }
  return attributes;
}

/** What makes a variable special. With `get`, the variable stores nothing itself. */
export interface Hooks {
  get?(state: ShellState): Value | undefined;
  set?(state: ShellState, value: Bytes, key: Key): void;
  changed?(state: ShellState, value: Bytes | undefined): void;
}

/** A place in a text, counted both ways. */
export interface Mark {
  readonly chars: number;
  readonly bytes: number;
}

/** One binding of a name. Forked shells share it until one of them writes: only `Variables` changes one. */
export class Variable implements TextHolder {
  /** Undefined while it is declared but not set. */
  value: Value | undefined;
  attributes: number;
  hooks: Hooks | undefined;
  /** The depth of its scope; 0 is global. */
  readonly depth: number;
  /** The binding of the same name that this one hides. */
  shadowed: Variable | undefined;
  /** How many tables and shadowing variables point at it. */
  users = 1;
  /** Where a table last put it. */
  slot = 0;
  /** Its text as a number, once arithmetic has read or written it. */
  number: Int | undefined;
  /** How many characters its text has, once someone has asked. A loop over a long text would otherwise count at every turn. */
  charCount: number | undefined;
  /** Likewise, if it is not ASCII: where its characters lie. After an append, these cover only the older text. */
  marks: readonly Mark[] | undefined;
  /** The long elements that may not have been copied yet. */
  uncopiedKeys: Set<Key> | undefined;

  constructor(value: Value | undefined, attributes: number, depth = 0, shadowed?: Variable, hooks?: Hooks) {
    this.value = value;
    this.attributes = attributes;
    this.depth = depth;
    this.shadowed = shadowed;
    this.hooks = hooks;
  }

  is(attributes: number): boolean {
    return (this.attributes & attributes) !== 0;
  }

  copyText(): number {
    const { value, uncopiedKeys = [] } = this;
    this.uncopiedKeys = undefined;
    if (typeof value === "string") this.value = detach(value);
    if (typeof value !== "object") return value?.length ?? 0;
    let copied = 0;
    for (const key of uncopiedKeys) {
      const text = elementOf(value, key);
      if (text !== undefined) setElement(value, key, detach(text));
      copied += text?.length ?? 0;
    }
    return copied;
  }
}

/** With no value, removes the element. */
export function setElement(array: ArrayValue, key: Key, value: Bytes | undefined): void {
  if (array instanceof AssociativeArray) {
    if (value === undefined) array.delete(String(key));
    else array.set(String(key), value);
  } else if (typeof key !== "string") {
    if (value === undefined) array.delete(key);
    else array.set(key, value);
  }
}

export function weighValue(value: Value | undefined): number {
  return ENTRY_OVERHEAD + (value === undefined ? 0 : typeof value === "string" ? value.length : value.weight);
}

/** What `$name` gives: of an array, element 0. */
export function scalarOf(value: Value | undefined): Bytes | undefined {
  if (typeof value !== "object") return value;
  return value instanceof IndexedArray ? value.get(0) : value.get("0");
}

/** A scalar counts as an array of one. */
export function elementOf(value: Value | undefined, key: Key): Bytes | undefined {
  if (value instanceof AssociativeArray) return value.get(String(key));
  if (typeof key === "string") return undefined;
  return value instanceof IndexedArray ? value.get(key) : key === 0 ? value : undefined;
}

export function valuesOf(value: Value | undefined): readonly Bytes[] {
  return value === undefined ? [] : typeof value === "string" ? [value] : value.values();
}

export function keysOf(value: Value | undefined): readonly Bytes[] {
  if (value instanceof AssociativeArray) return value.keys();
  return value === undefined ? [] : typeof value === "string" ? ["0"] : value.keys().map(String);
}

/** Turns a scalar, or nothing, into an array of the kind that the attributes name. */
export function asArray(value: Value | undefined, attributes: number): ArrayValue {
  if (typeof value === "object") return value;
  if (attributes & ASSOCIATIVE) return new AssociativeArray(value === undefined ? [] : [["0", value]]);
  return new IndexedArray(value === undefined ? [] : [value]);
}
