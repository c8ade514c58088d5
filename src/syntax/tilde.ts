import type { Word, WordPart } from "./ast.ts";
import { fitted } from "./word-parts.ts";

/** Finds the tilde prefix that may begin a word. */
export function markTilde(word: Word): Word {
  const first = word.parts[0];
  if (first?.type !== "literal" || first.value[0] !== "~") return word;
  const marked = splitTildes(first.value, /^~([^/:]*)/g, word.parts.length === 1);
  return { text: word.text, parts: marked.concat(word.parts.slice(1)) };
}

/** In the value of an assignment, a tilde prefix may also follow any unquoted colon. */
export function markAssignedTildes(word: Word): Word {
  if (!word.text.includes("~")) return word;
  const parts = word.parts.flatMap((part, index): WordPart[] => {
    if (part.type === "literal") {
      const prefixes = index === 0 ? /(?<=^|:)~([^/:]*)/g : /(?<=:)~([^/:]*)/g;
      return splitTildes(part.value, prefixes, index === word.parts.length - 1);
    }
    if (part.type !== "parameter" || part.operation?.type !== "default") return [part];
    return [{ ...part, operation: { ...part.operation, word: markAssignedTildes(part.operation.word) } }];
  });
  return { text: word.text, parts: fitted(parts) };
}

/** A prefix that runs into quotes or an expansion is none, so one at the end of `text` counts only if that ends the word. */
function splitTildes(text: string, prefixes: RegExp, endsWord: boolean): WordPart[] {
  const parts: WordPart[] = [];
  let from = 0;
  for (const match of text.matchAll(prefixes)) {
    const end = match.index + match[0].length;
    if (end === text.length && !endsWord) break;
    if (match.index > from) parts.push({ type: "literal", value: text.slice(from, match.index) });
    parts.push({ type: "tilde", prefix: match[1] });
    from = end;
  }
  if (from < text.length) parts.push({ type: "literal", value: text.slice(from) });
  return parts;
}
