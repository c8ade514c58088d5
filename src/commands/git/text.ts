import type { Bytes } from "../../base/bytes.ts";

const ESCAPED = '\x07\b\t\n\v\f\r"\\';
const ESCAPES = 'abtnvfr"\\';

/** Quotes a path as C does, if it has to be. `plainUtf8` leaves bytes above ASCII alone. */
export function quotePath(path: Bytes, plainUtf8 = false): Bytes {
  const quoted = path.replace(plainUtf8 ? /[\0-\x1f"\\\x7f]/g : /[\0-\x1f"\\\x7f-\xff]/g, (char) => {
    return `\\${ESCAPES[ESCAPED.indexOf(char)] ?? char.charCodeAt(0).toString(8).padStart(3, "0")}`;
  });
  return quoted === path ? path : `"${quoted}"`;
}

export function unquotePath(text: Bytes): Bytes {
  if (!text.startsWith('"')) return text;
  return text.slice(1, text.lastIndexOf('"')).replace(/\\([0-7]{3}|.)/g, (_, code: string) => {
    return code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPED[ESCAPES.indexOf(code)] ?? code);
  });
}

/** Each line keeps its newline. */
export function splitLines(text: Bytes): Bytes[] {
  const lines: Bytes[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = text.indexOf("\n", start) + 1 || text.length;
    lines.push(text.slice(start, end));
  }
  return lines;
}

/** `trimEnd` would also take the byte 0xa0, which ends many UTF-8 characters. */
export function trimEnd(text: Bytes): Bytes {
  let end = text.length;
  while (end > 0 && " \t\r\n".includes(text[end - 1])) end--;
  return text.slice(0, end);
}

export function trim(text: Bytes): Bytes {
  return trimEnd(text).replace(/^[ \t\r\n]+/, "");
}

export function joinLines(lines: readonly Bytes[], indent = ""): Bytes {
  return lines.map((line) => `${indent}${line}\n`).join("");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function isBinary(data: Bytes): boolean {
  return data.slice(0, 8000).includes("\0");
}

/** Drops trailing spaces and surplus blank lines from a message. */
export function tidyMessage(message: Bytes, stripComments = false): Bytes {
  const lines = message.split("\n").filter((line) => !(stripComments && line.startsWith("#")));
  const text = trimEnd(
    lines
      .map(trimEnd)
      .join("\n")
      .replace(/\n{3,}/g, "\n\n"),
  ).replace(/^\n+/, "");
  return text && `${text}\n`;
}

/** A message's first paragraph, on one line. */
export function subjectOf(message: Bytes): Bytes {
  return trimEnd(message.replace(/^\n+/, "").split("\n\n", 1)[0]).split("\n").map(trimEnd).join(" ");
}

export function bodyOf(message: Bytes): Bytes {
  const end = message.indexOf("\n\n");
  return end < 0 ? "" : message.slice(end).replace(/^\n+/, "");
}

/** Splits at the first `separator`. */
export function cut(text: Bytes, separator: Bytes): [Bytes, Bytes | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + separator.length)];
}
