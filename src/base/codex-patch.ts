import type { Bytes } from "./bytes.ts";

// The lines of Codex's patch format that name files. `apply_patch` and the policy must read them alike.

export interface Header {
  readonly kind: "Add File" | "Delete File" | "Update File" | "Move to";
  readonly path: Bytes;
}

export function readHeader(line: Bytes): Header | undefined {
  const match = /^\*\*\* (Add File|Delete File|Update File|Move to): (.+)$/s.exec(trimBlanks(line));
  return match ? { kind: match[1] as Header["kind"], path: trimBlanks(match[2]) } : undefined;
}

/** Not `trim`, which takes the byte A0 of a UTF-8 character for a space. */
export function trimBlanks(text: Bytes): Bytes {
  let end = text.length;
  while (end > 0 && " \t\r\n".includes(text[end - 1])) end--;
  return text.slice(0, end).replace(/^[ \t\r\n]+/, "");
}
