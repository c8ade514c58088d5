// The short forms: --stat, --numstat and --summary.

import { type Bytes, countChars, splitChars } from "../../../base/bytes.ts";
import type { Repository } from "../repository.ts";
import { EXECUTABLE, formatMode, SYMLINK } from "../store/model.ts";
import { plural } from "../text.ts";
import type { FileChange } from "./changes.ts";
import { type DiffOptions, lineKey } from "./options.ts";
import { diffText } from "./patch.ts";

export interface FileStat {
  readonly name: Bytes;
  readonly added: number;
  readonly removed: number;
  readonly binary?: readonly [old: number, next: number] | undefined;
  readonly unmerged?: boolean;
}

/** A rename is written as `dir/{old => new}/name`. */
export function displayName(repo: Repository, { oldPath, path }: Pick<FileChange, "oldPath" | "path">): Bytes {
  if (oldPath === path) return repo.quote(path);
  if (repo.quote(oldPath + path) !== oldPath + path) return `${repo.quote(oldPath)} => ${repo.quote(path)}`;
  let [head, tail] = [0, 0];
  for (let at = 0; at < path.length && oldPath[at] === path[at]; at++) if (path[at] === "/") head = at + 1;
  const room = Math.min(oldPath.length, path.length) - Math.max(0, head - 1);
  for (let size = 1; size <= room && oldPath.at(-size) === path.at(-size); size++)
    if (path.at(-size) === "/") tail = size;
  const middle = [oldPath, path].map((name) => name.slice(head, name.length - tail)).join(" => ");
  return head + tail > 0 ? `${path.slice(0, head)}{${middle}}${path.slice(path.length - tail)}` : middle;
}

function remark({ old, next }: FileChange): string {
  if (!next) return " (gone)";
  const gained = next.mode === SYMLINK ? "+l" : next.mode === EXECUTABLE ? "+x" : "";
  if (!old) return ` (new${gained && ` ${gained}`})`;
  return old.mode === next.mode ? "" : ` (mode ${gained || (old.mode === SYMLINK ? "-l" : "-x")})`;
}

export async function countLines(
  repo: Repository,
  changes: readonly FileChange[],
  options: DiffOptions,
): Promise<FileStat[]> {
  const stats: FileStat[] = [];
  for (const change of changes) {
    const { binary, edits } = await diffText(repo, change, options);
    if (
      lineKey(options) &&
      change.status === "M" &&
      change.old?.mode === change.next?.mode &&
      !binary &&
      edits.length === 0
    )
      continue;
    stats.push({
      name: displayName(repo, change) + (options.compact ? remark(change) : ""),
      added: edits.reduce((sum, edit) => sum + edit.end - edit.start, 0),
      removed: edits.reduce((sum, edit) => sum + edit.oldEnd - edit.oldStart, 0),
      binary: binary && change.old?.oid === change.next?.oid ? [0, 0] : binary,
      unmerged: change.status === "U",
    });
  }
  return stats;
}

export function formatNumstat({ name, added, removed, binary }: FileStat, end = "\n"): Bytes {
  return `${binary ? "-\t-" : `${added}\t${removed}`}\t${name}${end}`;
}

export function formatTotals(stats: readonly FileStat[]): Bytes {
  if (stats.length === 0) return "";
  const files = stats.filter(({ unmerged }) => !unmerged).length;
  const [added, removed] = (["added", "removed"] as const).map((key) =>
    stats.reduce((sum, stat) => sum + stat[key], 0),
  );
  const parts = [
    `${plural(files, "file")} changed`,
    files && (added || !removed) && `${plural(added, "insertion")}(+)`,
    files && (removed || !added) && `${plural(removed, "deletion")}(-)`,
  ];
  return ` ${parts.filter(Boolean).join(", ")}\n`;
}

export function formatStat(stats: readonly FileStat[], columns: number): Bytes {
  const most = (measure: (stat: FileStat) => number): number =>
    stats.reduce((max, stat) => Math.max(max, measure(stat)), 0);
  const largest = most(({ added, removed }) => added + removed);
  const digits = Math.max(
    String(largest).length,
    most(({ binary }) => (binary ? 3 : 0)),
  );
  const width = Math.max(columns, 22 + digits);
  let nameWidth = most(({ name }) => countChars(name));
  let barWidth = Math.max(
    largest,
    most(({ binary, unmerged }) => (binary ? 10 + binary.join("").length : unmerged ? 4 : 0)),
  );
  if (nameWidth + digits + 6 + barWidth > width) {
    const share = Math.floor((width * 3) / 8) - digits - 6;
    if (barWidth > share) barWidth = Math.max(6, share);
    if (nameWidth > width - digits - 6 - barWidth) nameWidth = width - digits - 6 - barWidth;
    else barWidth = width - digits - 6 - nameWidth;
  }
  const scale = (count: number): number =>
    count && barWidth <= largest ? 1 + Math.floor((count * (barWidth - 1)) / largest) : count;
  const rows = stats.map(({ name, added, removed, binary, unmerged }) => {
    const shown =
      countChars(name) > nameWidth
        ? `...${splitChars(name)
            .slice(3 - nameWidth)
            .join("")
            .replace(/^[^/]*(?=\/)/, "")}`
        : name;
    const start = ` ${shown}${" ".repeat(Math.max(0, nameWidth - countChars(shown)))} | `;
    // Git 2.39 ends this row with no newline.
    if (unmerged) return `${start}Unmerged`;
    if (binary)
      return `${start}${"Bin".padStart(digits)}${binary[0] + binary[1] ? ` ${binary.join(" -> ")} bytes` : ""}\n`;
    const total = Math.max(scale(added + removed), added && removed ? 2 : 0);
    const plus = added < removed ? scale(added) : total - scale(removed);
    return `${start}${String(added + removed).padStart(digits)}${total ? " " : ""}${"+".repeat(plus)}${"-".repeat(total - plus)}\n`;
  });
  return rows.join("") + formatTotals(stats);
}

export function formatSummary(repo: Repository, change: FileChange): Bytes {
  const { status, old, next } = change;
  const name = displayName(repo, change);
  if (status === "A") return ` create mode ${formatMode(next?.mode)} ${name}\n`;
  if (status === "D") return ` delete mode ${formatMode(old?.mode)} ${name}\n`;
  const mode = old?.mode === next?.mode ? "" : ` mode change ${formatMode(old?.mode)} => ${formatMode(next?.mode)}`;
  return status === "R"
    ? ` rename ${name} (${change.similarity}%)\n${mode && `${mode}\n`}`
    : mode && `${mode} ${name}\n`;
}
