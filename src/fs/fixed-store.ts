import type { Bytes } from "../kernel/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../kernel/filesystem.ts";
import type { Maybe } from "../kernel/maybe.ts";
import type { OpenFile, Waiter } from "../kernel/open-file.ts";

/** A store whose entries the system provides, and that nobody may change: `/dev` and `/bin`. */
export abstract class FixedStore implements Store {
  abstract stat(path: Bytes): Maybe<Stat | undefined>;
  abstract allows(path: Bytes, access: Access): Maybe<boolean>;
  abstract list(path: Bytes): Maybe<DirectoryEntry[]>;
  abstract open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile>;

  readlink(_path: Bytes): Maybe<Bytes> {
    throw new SystemError("EINVAL");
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
  throw new SystemError("EACCES");
}
