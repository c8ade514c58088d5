import type { Bytes } from "../kernel/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import { type Access, type OpenFlags, READ, type Store } from "../kernel/filesystem.ts";
import { andThen, type Maybe } from "../kernel/maybe.ts";
import type { OpenFile, Waiter } from "../kernel/open-file.ts";
import { StoreView } from "./store-view.ts";

/** Shows another store, and refuses every change to it. */
export class ReadOnlyStore extends StoreView implements Store {
  get onHost(): Store["onHost"] {
    return this.inner.onHost && { ...this.inner.onHost, readOnly: true };
  }

  override allows(path: Bytes, access: Access): Maybe<boolean> {
    return access !== "write" && super.allows(path, access);
  }

  open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile> {
    if (flags.write || flags.append || flags.truncate) refuse();
    if (!flags.create) return this.inner.open(path, flags, waiter);
    return andThen(this.stat(path), (stat) => (stat ? this.inner.open(path, READ, waiter) : refuse()));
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
