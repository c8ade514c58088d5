import { Condition } from "../base/maybe.ts";
import type { Stat } from "./filesystem.ts";
import type { OpenFile } from "./open-file.ts";
import type { System } from "./system.ts";

type LockMode = "shared" | "exclusive";

const ALL_SESSIONS = {};
const BY_SCOPE = new WeakMap<object, FileLocks>();

/**
 * Stands for those among whom a lock on `file` holds: all sessions of this thread if they can write to it, and
 * otherwise one. So sessions that only read the same directory of the host cannot hold each other up.
 */
export function lockScope(system: System, file: OpenFile): object {
  return file.isShared ? ALL_SESSIONS : system;
}

/** Advisory locks, as flock(2) has them: each belongs to an open file, and ends when that is closed. */
export class FileLocks {
  readonly #held = new Map<OpenFile, { readonly inode: string; readonly mode: LockMode }>();
  readonly #released = new Condition();

  static of(system: System, file: OpenFile): FileLocks {
    const scope = lockScope(system, file);
    const locks = BY_SCOPE.get(scope) ?? new FileLocks();
    BY_SCOPE.set(scope, locks);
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
