import { type Bytes, countOccurrences } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import { requireRegex } from "../../shared/patterns.ts";
import type { Repository } from "../repository.ts";
import { type Entry, formatMode, NO_OID } from "../store/model.ts";
import { changeOf, type FileChange } from "./changes.ts";
import type { DiffOptions } from "./options.ts";
import { checkWhitespace, diffText, formatPatch } from "./patch.ts";
import { detectRenames } from "./renames.ts";
import { countLines, formatNumstat, formatStat, formatSummary, formatTotals } from "./stat.ts";

/** Finds renames, and keeps the changes that the options ask for. */
export async function refine(repo: Repository, all: FileChange[], options: DiffOptions): Promise<FileChange[]> {
  const { renames, filter = "" } = options;
  let changes = options.swap
    ? all.map((change) => (change.status === "U" ? change : changeOf(change.path, change.next, change.old)))
    : all;
  if (options.relative) {
    const inside = changes.filter(({ path }) => path.startsWith(repo.prefix));
    changes = inside.map((change) => ({
      ...change,
      path: repo.relative(change.path),
      oldPath: repo.relative(change.oldPath),
    }));
  }
  if (!options.noRenames && (renames !== undefined || repo.config.get("diff.renames") !== "false")) {
    const least = renames?.endsWith("%") ? Number.parseFloat(renames) : Number(`0.${renames || 5}`) * 100;
    changes = await detectRenames(repo.objects, changes, least);
  }
  const kept: FileChange[] = [];
  for (const change of changes) {
    if (filter.includes(change.status.toLowerCase()) || (/[A-Z]/.test(filter) && !filter.includes(change.status)))
      continue;
    if (await isPicked(repo, change, options)) kept.push(change);
  }
  return kept;
}

async function isPicked(
  repo: Repository,
  change: FileChange,
  { pickString, pickRegex }: DiffOptions,
): Promise<boolean> {
  if (pickString) {
    const count = async (entry: Entry | undefined): Promise<number> =>
      countOccurrences(await repo.objects.content(entry), pickString);
    return (await count(change.old)) !== (await count(change.next));
  }
  if (!pickRegex) return true;
  const regex = requireRegex(pickRegex, { syntax: "extended", multiline: "\n" });
  const { old, next, edits } = await diffText(repo, change);
  const lines = edits.flatMap((edit) => [
    ...old.slice(edit.oldStart, edit.oldEnd),
    ...next.slice(edit.start, edit.end),
  ]);
  return lines.length > 0 && regex.test(repo.process, lines.join(""));
}

async function formatName(repo: Repository, change: FileChange, options: DiffOptions): Promise<Bytes> {
  const { status, similarity, old, next } = change;
  const paths = status === "R" && !options.nameOnly ? [change.oldPath, change.path] : [change.path];
  const fields = options.nul ? paths : paths.map((path) => repo.quote(path));
  if (!options.nameOnly) fields.unshift(status + (similarity?.toString().padStart(3, "0") ?? ""));
  if (options.raw && !options.nameOnly && !options.nameStatus) {
    const name = (entry: Entry | undefined): Promise<string> =>
      repo.abbreviate(!entry || entry.file ? NO_OID : entry.oid, Number(options.abbrev) || undefined);
    fields[0] = `:${formatMode(old?.mode)} ${formatMode(next?.mode)} ${await name(old)} ${await name(next)} ${fields[0]}`;
  }
  return options.nul ? `${fields.join("\0")}\0` : `${fields.join("\t")}\n`;
}

/** Prints changes in each form that is asked for. `margin` is how many columns `print` adds. Gives 2 if `--check` fails. */
export async function printChanges(
  repo: Repository,
  changes: readonly FileChange[],
  options: DiffOptions,
  print: (text: Bytes) => Maybe<void> = (text) => repo.print(text),
  margin = 0,
): Promise<number> {
  if (options.noPatch) return 0;
  if (options.check) {
    let report = "";
    for (const change of changes) report += checkWhitespace(change.path, await diffText(repo, change));
    await print(report);
    return report ? 2 : 0;
  }
  const onlyNames = options.nameOnly || options.nameStatus;
  if (onlyNames || options.raw) for (const change of changes) await print(await formatName(repo, change, options));
  if (onlyNames) return 0;
  let text = "";
  if (options.numstat || options.shortstat || options.compact || options.stat !== undefined) {
    const stats = await countLines(repo, changes, options);
    const columns = Number.parseInt(options.stat ?? "", 10) || (Number(repo.process.env.get("COLUMNS")) || 80) - margin;
    if (options.numstat) text += stats.map((stat) => formatNumstat(stat, options.nul ? "\0" : "\n")).join("");
    if (options.compact || options.stat !== undefined) text += formatStat(stats, columns);
    if (options.shortstat) text += formatTotals(stats);
  }
  if (options.summary) text += changes.map((change) => formatSummary(repo, change)).join("");
  await print(text);
  if (!options.patch && options.context === undefined) return 0;
  if (text || (options.raw && changes.length > 0)) await print("\n");
  for (const change of changes) await print(await formatPatch(repo, change, options));
  return 0;
}
