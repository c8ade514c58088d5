import type { Bytes } from "../../base/bytes.ts";
import { isWithin } from "../../base/path.ts";
import type { OpenCopy } from "./copy.ts";
import type { VolumeStat } from "./volume.ts";

/** A script that waits for the app to change a file must see the change, so nothing is believed for longer. */
const LIFETIME_MS = 1000;
const MOST_STATS = 20_000;
/** A closed file's contents are kept only if they are small, and only for the last few. */
const LARGEST_KEPT = 1024 * 1024;
const MOST_KEPT = 4;

/** What a volume has lately answered, and the contents of its files that are open or were just closed. */
export class VolumeCache {
  /** Null stands for a path at which there is nothing. */
  readonly #stats = new Map<Bytes, VolumeStat | null>();
  /** The oldest first. */
  readonly copies = new Set<OpenCopy>();
  #clearedAt = Date.now();
  /** Changes whenever something is forgotten, so that an answer that was asked for before that is not stored. */
  version = 0;

  stat(path: Bytes): VolumeStat | null | undefined {
    if (Date.now() - this.#clearedAt > LIFETIME_MS || this.#stats.size > MOST_STATS) this.clear();
    return this.#stats.get(path);
  }

  remember(path: Bytes, stat: VolumeStat | null, version: number): void {
    if (version === this.version) this.#stats.set(path, stat);
  }

  forget(path: Bytes): void {
    this.version++;
    this.#stats.delete(path);
    this.copyOf(path)?.forgetChanges();
  }

  copyOf(path: Bytes): OpenCopy | undefined {
    for (const copy of this.copies) if (copy.path === path) return copy;
  }

  /** Nobody has the file open any more. */
  closed(copy: OpenCopy): void {
    const idle = [...this.copies].filter(({ isIdle }) => isIdle);
    if (!copy.path || !copy.isSaved || copy.stat().size > LARGEST_KEPT) this.#drop(copy);
    else if (idle.length > MOST_KEPT) this.#drop(idle[0]);
  }

  removed(path: Bytes): void {
    const copy = this.copyOf(path);
    this.forget(path);
    if (copy) copy.path = undefined;
    if (copy?.isIdle) this.#drop(copy);
  }

  moved(from: Bytes, to: Bytes): void {
    this.removed(to);
    this.clear();
    for (const copy of this.copies)
      if (copy.path && isWithin(from, copy.path)) copy.path = to + copy.path.slice(from.length);
  }

  clear(): void {
    this.version++;
    this.#clearedAt = Date.now();
    this.#stats.clear();
    for (const copy of this.copies) {
      if (copy.isIdle) this.#drop(copy);
      else copy.distrust();
    }
  }

  #drop(copy: OpenCopy): void {
    if (copy.path && (copy.changes || !copy.isSaved)) this.forget(copy.path);
    this.copies.delete(copy);
    copy.dispose();
  }
}
