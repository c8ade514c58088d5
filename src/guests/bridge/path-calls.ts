import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Access } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";

/** The system calls that take a path. A relative one starts at the process's directory. */
export function pathCalls(process: Process) {
  const { fs } = process;
  return {
    stat: (path: Bytes) => fs.stat(path),
    lstat: (path: Bytes) => fs.lstat(path),
    allows: (path: Bytes, access: Access) => fs.allows(path, access),
    list: (path: Bytes) => fs.list(path),
    mkdir: (path: Bytes, mode: number) => fs.mkdir(path, mode),
    mkfifo: (path: Bytes, mode: number) => fs.mkfifo(path, mode),
    rmdir: (path: Bytes) => fs.rmdir(path),
    unlink: (path: Bytes) => fs.unlink(path),
    rename: (from: Bytes, to: Bytes) => fs.rename(from, to),
    link: (existing: Bytes, path: Bytes) => fs.link(existing, path),
    symlink: (target: Bytes, path: Bytes) => fs.symlink(target, path),
    readlink: (path: Bytes) => fs.readlink(path),
    realpath: (path: Bytes) => fs.realpath(path),
    chmod: (path: Bytes, mode: number) => fs.chmod(path, mode),
    setTimes: (path: Bytes, atimeMs: number, mtimeMs: number, followLink: boolean) =>
      fs.setTimes(path, atimeMs, mtimeMs, followLink),

    /** Gives the new directory, with its links resolved. */
    async chdir(path: Bytes): Promise<Bytes> {
      process.cwd = await enterable(process, path);
      return process.cwd;
    },

    /** Sets the mask, unless it is null, and gives the one before. */
    umask(mask: number | null): number {
      const before = process.umask;
      process.umask = (mask ?? before) & 0o777;
      return before;
    },
  };
}

/** The real path of a directory that the process may work in. */
export async function enterable({ fs }: Process, path: Bytes): Promise<Bytes> {
  if ((await fs.stat(path)).kind !== "directory") throw new SystemError("ENOTDIR", path);
  if (!(await fs.allows(path, "execute"))) throw new SystemError("EACCES", path);
  return fs.realpath(path);
}
