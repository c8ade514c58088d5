import type { Bytes } from "../../../base/bytes.ts";
import { dirname } from "../../../base/path.ts";
import { hasCode } from "../../../kernel/errno.ts";
import { CREATE_NEW, type DirectoryEntry, type FileSystem } from "../../../kernel/filesystem.ts";
import { fatal } from "../errors.ts";

function absent(error: unknown): undefined {
  if (!hasCode(error, "ENOENT", "ENOTDIR", "EISDIR")) throw error;
}

export function readIfPresent(fs: FileSystem, path: Bytes): Promise<Bytes | undefined> {
  return fs.readFile(path).catch(absent);
}

export async function listIfPresent(fs: FileSystem, path: Bytes): Promise<DirectoryEntry[]> {
  return (await fs.list(path).catch(absent)) ?? [];
}

export function removeIfPresent(fs: FileSystem, path: Bytes): Promise<void> {
  return fs.unlink(path).catch(absent);
}

/** Writes all of a file or none of it, and makes its directory if need be. */
export async function writeWhole(fs: FileSystem, path: Bytes, data: Bytes, mode = 0o666): Promise<void> {
  const write = (): Promise<void> =>
    fs.withTemporaryName(path, async (draft) => {
      await fs.writeFile(draft, data, { ...CREATE_NEW, mode });
      await fs.rename(draft, path);
      return true;
    });
  try {
    await write();
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
    await fs.mkdirAll(dirname(path));
    await write();
  }
}

/** Every file below a directory, by its path from there. Links are not followed. */
export async function listBelow(fs: FileSystem, directory: Bytes, withLinks = false): Promise<Bytes[]> {
  const paths: Bytes[] = [];
  for (const { name, kind } of await listIfPresent(fs, directory)) {
    if (kind === "file" || (withLinks && kind === "symlink")) paths.push(name);
    if (kind === "directory")
      for (const path of await listBelow(fs, `${directory}/${name}`, withLinks)) paths.push(`${name}/${path}`);
  }
  return paths;
}

export async function removeAll(fs: FileSystem, path: Bytes): Promise<void> {
  if ((await fs.tryLstat(path))?.kind !== "directory") return removeIfPresent(fs, path);
  for (const { name } of await fs.list(path)) await removeAll(fs, `${path}/${name}`);
  await fs.rmdir(path);
}

/** Removes the directories above `path` that are empty, short of `top`. */
export async function removeEmptyParents(fs: FileSystem, path: Bytes, top: Bytes, keep?: Bytes): Promise<void> {
  try {
    for (let at = dirname(path); at.length > top.length && at !== keep; at = dirname(at)) await fs.rmdir(at);
  } catch (error) {
    if (!hasCode(error, "ENOTEMPTY", "ENOENT", "ENOTDIR", "EEXIST", "EBUSY", "EACCES")) throw error;
  }
}

/** Respects the lock of a real git. This one takes none, since a stopped command could not remove it. */
export async function requireUnlocked(fs: FileSystem, path: Bytes): Promise<void> {
  if (!(await fs.tryLstat(`${path}.lock`))) return;
  throw fatal(`Unable to create '${path}.lock': File exists.

Another git process seems to be running in this repository, e.g.
an editor opened by 'git commit'. Please make sure all processes
are terminated then try again. If it still fails, a git process
may have crashed in this repository earlier:
remove the file manually to continue.`);
}
