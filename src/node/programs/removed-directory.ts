import { existsSync, mkdirSync, openSync, rmdirSync } from "node:fs";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { dirname } from "../../base/path.ts";
import { tryHost } from "../files/errors.ts";

export const REMOVED_DIRECTORY = "cannot run in a directory that has been removed";

/**
 * A shell can stay in a directory that has been removed, and start programs there. Ours holds only its path, so the
 * directory is made for a moment, opened, and removed again. Gives nothing if it exists or cannot be made.
 */
export function openRemovedDirectory(path: Bytes): number | undefined {
  const missing: Buffer[] = [];
  for (let at = path; at !== "/" && !existsSync(toBuffer(at)); at = dirname(at)) missing.unshift(toBuffer(at));
  if (missing.length === 0) return undefined;
  const made = missing.filter((directory) => tryHost(() => mkdirSync(directory) ?? true));
  const fd = tryHost(() => openSync(toBuffer(path), "r"));
  for (const directory of made.reverse()) tryHost(() => rmdirSync(directory));
  return fd;
}
