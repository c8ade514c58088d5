import { type Bytes, detach } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import { dirname, joinPath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import { APPEND, CREATE_NEW, type DirectoryEntry, type Stat, type Store } from "../../kernel/filesystem.ts";
import { MemoryStore } from "../memory-store.ts";
import { Pace, UNSTOPPABLE } from "../pace.ts";
import { Originals } from "./originals.ts";

/** What each layer shows at a path. */
export interface Sighting {
  readonly upper: Stat | undefined;
  readonly lower: Stat | undefined;
}

/**
 * Two stores seen as one. A whiteout hides the lower layer at a path and below it, for good: so it stands both
 * for a deletion and for a directory made afresh. Whiteouts are kept in a file of the upper layer, NUL after each.
 */
export class Layers {
  readonly upper: Store;
  readonly lower: Store;
  /** The path of that file, which neither layer shows. */
  readonly journal: Bytes;
  readonly originals = new Originals();
  #whiteouts = new Set<Bytes>();
  /** What is being copied up. Until it is whole, readers see the original. */
  #unfinished: Bytes | undefined;

  constructor(upper: Store, lower: Store, journal: Bytes) {
    this.upper = upper;
    this.lower = lower;
    this.journal = journal;
  }

  get whiteouts(): ReadonlySet<Bytes> {
    return this.#whiteouts;
  }

  /** Reads the whiteouts from the upper layer: at the start, and whenever that has been replaced. */
  async load(): Promise<void> {
    const whiteouts = new Set<Bytes>();
    let rest = "";
    const isKept = (await this.upper.stat(this.journal))?.kind === "file";
    for await (const chunk of isKept ? new Pace().chunksOf(this.upper, this.journal) : []) {
      const paths = (rest + chunk).split("\0");
      rest = paths.pop() ?? "";
      for (const path of paths) whiteouts.add(path);
    }
    this.#whiteouts = whiteouts;
  }

  /** Once the lower layer has every change, nothing in it is hidden. */
  forget(): void {
    this.#whiteouts.clear();
    this.originals.clear();
  }

  /** The parents of `path` must have been looked at first, as a walk does. */
  look(path: Bytes): Maybe<Sighting> {
    if (path === this.journal) return { upper: undefined, lower: undefined };
    return andThen(path === this.#unfinished ? undefined : this.upper.stat(path), (upper) =>
      andThen(this.#isHidden(path) ? undefined : this.#lowerStat(path, upper), (lower) => {
        // Were it a link, asking the lower layer about what is below would follow it.
        if (upper?.kind === "directory" && lower && lower.kind !== "directory") this.#whiteouts.add(detach(path));
        return { upper, lower };
      }),
    );
  }

  async list(path: Bytes): Promise<DirectoryEntry[]> {
    const { upper, lower } = await this.look(path);
    if ((upper ?? lower)?.kind !== "directory") throw new SystemError((upper ?? lower) ? "ENOTDIR" : "ENOENT");
    const entries = new Map<Bytes, DirectoryEntry>();
    for (const entry of lower?.kind === "directory" ? await this.lower.list(path) : []) {
      if (!this.#whiteouts.has(joinPath(path, entry.name))) entries.set(entry.name, entry);
    }
    for (const entry of upper ? await this.upper.list(path) : []) entries.set(entry.name, entry);
    if (path === "/") entries.delete(this.journal.slice(1));
    return [...entries.values()];
  }

  peekFile(path: Bytes): Bytes | undefined {
    // Another kind of layer may not answer at once.
    if (!(this.upper instanceof MemoryStore) || path === this.#unfinished) return undefined;
    if (this.upper.stat(path)) return this.upper.peekFile(path);
    return this.#isHidden(path) ? undefined : this.lower.peekFile?.(path);
  }

  /** Hides what the lower layer has at `path`, if anything. */
  async whiteOut(path: Bytes): Promise<void> {
    const { lower } = await this.look(path);
    if (!lower || this.#whiteouts.has(path)) return;
    this.originals.note(path, lower);
    const journal = await this.upper.stat(this.journal);
    if (journal && journal.kind !== "file") throw new SystemError("EIO");
    const append = async (): Promise<void> => {
      const file = await this.upper.open(this.journal, { ...APPEND, mode: 0o644 }, UNSTOPPABLE);
      try {
        await file.write(`${path}\0`, UNSTOPPABLE);
      } finally {
        file.release();
      }
    };
    await (journal ? append() : this.#unnoticedIn("/", append));
    this.#whiteouts.add(detach(path));
  }

  /** Gives the upper layer its own copy of an entry, and of the directories that lead to it. */
  async copyUp(path: Bytes, pace = new Pace(), withContents = true): Promise<void> {
    const { upper, lower } = await this.look(path);
    if (upper) return;
    // The upper layer's root is missing only if it has vanished from the host.
    if (!lower || path === "/") throw new SystemError("ENOENT");
    this.originals.note(path, lower);
    await this.copyUp(dirname(path), pace);
    await this.#unnoticedIn(dirname(path), async () => {
      this.#unfinished = path;
      try {
        await this.#duplicate(path, lower, pace, withContents);
        if (lower.kind === "symlink") return;
        await this.upper.chmod(path, lower.mode);
        await this.upper.setTimes(path, lower.atimeMs, lower.mtimeMs);
      } finally {
        this.#unfinished = undefined;
      }
    });
  }

  async #duplicate(path: Bytes, { kind }: Stat, pace: Pace, withContents: boolean): Promise<void> {
    if (kind === "directory") return this.upper.mkdir(path, 0o700);
    if (kind === "symlink") return this.upper.symlink(await this.lower.readlink(path), path);
    if (kind === "fifo") return this.upper.mkfifo(path, 0o600);
    if (kind !== "file") throw new SystemError("EPERM");
    const copy = await this.upper.open(path, { ...CREATE_NEW, mode: 0o600 }, pace.waiter);
    try {
      if (withContents)
        for await (const chunk of pace.chunksOf(this.lower, path)) await copy.write(chunk, pace.waiter, true);
      await copy.save(pace.waiter);
    } catch (error) {
      await this.upper.unlink(path);
      throw error;
    } finally {
      copy.release();
    }
  }

  /** Adds to a directory of the upper layer whatever its mode, and leaves its mode and times as they were. */
  async #unnoticedIn(directory: Bytes, add: () => Promise<void>): Promise<void> {
    const before = await this.upper.stat(directory);
    if (!before) throw new SystemError("ENOENT");
    const isLocked = (before.mode & 0o200) === 0;
    if (isLocked) await this.upper.chmod(directory, before.mode | 0o200);
    try {
      await add();
    } finally {
      if (isLocked) await this.upper.chmod(directory, before.mode);
    }
    // Only its owner may set a host directory's times.
    await attempt(
      () => this.upper.setTimes(directory, before.atimeMs, before.mtimeMs),
      (error) => void systemError(error),
    );
  }

  #lowerStat(path: Bytes, upper: Stat | undefined): Maybe<Stat | undefined> {
    return attempt(
      () => this.lower.stat(path),
      (error) => {
        // A directory that was opened up in the upper layer is still closed in the lower.
        if (upper && systemError(error).code === "EACCES") return undefined;
        throw error;
      },
    );
  }

  #isHidden(path: Bytes): boolean {
    if (this.#whiteouts.size === 0) return false;
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      if (this.#whiteouts.has(path.slice(0, end))) return true;
    }
    return false;
  }
}
