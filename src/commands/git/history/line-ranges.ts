// The ranges of lines that `-L` names, and their history.

import type { Bytes } from "../../../base/bytes.ts";
import { requireRegex } from "../../shared/patterns.ts";
import { usage } from "../command.ts";
import { type Edit, findEdits } from "../diff/edits.ts";
import { isHeading, linesOf, marked } from "../diff/patch.ts";
import { fatal } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { type Commit, type Entry, type Oid, TREE } from "../store/model.ts";
import { entryAt } from "../store/trees.ts";
import { cut, plural } from "../text.ts";
import { fromTop } from "../worktree/pathspec.ts";
import { changesIn } from "./printer.ts";
import type { Selection } from "./select.ts";

/** Lines of one version of a file, counted from 0. The end is not among them. */
interface Span {
  readonly path: Bytes;
  readonly entry: Entry;
  readonly start: number;
  readonly end: number;
}

/** The lines that `-L` names, counted from 0. */
export async function linesIn(repo: Repository, range: Bytes, lines: readonly Bytes[], path: Bytes): Promise<number[]> {
  const locate = async (text: Bytes, from: number): Promise<number> => {
    if (!text.startsWith("/")) return text.startsWith("+") ? from + Number(text) - 1 : Number(text);
    const regex = requireRegex(text.slice(1, -1), { syntax: "basic", multiline: "\n" });
    for (let at = from; at < lines.length; at++) if (await regex.test(repo.process, lines[at])) return at + 1;
    throw fatal(`-L parameter '${text.slice(1, -1)}': no match`);
  };
  if (range.startsWith(":")) return functionLines(repo, range.slice(1), lines);
  const [from, to] = cut(range, ",");
  const first = await locate(from || "1", 0);
  const last = to ? await locate(to, first) : lines.length;
  if (!(first > 0 && last > 0)) throw usage("blame -L <start>,<end> <file>");
  if (first > lines.length) throw fatal(`file ${path} has only ${plural(lines.length, "line")}`);
  return [...lines.keys()].slice(Math.min(first, last) - 1, Math.max(first, last));
}

/** A function runs from its heading to the next. */
async function functionLines(repo: Repository, name: Bytes, lines: readonly Bytes[]): Promise<number[]> {
  const regex = requireRegex(name, { syntax: "basic", multiline: "\n" });
  for (const [start, line] of lines.entries()) {
    if (!isHeading(line) || !(await regex.test(repo.process, line))) continue;
    const next = lines.findIndex((other, at) => at > start && isHeading(other));
    return [...lines.keys()].slice(start, next < 0 ? undefined : next);
  }
  throw fatal(`-L parameter '${name}' starting at line 1: no match`);
}

/** Gives the commits that changed the lines `RANGE:FILE`, with a patch of each. The selection must be in topological order. */
export async function* lineHistory(
  repo: Repository,
  argument: Bytes,
  selection: Selection,
): AsyncGenerator<{ commit: Commit; patch: Bytes }> {
  const { objects, process } = repo;
  const read = async (entry?: Entry): Promise<Bytes[]> => (entry ? linesOf(process, await objects.content(entry)) : []);
  const spans = new Map<Oid, Span>();
  const accepts = selection.filter();
  let isFirst = true;

  /** The same lines in a parent, and the patch from there if they differ. */
  const traceTo = async (parent: Oid | undefined, commit: Commit, span: Span) => {
    let [path, entry] = [
      span.path,
      parent ? await entryAt(objects, (await objects.commit(parent)).tree, span.path) : undefined,
    ];
    if (entry?.oid === span.entry.oid) return { parent, before: span, patch: "" };
    if (parent && !entry) {
      const rename = (await changesIn(repo, commit, {}, undefined, parent)).find((change) => change.path === path);
      [path, entry] = [rename?.oldPath ?? path, rename?.old];
    }
    const [old, next] = [await read(entry), await read(span.entry)];
    const { start, end, body } = compare(span, old, next, await findEdits(process, old, next));
    const from = end === 0 ? "0,0" : `${start + 1},${end - start}`;
    const header = `diff --git a/${path} b/${span.path}\n--- ${entry ? `a/${path}` : "/dev/null"}\n+++ b/${span.path}\n`;
    const patch = body && `${header}@@ -${from} +${span.start + 1},${span.end - span.start} @@\n${body}`;
    return { parent, before: entry && start < end ? { path, entry, start, end } : undefined, patch };
  };

  for await (const commit of selection.commits(false, async () => true)) {
    if (isFirst) {
      const [, range, file] = /^(.+):(.+)$/s.exec(argument) ?? [];
      if (!file) throw fatal(`-L argument not 'start,end:file' or ':funcname:file': ${argument}`);
      const path = fromTop(repo, file);
      const entry = await entryAt(objects, commit.tree, path);
      if (!entry || entry.mode === TREE) throw fatal(`There is no path ${path} in the commit`);
      const wanted = await linesIn(repo, range, await read(entry), path);
      spans.set(commit.oid, { path, entry, start: wanted[0], end: wanted[0] + wanted.length });
      isFirst = false;
    }
    const span = spans.get(commit.oid);
    if (!span) continue;
    spans.delete(commit.oid);
    const sides = [];
    for (const parent of commit.parents.length > 0 ? commit.parents : [undefined])
      sides.push(await traceTo(parent, commit, span));
    const same = sides.find(({ patch }) => patch === "");
    for (const { parent, before } of same ? [same] : sides) {
      if (!parent || !before) continue;
      const { start, end } = spans.get(parent) ?? before;
      spans.set(parent, { ...before, start: Math.min(start, before.start), end: Math.max(end, before.end) });
    }
    if (!same && (await accepts(commit))) yield { commit, patch: sides.length > 1 ? "" : sides[0].patch };
    if (spans.size === 0) return;
  }
}

/** Where a span lay before the edits, and the body of its hunk if any of them touches it. */
function compare(span: Span, old: readonly Bytes[], next: readonly Bytes[], edits: readonly Edit[]) {
  const touching = edits.filter(({ start, end }) => end > span.start && start < span.end);
  const earlier = edits.findLast(({ end }) => end <= span.start);
  const shifted = span.start + (earlier ? earlier.oldEnd - earlier.end : 0);
  const last = touching.at(-1);
  if (!last) return { start: shifted, end: shifted + span.end - span.start, body: "" };
  const show = (mark: string, lines: readonly Bytes[]): Bytes => [...marked(mark, lines)].join("");
  let [at, body] = [span.start, ""];
  for (const { oldStart, oldEnd, start, end } of touching) {
    body += show(" ", next.slice(at, start)) + show("-", old.slice(oldStart, oldEnd));
    body += show("+", next.slice(Math.max(at, start), Math.min(end, span.end)));
    at = end;
  }
  body += show(" ", next.slice(at, span.end));
  return { start: Math.min(shifted, touching[0].oldStart), end: last.oldEnd + Math.max(0, span.end - last.end), body };
}
