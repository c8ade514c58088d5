import type { Bytes } from "../../../base/bytes.ts";
import { basename } from "../../../base/path.ts";
import { isRegular } from "../store/model.ts";
import type { ObjectStore } from "../store/objects.ts";
import { isBinary } from "../text.ts";
import type { FileChange } from "./changes.ts";

/** Git's `diff.renameLimit`, squared. Past it, only exact renames are found. */
const MOST_PAIRS = 1000 * 1000;
const LONGEST_SPAN = 64;

/** How many bytes a file has of each of its lines, or pieces of long lines. */
interface Profile {
  readonly size: number;
  readonly spans: Map<Bytes, number>;
}

async function profileOf(objects: ObjectStore, change: FileChange): Promise<Profile> {
  const data = await objects.content(change.old ?? change.next);
  objects.process.hold(data.length * 2);
  const text = isBinary(data) ? data : data.replaceAll("\r\n", "\n");
  const spans = new Map<Bytes, number>();
  for (let at = 0; ; ) {
    const piece = text.slice(at, at + LONGEST_SPAN);
    const span = piece.slice(0, piece.indexOf("\n") + 1 || LONGEST_SPAN);
    // Git 2.39 leaves out a last line that has no newline.
    if (span.length < LONGEST_SPAN && !span.endsWith("\n")) return { size: data.length, spans };
    spans.set(span, (spans.get(span) ?? 0) + span.length);
    at += span.length;
    const turn = objects.process.tick();
    if (turn) await turn;
  }
}

function similarity(old: Profile, next: Profile): number {
  let shared = 0;
  for (const [span, size] of old.spans) shared += Math.min(size, next.spans.get(span) ?? 0);
  return (shared * 100) / Math.max(old.size, next.size, 1);
}

/** Joins each deleted file to the added one that is most like it, if they are `least` percent alike. */
export async function detectRenames(objects: ObjectStore, changes: FileChange[], least = 50): Promise<FileChange[]> {
  const deleted = new Set(changes.filter(({ status }) => status === "D"));
  if (deleted.size === 0) return changes;
  const added = new Set(changes.filter(({ status }) => status === "A"));
  const renames = new Map<FileChange, FileChange>();
  const pair = (from: FileChange, to: FileChange, percent: number): void => {
    if (!deleted.has(from) || !added.delete(to)) return;
    deleted.delete(from);
    renames.set(to, { ...to, status: "R", oldPath: from.path, old: from.old, similarity: Math.floor(percent) });
  };
  const sameName = (a: FileChange, b: FileChange): boolean => basename(a.path) === basename(b.path);
  const keyOf = ({ old, next, entry = old ?? next }: FileChange & { entry?: FileChange["old"] }): string =>
    `${entry?.oid}${(entry?.mode ?? 0) >> 12}`;
  const byContent = new Map<string, Set<FileChange>>();
  for (const from of deleted)
    byContent.set(keyOf(from), (byContent.get(keyOf(from)) ?? new Set<FileChange>()).add(from));
  for (const to of added) {
    const sources = [...(byContent.get(keyOf(to)) ?? [])];
    const from = sources.find((source) => sameName(source, to)) ?? sources[0];
    if (from && byContent.get(keyOf(to))?.delete(from)) pair(from, to, 100);
    await objects.process.tick(1 + (sources.length >> 2));
  }
  if (least < 100 && added.size * deleted.size > 0 && added.size * deleted.size <= MOST_PAIRS) {
    const sources: [FileChange, Profile][] = [];
    for (const from of deleted)
      if (isRegular(from.old?.mode ?? 0)) sources.push([from, await profileOf(objects, from)]);
    const candidates: [FileChange, FileChange, number][] = [];
    let held = sources.reduce((size, [, profile]) => size + profile.size, 0);
    for (const to of added) {
      if (!isRegular(to.next?.mode ?? 0)) continue;
      const profile = await profileOf(objects, to);
      held += profile.size;
      const matches: typeof candidates = [];
      for (const [from, source] of sources) {
        const percent = similarity(source, profile);
        if (percent >= least) matches.push([from, to, percent]);
        const turn = objects.process.tick(1 + (source.spans.size >> 3));
        if (turn) await turn;
      }
      candidates.push(...matches.sort((a, b) => b[2] - a[2]).slice(0, 4));
    }
    objects.process.hold(-2 * held);
    candidates.sort((a, b) => b[2] - a[2] || Number(sameName(b[0], b[1])) - Number(sameName(a[0], a[1])));
    for (const candidate of candidates) pair(...candidate);
  }
  return changes
    .filter((change) => change.status !== "D" || deleted.has(change))
    .map((change) => renames.get(change) ?? change);
}
