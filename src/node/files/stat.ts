import type { Dirent, Stats } from "node:fs";
import type { FileKind, Stat } from "../../kernel/filesystem.ts";

const IS_WINDOWS = process.platform === "win32";

export function kindOf(entry: Stats | Dirent<string> | Dirent<Buffer>): FileKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  if (entry.isSymbolicLink()) return "symlink";
  if (entry.isFIFO()) return "fifo";
  if (entry.isCharacterDevice()) return "character";
  return entry.isBlockDevice() ? "block" : "socket";
}

export function toStat(stats: Stats): Stat {
  const { size, blocks, nlink, uid, gid, dev, ino, atimeMs, mtimeMs, ctimeMs } = stats;
  const mode = IS_WINDOWS ? usualMode(stats) : stats.mode & 0o7777;
  return { kind: kindOf(stats), mode, size, blocks, nlink, uid, gid, dev, ino, atimeMs, mtimeMs, ctimeMs };
}

/** Windows has only a read-only flag, and Node reports even a directory as 666, which could not be entered. */
function usualMode(stats: Stats): number {
  return stats.isDirectory() ? 0o755 : stats.isSymbolicLink() ? 0o777 : stats.mode & 0o644;
}
