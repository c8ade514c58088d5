import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { branchOf } from "../../../fs/image/listing.ts";
import type { Document } from "./objects.ts";
import { isCut, type Vault } from "./vault.ts";

// How files' names and links' targets are written and read. One that holds secrets is `[blanked text, ...cuts]`.

const NAME = /^(?!\.\.?$)[\x01-.0-\xff]+$/;
const TARGET = /^[\x01-\xff]*$/;
/** For one leaf. A leaf lies this deep only in a directory of millions of names. */
const MOST_TRIES = 2 ** 18;

export function describeText(vault: Vault, text: Bytes): unknown {
  const cuts = vault.cutsIn(text);
  return cuts.length > 0 ? [vault.blank(text), ...cuts] : text;
}

export function readTarget(vault: Vault, from: Document, value: unknown): Bytes {
  return readText(vault, from, value, TARGET);
}

/**
 * The names in a leaf, which `branches` lead to. One whose secret has changed or is missing may no longer belong there,
 * or may equal another. It then gets the first suffix `~N` with which it can be found.
 */
export function readNames(vault: Vault, from: Document, values: unknown[], branches: readonly number[]): Bytes[] {
  const names = values.map((value) => readText(vault, from, value, NAME));
  if (!values.some(Array.isArray)) return names;
  const taken = new Set(values);
  const fits = (name: Bytes): boolean =>
    branches.every((branch, depth) => branchOf(name, depth) === branch) && !taken.has(name);
  let tries = 0;
  return names.map((given, at) => {
    if (!Array.isArray(values[at])) return given;
    let name = given;
    while (!fits(name)) name = ++tries > MOST_TRIES ? from.refuse() : `${given.slice(0, 240)}~${tries}`;
    taken.add(name);
    return name;
  });
}

function readText(vault: Vault, from: Document, value: unknown, pattern: RegExp): Bytes {
  if (!Array.isArray(value)) return from.matching(value, pattern);
  const [first, ...cuts] = value;
  const blanked = from.matching(first, pattern);
  const bytes = toBuffer(blanked);
  for (const cut of cuts) vault.putBack(bytes, isCut(cut) ? cut : from.refuse());
  const text = bytes.toString("latin1");
  // The secret's new value may hold a slash.
  return pattern.test(text) ? text : blanked;
}
