import type { Bytes } from "../../base/bytes.ts";
import type { WordPart } from "../../syntax/ast.ts";
import type { Quoting } from "./pieces.ts";

/** The text of parts that hold no expansion. */
export function constantText(parts: readonly WordPart[]): Bytes | undefined {
  let text = "";
  for (const part of parts) {
    const isText = part.type === "literal" || part.type === "quoted";
    const value = isText ? part.value : part.type === "double" ? constantText(part.parts) : undefined;
    if (value === undefined) return undefined;
    text += value;
  }
  return text;
}

export function quotingOf(part: WordPart): Quoting {
  if (part.type === "literal") return "literal";
  const isProtected = part.type === "quoted" || part.type === "double" || part.type === "tilde";
  return isProtected || part.type === "process" ? "quoted" : "expanded";
}
