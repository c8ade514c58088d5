import { chmodSync, renameSync } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { dirname } from "../../base/path.ts";
import { tryHost } from "../files/errors.ts";
import { lstat, pathLike } from "./view.ts";

export const ASIDE_SUFFIX = ".nacre-held";

/** Renames a file so that nothing obeys it, and gives the new path. It is not deleted, since the user may have made it. */
export function setAside(path: Bytes): Bytes | undefined {
  let aside = path + ASIDE_SUFFIX;
  for (let count = 2; lstat(aside); count++) aside = `${path}${ASIDE_SUFFIX}-${count}`;
  const rename = (): boolean => tryHost(() => renameSync(pathLike(path), pathLike(aside)) ?? true) ?? false;
  return rename() || withWriteAccess(dirname(path), rename) ? aside : undefined;
}

/** A script can make a directory read-only, to keep in place what it has put there. */
function withWriteAccess(directory: Bytes, change: () => boolean): boolean {
  const stat = lstat(directory);
  if (!stat?.isDirectory() || stat.mode & 0o200) return false;
  tryHost(() => chmodSync(pathLike(directory), stat.mode | 0o200));
  const changed = change();
  tryHost(() => chmodSync(pathLike(directory), stat.mode));
  return changed;
}
