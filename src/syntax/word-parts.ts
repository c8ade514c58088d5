import type { Bytes } from "../base/bytes.ts";
import type { BadSubstitution, Word, WordPart } from "./ast.ts";

/** Adds a part, joining it to the last one where both are text of the same kind. */
export function append(parts: WordPart[], part: WordPart): void {
  const last = parts.at(-1);
  if ((part.type === "literal" || part.type === "quoted") && last?.type === part.type) {
    parts[parts.length - 1] = { type: part.type, value: last.value + part.value };
  } else {
    parts.push(part);
  }
}

export function appendAll(parts: WordPart[], more: readonly WordPart[]): WordPart[] {
  for (const part of more) append(parts, part);
  return parts;
}

/** The message is left for `readText` to fill in, since bash names all the text around the expansion. */
export function badSubstitution(): BadSubstitution {
  return { type: "bad", message: "" };
}

export function literalWord(text: Bytes): Word {
  return { text, parts: [{ type: "literal", value: text }] };
}

/** An array that has been pushed to has room for 17. A copy has none to spare, which halves a long script's tree. */
export function fitted<Item>(items: Item[]): Item[] {
  return items.length === 0 ? items : items.slice();
}
