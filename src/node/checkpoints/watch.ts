import { type FSWatcher, type PathLike, statfsSync, watch } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Bytes } from "../../base/bytes.ts";
import { tryHost } from "../files/errors.ts";
import { parentOf } from "./root.ts";

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On a network or a shared folder, others write unannounced. */
const LOCAL_FILESYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];
/** Watches come out of an allowance that the user's editor needs too. */
const MOST_WATCHED = 8000;
/** The kernel drops notices once its queue is full, and Node does not say so. Far fewer than that are trusted. */
const MOST_NOTICES = 1000;

/**
 * Tells where in the workspace anything has happened since the last scan began. Only Linux queues a notice before
 * the write returns, so elsewhere, and after any failure, it has no answer.
 */
export class Watch {
  readonly #watchers = new Map<Bytes, FSWatcher>();
  #isUsable = process.platform === "linux";
  #changed = new Set<Bytes>();
  #notices = Infinity;

  /** Gives the directories in or below which something has happened, if that is known, and starts afresh. */
  async beginScan(): Promise<ReadonlySet<Bytes> | undefined> {
    await this.#receiveNotices();
    const changed = this.#isUsable && this.#notices < MOST_NOTICES ? this.#changed : undefined;
    this.#changed = new Set();
    this.#notices = 0;
    return changed;
  }

  markChanged(directory: Bytes): void {
    for (let path = directory; !this.#changed.has(path); path = parentOf(path)) this.#changed.add(path);
  }

  markAllChanged(): void {
    this.#notices = Infinity;
  }

  /** Comes before the directory is read. One that has changed may be a new one of the same name. */
  add(path: Bytes, at: PathLike, hasChanged: boolean): void {
    const old = this.#watchers.get(path);
    if (!this.#isUsable || (old && !hasChanged)) return;
    const notice = (): void => {
      this.#notices++;
      this.markChanged(path);
    };
    const isAllowed = this.#watchers.size < MOST_WATCHED;
    const watcher = tryHost(() =>
      isAllowed && LOCAL_FILESYSTEMS.includes(statfsSync(at).type >>> 0)
        ? watch(at, { persistent: false }, notice).on("error", () => this.close())
        : undefined,
    );
    old?.close();
    if (watcher) this.#watchers.set(path, watcher);
    else this.close();
  }

  keepOnly(paths: ReadonlySet<Bytes>): void {
    for (const [path, watcher] of this.#watchers) {
      if (paths.has(path)) continue;
      watcher.close();
      this.#watchers.delete(path);
    }
  }

  close(): void {
    this.#isUsable = false;
    this.keepOnly(new Set());
  }

  /** Between two turns, the event loop is sure to have polled. */
  async #receiveNotices(): Promise<void> {
    if (!this.#isUsable) return;
    await nextTurn();
    await nextTurn();
  }
}
