import type { Bytes } from "../kernel/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../kernel/filesystem.ts";
import { andThen, type Maybe } from "../kernel/maybe.ts";
import type { OpenFile, Waiter } from "../kernel/open-file.ts";

/** Shows another store, and refuses every change to it. */
export class ReadOnlyStore implements Store {
  readonly onHost: Store["onHost"];
  readonly #inner: Store;

  constructor(inner: Store) {
    this.#inner = inner;
    this.onHost = inner.onHost && { ...inner.onHost, readOnly: true };
  }

  stat(path: Bytes): Maybe<Stat | undefined> {
    return this.#inner.stat(path);
  }

  allows(path: Bytes, access: Access): Maybe<boolean> {
    return access !== "write" && this.#inner.allows(path, access);
  }

  list(path: Bytes): Maybe<DirectoryEntry[]> {
    return this.#inner.list(path);
  }

  readlink(path: Bytes): Maybe<Bytes> {
    return this.#inner.readlink(path);
  }

  open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile> {
    if (flags.write || flags.append || flags.truncate) refuse();
    if (!flags.create) return this.#inner.open(path, flags, waiter);
    return andThen(this.stat(path), (stat) => (stat ? this.#inner.open(path, { read: true }, waiter) : refuse()));
  }

  mkdir = refuse;
  mkfifo = refuse;
  rmdir = refuse;
  unlink = refuse;
  rename = refuse;
  link = refuse;
  symlink = refuse;
  chmod = refuse;
  setTimes = refuse;
}

function refuse(): never {
  throw new SystemError("EROFS");
}
