import { Condition } from "../base/maybe.ts";
import type { Stat } from "./filesystem.ts";
import type { OpenFile } from "./open-file.ts";
import type { System } from "./system.ts";

type LockMode = "shared" | "exclusive";

const BY_SYSTEM = new WeakMap<System, FileLocks>();

/** A session's advisory locks, as flock(2) has them: each belongs to an open file, and ends when that is closed. */
export class FileLocks {
  readonly #held = new Map<OpenFile, { readonly inode: string; readonly mode: LockMode }>();
  readonly #released = new Condition();

  static of(system: System): FileLocks {
    const locks = BY_SYSTEM.get(system) ?? new FileLocks();
    BY_SYSTEM.set(system, locks);
    return locks;
  }

  /** A lock that the open file already has is given up first, so two that change theirs cannot wait for each other. */
  tryAcquire(file: OpenFile, { dev, ino }: Stat, mode: LockMode): boolean {
    this.release(file);
    const inode = `${dev}:${ino}`;
    for (const other of this.#held.values()) {
      if (other.inode === inode && (mode === "exclusive" || other.mode === "exclusive")) return false;
    }
    this.#held.set(file, { inode, mode });
    file.onClose = () => this.release(file);
    return true;
  }

  release(file: OpenFile): void {
    if (this.#held.delete(file)) this.#released.notify();
  }

  nextRelease(): Promise<void> {
    return this.#released.next();
  }
}
