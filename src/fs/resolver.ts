import type { Bytes } from "../base/bytes.ts";
import { andThen, type Maybe } from "../base/maybe.ts";
import { dirname, joinPath } from "../base/path.ts";
import type { DescriptorTable } from "../kernel/descriptors.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Stat } from "../kernel/filesystem.ts";
import type { DirectoryHandle } from "../kernel/host-processes.ts";
import type { OpenFile } from "../kernel/open-file.ts";
import type { Run } from "../kernel/run.ts";
import type { System } from "../kernel/system.ts";
import type { MountTable, Place, Walker, WalkMode } from "./mount-table.ts";

/** Who uses the files: a process, or the embedding app. */
export interface FileUser extends Walker {
  readonly cwd: Bytes;
  readonly directory?: DirectoryHandle | undefined;
  readonly umask: number;
  readonly run?: Pick<Run, "terminal">;
  readonly fds: DescriptorTable;
  readonly system: Pick<System, "memory" | "processes">;
}

/** Turns a path as a script wrote it into a POSIX one, where the platform has other spellings (`C:/x`, `nul`). */
export type PathSpelling = (path: Bytes) => Bytes;

const CALL_WORK = 16;
export const DESCRIPTORS = "/dev/fd/";
const HOST_DESCRIPTORS = "/proc/self/fd/";

/** Follows paths as one user writes them: from its working directory, and with its descriptors in `/dev/fd`. */
export class Resolver {
  readonly #table: MountTable;
  readonly #user: FileUser;
  readonly #spelling: PathSpelling | undefined;

  constructor(table: MountTable, user: FileUser, spelling: PathSpelling | undefined) {
    this.#table = table;
    this.#user = user;
    this.#spelling = spelling;
  }

  toPosix(path: Bytes): Bytes {
    return this.#spelling?.(path) ?? path;
  }

  /** Walks to `path` and acts there. A failure names `shownAs`. */
  reach<T>(path: Bytes, mode: WalkMode, act: (place: Place) => Maybe<T>, shownAs = path): Maybe<T> {
    const user = this.#user;
    const actAt = (place: Place): Maybe<T> => {
      const result = act(place);
      return result instanceof Promise ? user.wait(result) : result;
    };
    try {
      const result = andThen(user.tick(CALL_WORK), () => andThen(this.#walk(path, mode), actAt));
      return result instanceof Promise ? result.catch((error) => Promise.reject(withPath(error, shownAs))) : result;
    } catch (error) {
      throw withPath(error, shownAs);
    }
  }

  #walk(path: Bytes, mode: WalkMode): Maybe<Place> {
    const user = this.#user;
    let posix = this.toPosix(path);
    if (posix.startsWith(HOST_DESCRIPTORS)) posix = DESCRIPTORS + posix.slice(HOST_DESCRIPTORS.length);
    // `..` still leads out of a directory that has been removed.
    if (posix.startsWith("../") && user.directory?.hasMoved) posix = joinPath(dirname(user.cwd), posix.slice(3));
    const namesDirectory = posix.endsWith("/") && mode !== "lenient";
    const found = andThen(this.#table.walk(user.cwd, posix, namesDirectory ? "follow" : mode, user), (place) =>
      place.path.startsWith(DESCRIPTORS)
        ? andThen(descriptorAt(user, place)?.stat(), (stat) => ({ ...place, stat }))
        : place,
    );
    return namesDirectory ? andThen(found, refuseNonDirectory) : found;
  }
}

/** The open file that a place in `/dev/fd` stands for. */
export function descriptorAt({ fds }: FileUser, place: Place): OpenFile | undefined {
  const name = place.path.slice(DESCRIPTORS.length);
  return /^\d+$/.test(name) ? fds.find(Number(name)) : undefined;
}

export function existing(place: Place): Stat {
  if (!place.stat) throw new SystemError("ENOENT");
  return place.stat;
}

export function refuseNonDirectory(place: Place): Place {
  if (place.stat && place.stat.kind !== "directory") throw new SystemError("ENOTDIR");
  return place;
}

export function present(place: Place): Place {
  existing(place);
  return place;
}

export function withPath(error: unknown, path: Bytes): unknown {
  if (error instanceof SystemError) error.path = path;
  return error;
}
