import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { dirname, joinPath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat, Store } from "../../kernel/filesystem.ts";
import type { OpenFile, Waiter } from "../../kernel/open-file.ts";
import { Pace } from "../pace.ts";
import { Queue } from "../queue.ts";
import { checkCreation, checkRemoval, checkRename } from "../rules.ts";
import { findConflicts, lastWriteIn, writeDown } from "./apply.ts";
import { type Change, changesBetween, listChanges } from "./changes.ts";
import { FollowedStore } from "./followed.ts";
import { Layers } from "./layers.ts";
import type { Originals } from "./originals.ts";

const JOURNAL = "/.nacre-whiteouts";
/** A rename copies at most this much up. Past it the answer is EXDEV, and `mv` copies without holding up other changes. */
const RENAME_ALLOWANCE = 64 * 1024 * 1024;
const ENTRY_WEIGHT = 32 * 1024;

/** Shows `upper` over `lower`, and sends every change to `upper`. */
export class OverlayStore implements Store {
  readonly #layers: Layers;
  /** As it was given. The layers may hold a read-only view of it. */
  readonly #lower: Store;
  readonly #queue = new Queue();

  static async over(upper: Store, lower: Store): Promise<OverlayStore> {
    // An upper layer that is an overlay itself keeps its own journal's name to itself.
    const journal = upper instanceof OverlayStore ? `${upper.#layers.journal}+` : JOURNAL;
    const layers = new Layers(upper, lower.follow ? new FollowedStore(lower) : lower, journal);
    await layers.load();
    layers.originals.inheritedAt = await lastWriteIn(upper);
    return new OverlayStore(layers, lower);
  }

  private constructor(layers: Layers, lower: Store) {
    this.#layers = layers;
    this.#lower = lower;
  }

  changes(): Promise<Change[]> {
    return this.#queue.run(() => listChanges(this.#layers));
  }

  get originals(): Originals {
    return this.#layers.originals;
  }

  /** Call it once the files of the upper layer have been replaced. */
  reload(): Promise<void> {
    return this.#queue.run(() => this.#layers.load());
  }

  /** How the overlay would change if its upper layer went from one state to another, which differ at `touched`. */
  async changesBetween(before: Store, after: Store, touched: readonly Bytes[]): Promise<Change[]> {
    const [old, now] = [before, after].map((upper) => new Layers(upper, this.#layers.lower, this.#layers.journal));
    await old.load();
    await now.load();
    return changesBetween(old, now, touched);
  }

  /** The changed paths that have also changed in the lower layer. */
  conflicts(): Promise<Bytes[]> {
    return this.#queue.run(async () => findConflicts(this.#layers, await listChanges(this.#layers)));
  }

  /** Moves the changes into the lower layer, and gives the error of each that it could not write. */
  apply(): Promise<Map<Bytes, SystemError>> {
    return this.#queue.run(async () => writeDown(this.#layers, this.#lower, await listChanges(this.#layers)));
  }

  stat(path: Bytes): Maybe<Stat | undefined> {
    return andThen(this.#layers.look(path), ({ upper, lower }) => {
      // A directory keeps its identity when it is copied up: tree walks rely on that.
      const isMerged = upper?.kind === "directory" && lower?.kind === "directory";
      return isMerged ? { ...upper, dev: lower.dev, ino: lower.ino } : (upper ?? lower);
    });
  }

  allows(path: Bytes, access: Access): Maybe<boolean> {
    return andThen(this.#layers.look(path), ({ upper, lower }) => {
      if (upper) return this.#layers.upper.allows(path, access);
      if (!lower) return false;
      return access === "write" ? (lower.mode & 0o200) !== 0 : this.#layers.lower.allows(path, access);
    });
  }

  list(path: Bytes): Promise<DirectoryEntry[]> {
    return this.#layers.list(path);
  }

  peekFile(path: Bytes): Bytes | undefined {
    return this.#layers.peekFile(path);
  }

  readlink(path: Bytes): Maybe<Bytes> {
    return andThen(this.#holder(path), (layer) => layer.readlink(path));
  }

  async open(path: Bytes, flags: OpenFlags, waiter: Waiter): Promise<OpenFile> {
    const { upper, lower } = await this.#layers.look(path);
    const found = upper ?? lower;
    const open = (layer = this.#layers.upper): Maybe<OpenFile> => layer.open(path, flags, waiter);
    if (!found && !flags.create) throw new SystemError("ENOENT");
    if (found && flags.exclusive) throw new SystemError("EEXIST");
    if (found?.kind === "directory") throw new SystemError("EISDIR");
    if (upper) return open();
    if (found && found.kind !== "fifo" && !flags.write) return this.#layers.lower.open(path, { read: true }, waiter);
    await this.#queue.run(async () => {
      if (found && flags.write && !(await this.allows(path, "write"))) throw new SystemError("EACCES");
      await (found ? this.#layers.copyUp(path, new Pace(waiter), !flags.truncate) : this.#prepareFor(path));
    });
    // Outside the queue, since a FIFO blocks.
    return open();
  }

  mkdir(path: Bytes, mode: number): Promise<void> {
    return this.#create(path, (upper) => upper.mkdir(path, mode));
  }

  mkfifo(path: Bytes, mode: number): Promise<void> {
    return this.#create(path, (upper) => upper.mkfifo(path, mode));
  }

  symlink(target: Bytes, path: Bytes): Promise<void> {
    return this.#create(path, (upper) => upper.symlink(target, path));
  }

  link(existing: Bytes, path: Bytes, waiter?: Waiter): Promise<void> {
    return this.#create(path, async (upper) => {
      await this.#layers.copyUp(existing, new Pace(waiter));
      await upper.link(existing, path, waiter);
    });
  }

  rmdir(path: Bytes): Promise<void> {
    return this.#remove(path, true);
  }

  unlink(path: Bytes): Promise<void> {
    return this.#remove(path, false);
  }

  rename(from: Bytes, to: Bytes, waiter?: Waiter): Promise<void> {
    const layers = this.#layers;
    return this.#queue.run(async () => {
      if (!(await checkRename(this, from, to))) return;
      const pace = new Pace(waiter);
      await this.#prepareFor(to);
      for (const path of await this.#toCopyUp(from, pace)) {
        await layers.copyUp(path, pace);
        await pace.step();
      }
      await layers.upper.rename(from, to, waiter);
      await layers.whiteOut(to);
      await layers.whiteOut(from);
    });
  }

  chmod(path: Bytes, mode: number, waiter?: Waiter): Promise<void> {
    return this.#alter(path, waiter, (upper) => upper.chmod(path, mode, waiter));
  }

  setTimes(path: Bytes, atimeMs: number, mtimeMs: number, waiter?: Waiter): Promise<void> {
    return this.#alter(path, waiter, (upper) => upper.setTimes(path, atimeMs, mtimeMs, waiter));
  }

  #holder(path: Bytes): Maybe<Store> {
    return andThen(this.#layers.look(path), ({ upper, lower }) => {
      if (!upper && !lower) throw new SystemError("ENOENT");
      return upper ? this.#layers.upper : this.#layers.lower;
    });
  }

  async #prepareFor(path: Bytes): Promise<void> {
    if (path === this.#layers.journal) throw new SystemError("EPERM");
    await this.#layers.copyUp(dirname(path));
  }

  #create(path: Bytes, make: (upper: Store) => Maybe<void>): Promise<void> {
    return this.#queue.run(async () => {
      await checkCreation(this, path);
      await this.#prepareFor(path);
      await make(this.#layers.upper);
    });
  }

  #alter(path: Bytes, waiter: Waiter | undefined, change: (upper: Store) => Maybe<void>): Promise<void> {
    return this.#queue.run(async () => {
      await this.#layers.copyUp(path, new Pace(waiter));
      await change(this.#layers.upper);
    });
  }

  #remove(path: Bytes, asDirectory: boolean): Promise<void> {
    const layers = this.#layers;
    return this.#queue.run(async () => {
      await checkRemoval(this, path, asDirectory);
      await layers.copyUp(dirname(path));
      if ((await layers.look(path)).upper) await (asDirectory ? layers.upper.rmdir(path) : layers.upper.unlink(path));
      else await layers.upper.setTimes(dirname(path), Date.now(), Date.now());
      await layers.whiteOut(path);
    });
  }

  /** The entries at and below `root` that only the lower layer has, parents first. */
  async #toCopyUp(root: Bytes, pace: Pace): Promise<Bytes[]> {
    const missing: Bytes[] = [];
    const paths = [root];
    let weight = 0;
    for (const path of paths) {
      const { upper, lower } = await this.#layers.look(path);
      if (lower && !upper) {
        missing.push(path);
        weight += ENTRY_WEIGHT + lower.size;
      }
      if (weight > RENAME_ALLOWANCE) throw new SystemError("EXDEV");
      if (lower?.kind === "directory" && (upper ?? lower).kind === "directory") {
        for (const { name } of await this.list(path)) paths.push(joinPath(path, name));
      }
      await pace.step();
    }
    return missing;
  }
}
