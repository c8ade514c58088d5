// The combined format (`diff --cc`), for a merge or a file in conflict.

import type { Bytes } from "../../../base/bytes.ts";
import type { Repository } from "../repository.ts";
import { type Entry, formatMode, NO_OID } from "../store/model.ts";
import { trimEnd } from "../text.ts";
import { changeOf } from "./changes.ts";
import { findEdits } from "./edits.ts";
import { diffText, isHeading } from "./patch.ts";

const CONTEXT = 3;

/** A line of the result, or the end. Masks have a bit for each parent. */
interface Row {
  /** The parents that lack the line. */
  added: number;
  /** The parents' lines that are gone from just before it. */
  lost: { line: Bytes; mask: number }[];
}

export async function formatCombined(
  repo: Repository,
  path: Bytes,
  parents: (Entry | undefined)[],
  result: Entry | undefined,
): Promise<Bytes> {
  const oids: string[] = [];
  for (const entry of [...parents, result?.file ? undefined : result])
    oids.push(await repo.abbreviate(entry?.oid ?? NO_OID));
  let header = `diff --cc ${repo.quote(path)}\nindex ${oids.slice(0, -1).join(",")}..${oids.at(-1)}\n`;
  const modesDiffer = parents.some((entry) => entry?.mode !== result?.mode);
  if (modesDiffer)
    header += `mode ${parents.map((entry) => formatMode(entry?.mode)).join(",")}..${formatMode(result?.mode)}\n`;
  let lines: Bytes[] = [];
  const rows: Row[] = [];
  for (const [number, parent] of parents.entries()) {
    const { binary, old, next, edits } = await diffText(repo, changeOf(path, parent, result));
    if (binary) return `${header}Binary files differ\n`;
    lines = next;
    while (rows.length <= lines.length) rows.push({ added: 0, lost: [] });
    for (const { oldStart, oldEnd, start, end } of edits) {
      for (let at = start; at < end; at++) rows[at].added |= 1 << number;
      rows[start].lost = await joinLost(repo, rows[start].lost, old.slice(oldStart, oldEnd), 1 << number);
    }
  }
  const hunks = formatHunks(rows, lines, parents.length);
  if (!hunks && !modesDiffer && !result?.file) return "";
  return `${header}--- ${repo.quote(`a/${path}`)}\n+++ ${repo.quote(`b/${path}`)}\n${hunks}`;
}

/** A line that several parents have lost is shown once. */
async function joinLost(repo: Repository, known: Row["lost"], lines: Bytes[], bit: number): Promise<Row["lost"]> {
  const edits = await findEdits(
    repo.process,
    known.map(({ line }) => line),
    lines,
  );
  let at = 0;
  const shared = (end: number): Row["lost"] =>
    known.slice(at, end).map(({ line, mask }) => ({ line, mask: mask | bit }));
  const joined = edits.flatMap(({ oldStart, oldEnd, start, end }) => {
    const part = [
      ...shared(oldStart),
      ...known.slice(oldStart, oldEnd),
      ...lines.slice(start, end).map((line) => ({ line, mask: bit })),
    ];
    at = oldEnd;
    return part;
  });
  return joined.concat(shared(known.length));
}

/** The spans to show. Where the result simply takes one parent's side, there is nothing to see. */
function findSpans(rows: readonly Row[], everyParent: number): [start: number, end: number][] {
  const groups: { start: number; end: number; masks: Set<number> }[] = [];
  for (const [at, { added, lost }] of rows.entries()) {
    if (!added && lost.length === 0) continue;
    if (at >= (groups.at(-1)?.end ?? -Infinity) + CONTEXT) groups.push({ start: at, end: at, masks: new Set() });
    const group = groups[groups.length - 1];
    group.end = added ? at + 1 : at;
    for (const mask of [added, ...lost.map((line) => line.mask)]) if (mask) group.masks.add(mask);
  }
  const spans: [number, number][] = [];
  for (const { start, end, masks } of groups) {
    if (masks.size === 1 && !masks.has(everyParent)) continue;
    const from = start - CONTEXT <= (spans.at(-1)?.[1] ?? -Infinity) ? spans.pop()?.[0] : undefined;
    spans.push([from ?? Math.max(0, start - CONTEXT), Math.min(rows.length, end + CONTEXT)]);
  }
  return spans;
}

function formatHunks(rows: readonly Row[], lines: readonly Bytes[], count: number): Bytes {
  const bits = Array.from({ length: count }, (_, number) => 1 << number);
  const marks = (mask: number, sign: string, line: Bytes): Bytes =>
    `${bits.map((bit) => (mask & bit ? sign : " ")).join("")}${line.replace(/\n$/, "")}\n`;
  const linesIn = (bit: number, from: number, to: number): number =>
    rows.slice(from, to).reduce((sum, { added, lost }, at) => {
      return sum + lost.filter(({ mask }) => mask & bit).length + Number(!(added & bit) && from + at < lines.length);
    }, 0);
  const fence = "@".repeat(count + 1);
  const starts = bits.map(() => 1);
  let [text, shown] = ["", 0];
  for (const [start, end] of findSpans(rows, 2 ** count - 1)) {
    const ranges = bits.map((bit, number) => {
      const [first, size] = [starts[number] + linesIn(bit, shown, start), linesIn(bit, start, end)];
      starts[number] = first + size;
      return `-${first},${size}`;
    });
    // Git drops the heading's last character here.
    const heading = trimEnd(lines.slice(shown, start).findLast(isHeading)?.slice(0, 40) ?? "").slice(0, -1);
    text += `${fence} ${ranges.join(" ")} +${start + 1},${Math.min(end, lines.length) - start} ${fence}${heading && ` ${heading}`}\n`;
    for (let at = start; at < end; at++) {
      for (const { line, mask } of rows[at].lost) text += marks(mask, "-", line);
      if (at < lines.length) text += marks(rows[at].added, "+", lines[at]);
    }
    shown = end;
  }
  return text;
}
