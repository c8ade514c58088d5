import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { quoteName } from "../shared/quote.ts";
import { isSameFile } from "../shared/walk.ts";
import { entryPath, isLink, type Located } from "./overwrite.ts";
import type { CopyRules } from "./rules.ts";

export function sameFile(source: Bytes, target: Bytes): Failure {
  return new Failure(`${quoteName(source)} and ${quoteName(target)} are the same file`);
}

/** Whether two paths spell one entry of one directory. Two hard links do not. */
export async function isSameEntry(process: Process, a: Bytes, b: Bytes): Promise<boolean> {
  if ((await entryPath(process, a)) === (await entryPath(process, b))) return true;
  // Where case does not matter, as on Windows, `a` and `A` are one entry.
  const [first, second] = [await process.fs.tryLstat(a), await process.fs.tryLstat(b)];
  return first?.nlink === 1 && second !== undefined && isSameFile(first, second);
}

/**
 * Whether a copy onto an existing target would destroy its own source, or is there already.
 * `target` is the entry itself if that is to be replaced, and otherwise what it leads to.
 */
export async function judgeCopy(
  process: Process,
  { link, backup, unlink, follow }: CopyRules,
  source: Located,
  target: Located,
): Promise<"safe" | "done" | "same file"> {
  const { fs } = process;
  const isSame = isSameFile(source.stat, target.stat);
  if (isSame && link === "hard") return "done";
  const isOneEntry = (): Promise<boolean> => isSameEntry(process, source.path, target.path);
  if (isLink(source) && isLink(target)) {
    return !isSame ? "safe" : (await isOneEntry()) ? "same file" : backup ? "safe" : "done";
  }
  if (isSame && (await isOneEntry())) return "same file";
  if (isSame) {
    const [from, to] = [await fs.lstat(source.path), await fs.lstat(target.path)];
    // Only the target's name is taken away, and the source does not depend on it.
    return (backup || unlink === "first") && isSameFile(from, to) ? "safe" : "same file";
  }
  if (follow !== "never" || backup || !(isLink(source) || isLink(target))) return "safe";
  if (isLink(target) && (unlink === "first" || link)) return "safe";
  const [from, to] = [await fs.tryStat(source.path), await fs.tryStat(target.path)];
  if (!from || !to || !isSameFile(from, to)) return "safe";
  return link === "hard" ? "done" : "same file";
}

/** Whether a move onto an existing target would leave nothing but a dangling link, or change nothing. */
export async function movesOntoItself(
  process: Process,
  source: Located,
  target: Located,
  backsUp: boolean,
): Promise<boolean> {
  const [from, to] = [basename(source.path), basename(target.path)];
  const changesCase = from !== to && from.toLowerCase() === to.toLowerCase() && source.stat.nlink === 1;
  if (changesCase && !backsUp && isSameFile(source.stat, target.stat)) return false;
  if (isSameFile(source.stat, target.stat)) return !backsUp || isSameEntry(process, source.path, target.path);
  if (backsUp || !isLink(source) || !(await process.fs.tryStat(source.path))) return false;
  return (await process.fs.realpath(source.path)) === (await entryPath(process, target.path));
}
