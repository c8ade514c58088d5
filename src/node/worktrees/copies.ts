// The files that `worktree.copy` brings from the user's checkout, such as `.env`.

import { existsSync } from "node:fs";
import { cp, lstat, readFile, readlink, realpath } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { OptionError } from "../../base/shape.ts";

/** Gives the paths from the repository's root, with `/` between names. Those that do not exist are left out. */
export function pathsToCopy(repository: string, directory: string, wishes: readonly string[]): string[] {
  return wishes.flatMap((wish, index) => {
    const names = relative(repository, resolve(directory, wish)).split(sep);
    if (["", ".."].includes(names[0]) || isAbsolute(names.join(sep)) || names.includes(".git"))
      throw new OptionError(["worktree", "copy", index], `cannot copy "${wish}": it is not among the checkout's files`);
    return existsSync(join(repository, ...names)) ? [names.join("/")] : [];
  });
}

export async function copyInto(worktree: string, repository: string, paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    const target = join(worktree, path);
    let parent = dirname(target);
    while (!existsSync(parent)) parent = dirname(parent);
    if ((await realpath(parent)) !== parent) throw new Error(`cannot copy "${path}": a link lies on the way to it`);
    await cp(join(repository, path), target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  }
}

/** Whether a file of a worktree was copied there, and the checkout still has the very same. It is then no work. */
export async function isPlainCopy(
  worktree: string,
  { repository, copied = [] }: { repository: string; copied?: readonly string[] | undefined },
  path: string,
): Promise<boolean> {
  if (!copied.some((top) => path === top || path.startsWith(`${top}/`))) return false;
  const [ours, theirs] = await Promise.all([worktree, repository].map((root) => contentsOf(join(root, path))));
  return ours !== undefined && theirs !== undefined && ours.equals(theirs);
}

async function contentsOf(path: string): Promise<Buffer | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  if (stats?.isSymbolicLink()) return readlink(path, "buffer");
  return stats?.isFile() ? readFile(path) : undefined;
}
