import type { Bytes } from "../base/bytes.ts";
import { dirname, isWithin } from "../base/path.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Stat, Store } from "../kernel/filesystem.ts";

// What Linux checks before a change, for stores that cannot leave it to what they are built on.

export async function requireEntry(store: Store, path: Bytes): Promise<Stat> {
  const stat = await store.stat(path);
  if (!stat) throw new SystemError("ENOENT");
  return stat;
}

export async function checkCreation(store: Store, path: Bytes): Promise<void> {
  if (await store.stat(path)) throw new SystemError("EEXIST");
  await checkParent(store, path);
}

export async function checkRemoval(store: Store, path: Bytes, asDirectory: boolean): Promise<void> {
  const { kind } = await requireEntry(store, path);
  await checkParent(store, path);
  if (asDirectory !== (kind === "directory")) throw new SystemError(asDirectory ? "ENOTDIR" : "EISDIR");
  if (asDirectory && (await store.list(path)).length > 0) throw new SystemError("ENOTEMPTY");
}

/** Gives what is to be moved, or undefined if both names are the same file, when nothing is to be done. */
export async function checkRename(store: Store, from: Bytes, to: Bytes): Promise<Stat | undefined> {
  const source = await requireEntry(store, from);
  const target = await store.stat(to);
  if (from === to || (target?.ino === source.ino && target.dev === source.dev && source.nlink > 1)) return undefined;
  if (isWithin(from, to)) throw new SystemError("EINVAL");
  if (isWithin(to, from)) throw new SystemError("ENOTEMPTY");
  await checkParent(store, from);
  await (target ? checkRemoval(store, to, source.kind === "directory") : checkParent(store, to));
  return source;
}

async function checkParent(store: Store, path: Bytes): Promise<void> {
  if (path === "/") throw new SystemError("EBUSY");
  if ((await requireEntry(store, dirname(path))).kind !== "directory") throw new SystemError("ENOTDIR");
  if (!(await store.allows(dirname(path), "write"))) throw new SystemError("EACCES");
}
