// The unified format.

import type { Bytes } from "../../../base/bytes.ts";
import type { Process } from "../../../kernel/process.ts";
import { unsupported } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { formatMode, NO_OID } from "../store/model.ts";
import { isBinary, splitLines, trimEnd } from "../text.ts";
import { changeOf, type FileChange } from "./changes.ts";
import { type Edit, findEdits } from "./edits.ts";
import { type DiffOptions, lineKey } from "./options.ts";

/** The content of a change. A binary file has only its sizes. */
export interface TextDiff {
  readonly binary: readonly [old: number, next: number] | undefined;
  readonly old: Bytes[];
  readonly next: Bytes[];
  readonly edits: Edit[];
}

export async function diffText(repo: Repository, change: FileChange, options: DiffOptions = {}): Promise<TextDiff> {
  const texts = [await repo.objects.content(change.old), await repo.objects.content(change.next)];
  const asText = (await repo.attributes.of(change.path)).get("diff");
  if (!options.text && (asText === false || (asText !== true && texts.some(isBinary))))
    return { binary: [texts[0].length, texts[1].length], old: [], next: [], edits: [] };
  const [old, next] = [await linesOf(repo.process, texts[0]), await linesOf(repo.process, texts[1])];
  let edits = await findEdits(repo.process, old, next, { keyOf: lineKey(options), byIndent: true });
  if (options.ignoreBlankLines) {
    const matters = (edit: Edit): boolean =>
      [...old.slice(edit.oldStart, edit.oldEnd), ...next.slice(edit.start, edit.end)].some(trimEnd);
    edits = groupEdits(edits, 1)
      .filter((group) => group.some(matters))
      .flat();
  }
  return { binary: undefined, old, next, edits };
}

/** Splits a text that may be long, with pauses. */
export async function linesOf(process: Process, text: Bytes): Promise<Bytes[]> {
  const lines: Bytes[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = text.indexOf("\n", start + 0x4000) + 1 || text.length;
    lines.push(...splitLines(text.slice(start, end)));
    process.system.memory.require(text.length + lines.length * 48);
    await process.tick((end - start) >> 7);
  }
  return lines;
}

type Span = [start: number, end: number];

/** From the heading above an edit, with its comment, to just before the next heading's. */
function functionAround(lines: readonly Bytes[], { oldStart, oldEnd }: Edit, context: number): Span {
  let [start, end] = [Math.min(oldStart, lines.length - 1), oldEnd];
  while (start > 0 && !isHeading(lines[start])) start--;
  while (start > 0 && trimEnd(lines[start - 1]) && !isHeading(lines[start - 1])) start--;
  while (end < lines.length && !isHeading(lines[end])) end++;
  while (end < lines.length && end > oldEnd && !trimEnd(lines[end - 1])) end--;
  return [Math.min(start, oldStart - context), Math.max(end, oldEnd + context)];
}

/** Edits whose contexts meet go in one hunk. `reach` gives the old lines that are shown with each. */
export function groupEdits(
  edits: readonly Edit[],
  context: number,
  reach = (edit: Edit): Span => [edit.oldStart - context, edit.oldEnd + context],
): Edit[][] {
  const groups: Edit[][] = [];
  for (const [at, edit] of edits.entries()) {
    if (at > 0 && reach(edit)[0] <= reach(edits[at - 1])[1]) groups[groups.length - 1].push(edit);
    else groups.push([edit]);
  }
  return groups;
}

export const isHeading = (line: Bytes): boolean => /^[A-Za-z_$]/.test(line);

function range(start: number, end: number): string {
  return end - start === 1 ? `${end}` : `${end > start ? start + 1 : start},${end - start}`;
}

export function* marked(mark: string, lines: readonly Bytes[]): Generator<Bytes> {
  for (const line of lines) yield mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`);
}

export async function formatHunks(
  process: Process,
  { old, next, edits }: TextDiff,
  options: DiffOptions,
): Promise<Bytes> {
  const context = Number(options.context || 3);
  const byWord = options.wordDiff !== undefined && options.wordDiff !== "none";
  if (byWord && !["", "plain", "porcelain"].includes(options.wordDiff ?? ""))
    throw unsupported(`--word-diff=${options.wordDiff}`);
  let [text, heading, searched] = ["", "", 0];
  const add = async (mark: string, lines: readonly Bytes[]): Promise<void> => {
    for (const line of !byWord
      ? marked(mark, lines)
      : mark === " "
        ? lines.map((plain) => markWords(plain, " ", options))
        : lines) {
      text += byWord && !line.endsWith("\n") ? `${line}\n` : line;
      const turn = process.tick(0.25);
      if (turn) await turn;
    }
  };
  const reach = (edit: Edit): Span =>
    options.wholeFunctions ? functionAround(old, edit, context) : [edit.oldStart - context, edit.oldEnd + context];
  for (const group of groupEdits(edits, context, reach)) {
    const [first, last] = [group[0], group[group.length - 1]];
    const before = Math.min(first.oldStart - reach(first)[0], first.oldStart, first.start);
    const after = Math.min(reach(last)[1] - last.oldEnd, old.length - last.oldEnd, next.length - last.end);
    for (; searched < first.oldStart - before; searched++)
      if (isHeading(old[searched])) heading = ` ${trimEnd(old[searched].slice(0, 80))}`;
    let at = first.start - before;
    text += `@@ -${range(first.oldStart - before, last.oldEnd + after)} +${range(at, last.end + after)} @@${heading}\n`;
    for (const edit of group) {
      const [removed, added] = [old.slice(edit.oldStart, edit.oldEnd), next.slice(edit.start, edit.end)];
      await add(" ", next.slice(at, edit.start));
      await add("-", byWord ? [await diffWords(process, removed.join(""), added.join(""), options)] : removed);
      if (!byWord) await add("+", added);
      at = edit.end;
    }
    await add(" ", next.slice(at, last.end + after));
  }
  return text;
}

function markWords(text: Bytes, mark: " " | "-" | "+", { wordDiff }: DiffOptions): Bytes {
  if (wordDiff === "porcelain")
    return text.replace(/[^\n]+|\n/g, (part) => (part === "\n" ? "~\n" : `${mark}${part}\n`));
  return text.replace(/[^\n]+/g, { " ": "$&", "-": "[-$&-]", "+": "{+$&+}" }[mark]);
}

async function diffWords(process: Process, oldText: Bytes, text: Bytes, options: DiffOptions): Promise<Bytes> {
  if (text === "") return markWords(oldText, "-", options);
  const [old, next] = [oldText, text].map((side) => [...side.matchAll(/[^ \t\r\n]+/g)]);
  const span = (words: RegExpExecArray[], start: number, end: number): [number, number] => {
    const finish = end > 0 ? words[end - 1].index + words[end - 1][0].length : 0;
    return [end > start ? words[start].index : finish, finish];
  };
  let [result, at] = ["", 0];
  for (const edit of await findEdits(
    process,
    old.map(([word]) => word),
    next.map(([word]) => word),
  )) {
    const [from, to] = span(next, edit.start, edit.end);
    result += markWords(text.slice(at, from), " ", options);
    result += markWords(oldText.slice(...span(old, edit.oldStart, edit.oldEnd)), "-", options);
    result += markWords(text.slice(from, to), "+", options);
    at = to;
  }
  return result + markWords(text.slice(at), " ", options);
}

export async function formatPatch(repo: Repository, change: FileChange, options: DiffOptions): Promise<Bytes> {
  const { status, oldPath, path, old, next } = change;
  if (status === "U") return `* Unmerged path ${path}\n`;
  if (status === "T") {
    return (
      (await formatPatch(repo, changeOf(path, old, undefined), options)) +
      (await formatPatch(repo, changeOf(path, undefined, next), options))
    );
  }
  const prefixes = options.noPrefix ? ["", ""] : [options.oldPrefix ?? "a/", options.newPrefix ?? "b/"];
  if (options.swap) prefixes.reverse();
  const names = [oldPath, path].map((name, side) => repo.quote(prefixes[side] + name.replace(/^\//, "")));
  let header = "";
  if (!old) header = `new file mode ${formatMode(next?.mode)}\n`;
  else if (!next) header = `deleted file mode ${formatMode(old.mode)}\n`;
  else if (old.mode !== next.mode) header = `old mode ${formatMode(old.mode)}\nnew mode ${formatMode(next.mode)}\n`;
  if (status === "R")
    header += `similarity index ${change.similarity}%\nrename from ${repo.quote(oldPath)}\nrename to ${repo.quote(path)}\n`;
  const title = `diff --git ${names.join(" ")}\n`;
  if (old?.oid === next?.oid) return title + header;
  const diff = await diffText(repo, change, options);
  if (!header && !diff.binary && diff.edits.length === 0) return "";
  const digits = options.fullIndex ? 40 : Number(options.abbrev) || undefined;
  const oids = [await repo.abbreviate(old?.oid ?? NO_OID, digits), await repo.abbreviate(next?.oid ?? NO_OID, digits)];
  header = `${title}${header}index ${oids.join("..")}${old?.mode === next?.mode ? ` ${formatMode(old?.mode)}` : ""}\n`;
  const labels = [old ? names[0] : "/dev/null", next ? names[1] : "/dev/null"];
  if (diff.binary && options.binary) throw unsupported(`a binary patch (for ${path})`);
  if (diff.binary) return `${header}Binary files ${labels.join(" and ")} differ\n`;
  if (diff.edits.length === 0) return header;
  const [from, to] = labels.map((label) => (label.includes(" ") ? `${label}\t` : label));
  return `${header}--- ${from}\n+++ ${to}\n${await formatHunks(repo.process, diff, options)}`;
}

/** What `--check` says of the added lines. */
export function checkWhitespace(path: Bytes, { old, next, edits }: TextDiff): Bytes {
  let report = "";
  for (const { start, end } of edits) {
    for (let at = start; at < end; at++) {
      const line = next[at].replace(/\n$/, "");
      if (/^([<=>|])\1{6}([ \t]|$)/.test(line)) report += `${path}:${at + 1}: leftover conflict marker\n`;
      const faults = [
        /[ \t\r]$/.test(line) && "trailing whitespace",
        /^\t* +\t/.test(line) && "space before tab in indent",
      ];
      if (faults.some(Boolean)) report += `${path}:${at + 1}: ${faults.filter(Boolean).join(", ")}.\n+${line}\n`;
    }
  }
  const [before, after] = [old, next].map((lines) => lines.length - 1 - lines.findLastIndex(trimEnd));
  return after > before ? `${report}${path}:${next.length - after + 1}: new blank line at EOF.\n` : report;
}
