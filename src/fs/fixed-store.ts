import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import { type Errno, SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../kernel/filesystem.ts";
import type { OpenFile, Waiter } from "../kernel/open-file.ts";

/** A store whose entries nobody may change: `/dev`, `/bin` or a read-only mount. */
export abstract class FixedStore implements Store {
  protected readonly refusal: Errno = "EACCES";

  abstract stat(path: Bytes): Maybe<Stat | undefined>;
  abstract allows(path: Bytes, access: Access): Maybe<boolean>;
  abstract list(path: Bytes): Maybe<DirectoryEntry[]>;
  abstract open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile>;

  readlink(_path: Bytes): Maybe<Bytes> {
    throw new SystemError("EINVAL");
  }

  protected refuse(): never {
    throw new SystemError(this.refusal);
  }

  mkdir = this.refuse;
  mkfifo = this.refuse;
  rmdir = this.refuse;
  unlink = this.refuse;
  rename = this.refuse;
  link = this.refuse;
  symlink = this.refuse;
  chmod = this.refuse;
  setTimes = this.refuse;
}
