// The files that `worktree.copy` brings from the user's checkout, such as `.env`.

import { existsSync } from "node:fs";
import { cp, lstat, readFile, readlink, realpath } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { OptionError } from "../../base/shape.ts";

const EXECUTABLE = 0o100;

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
  return isSameInBoth(worktree, repository, path);
}

/** Whether two checkouts have the same file or link at `path`, as git compares them, or both have nothing. */
export async function isSameInBoth(first: string, second: string, path: string): Promise<boolean> {
  const [a, b] = [join(first, path), join(second, path)];
  const [ours, theirs] = await Promise.all([a, b].map((file) => lstat(file).catch(() => undefined)));
  if (!ours || !theirs) return ours === theirs;
  if (ours.isSymbolicLink() && theirs.isSymbolicLink()) return (await readlink(a)) === (await readlink(b));
  if (!ours.isFile() || !theirs.isFile() || ours.size !== theirs.size) return false;
  return ((ours.mode ^ theirs.mode) & EXECUTABLE) === 0 && (await readFile(a)).equals(await readFile(b));
}
