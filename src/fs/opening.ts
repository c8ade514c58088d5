import type { Bytes } from "../base/bytes.ts";
import { andThen, type Maybe } from "../base/maybe.ts";
import { SystemError } from "../kernel/errno.ts";
import type { OpenFlags, Stat } from "../kernel/filesystem.ts";
import { OpenFile } from "../kernel/open-file.ts";
import { PipeEnd } from "../kernel/pipe.ts";
import type { Place } from "./mount-table.ts";
import { DESCRIPTORS, descriptorAt, type FileUser } from "./resolver.ts";

/** Opens what a walk has found. `path` is how the user wrote it. */
export function openPlace(user: FileUser, place: Place, path: Bytes, flags: OpenFlags): Maybe<OpenFile> {
  const { store, inner, stat } = place;
  if (place.path.startsWith(DESCRIPTORS)) return reopen(descriptorAt(user, place), flags);
  if (stat && flags.exclusive) throw new SystemError("EEXIST");
  const terminal = user.run?.terminal;
  if (terminal && place.path === "/dev/tty") return terminal.file.retain();
  if (stat?.kind === "directory" && !flags.write) return new OpenDirectory(stat, path);
  if (stat?.kind === "directory" || (flags.create && path.endsWith("/"))) throw new SystemError("EISDIR");
  if (!flags.create && !stat) throw new SystemError("ENOENT");
  const masked = flags.create ? { ...flags, mode: (flags.mode ?? 0o666) & ~user.umask } : flags;
  return andThen(store.open(inner, masked, user), (file) => {
    if (file.kind !== "file") return file;
    file.openedAt = place.path;
    file.isShared = store.onHost?.readOnly === false;
    return file;
  });
}

/** A directory opens for reading, as on Linux, and it is the read that fails. */
class OpenDirectory extends OpenFile {
  readonly kind = "directory";
  readonly #stat: Stat;
  readonly #path: Bytes;

  constructor(stat: Stat, path: Bytes) {
    super();
    this.#stat = stat;
    this.#path = path;
  }

  override read(): never {
    throw new SystemError("EISDIR", this.#path);
  }

  override stat(): Stat {
    return this.#stat;
  }
}

/** A pipe that is opened for reading and writing has a writer for as long as it is open, so its reads never end. */
function reopen(file: OpenFile | undefined, { read, write }: OpenFlags): OpenFile {
  if (!file) throw new SystemError("ENOENT");
  return read && write && file instanceof PipeEnd && !file.pipe.moved ? file.pipe.open(true, true) : file.retain();
}
