// Newlines between commands, and the here-documents that begin after them.

import type { Bytes } from "../base/bytes.ts";
import type { Steps } from "../base/steps.ts";
import { HEREDOC } from "./contexts.ts";
import { readLate } from "./parts.ts";
import type { PendingHeredoc, Reader } from "./reader.ts";
import { acceptOperator, peekOperator } from "./tokens.ts";

/** Reads the bodies that are due once a newline has been read. */
function* readHeredocBodies(reader: Reader): Steps<void> {
  const due = reader.heredocs;
  const start = reader.at;
  reader.heredocs = [];
  for (const pending of due) {
    const line = reader.line - 1;
    const text = yield* readBody(reader, pending, line);
    pending.heredoc.body = pending.quoted
      ? { text, parts: [{ type: "quoted", value: text }] }
      : { text, parts: (yield* readLate(reader.inner(text, line), HEREDOC)).parts };
  }
  for (const definition of reader.unmeasured.splice(0)) definition.size += reader.at - start;
}

function* readBody(reader: Reader, pending: PendingHeredoc, opened: number): Steps<Bytes> {
  const { delimiter } = pending.heredoc;
  let body = "";
  let lines: Bytes[] = [];
  const all = (): Bytes => body + (lines.length > 0 ? `${lines.join("\n")}\n` : "");
  while (reader.at < reader.text.length) {
    if (reader.due()) {
      // A chain of a million lines would be slow to collect.
      body = all();
      lines = [];
      yield;
    }
    if (pending.stripTabs) while (reader.text[reader.at] === "\t") reader.at++;
    const start = reader.at;
    const line = readBodyLine(reader, pending.quoted);
    if (line === delimiter) return all();
    if (reader.substitutions > 0 && line.startsWith(delimiter) && line.includes(")", delimiter.length)) {
      reader.at = start + delimiter.length;
      break;
    }
    lines.push(line);
  }
  const warning = `here-document at line ${opened} delimited by end-of-file (wanted \`${delimiter}')`;
  reader.options.warn?.(`warning: ${warning}`, reader.line - (reader.at < reader.text.length ? 0 : 1));
  return all();
}

function readBodyLine(reader: Reader, quoted: boolean): Bytes {
  let line = "";
  for (;;) {
    const piece = reader.rawUpTo(reader.lineEnd());
    reader.rawUpTo(reader.at + 1);
    if (quoted || !endsInEscape(piece)) return line + piece;
    line += piece.slice(0, -1);
  }
}

/** Whether the last character is a backslash that no other one escapes. */
export function endsInEscape(text: Bytes): boolean {
  let count = 0;
  while (text[text.length - 1 - count] === "\\") count++;
  return count % 2 === 1;
}

export function* skipNewlines(reader: Reader): Steps<void> {
  while (peekOperator(reader) === "\n") yield* acceptNewline(reader);
}

export function* acceptNewline(reader: Reader): Steps<boolean> {
  if (!acceptOperator(reader, "\n")) return false;
  if (reader.heredocs.length > 0) yield* readHeredocBodies(reader);
  if (reader.due()) yield;
  return true;
}
