import { SystemError } from "../../kernel/errno.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { System } from "../../kernel/system.ts";

export type LockMode = "shared" | "exclusive" | "none";

interface RecordLock {
  readonly owner: Process;
  readonly fd: number;
  readonly file: OpenFile;
  readonly inode: string;
  readonly mode: LockMode;
  readonly start: number;
  readonly end: number;
}

const MOST_LOCKS = 4096;
const BY_SYSTEM = new WeakMap<System, RecordLock[]>();

/** The locks of fcntl(2), on a range of bytes. They hold among a session's processes, until the file is closed. */
export function lockCalls(owner: Process) {
  const held = (): RecordLock[] =>
    (BY_SYSTEM.get(owner.system) ?? []).filter(
      (lock) => !lock.owner.ended && lock.owner.fds.find(lock.fd) === lock.file,
    );

  /** A length of 0 reaches past any end of the file. */
  const describe = async (fd: number, mode: LockMode, start: number, length: number): Promise<RecordLock> => {
    const file = owner.fds.get(fd);
    const { dev, ino } = await file.stat();
    return { owner, fd, file, inode: `${dev}:${ino}`, mode, start, end: length === 0 ? Infinity : start + length };
  };

  return {
    /** Takes, changes or gives up a lock. It fails with EAGAIN if another process is in the way. */
    async lock(fd: number, mode: LockMode, start: number, length: number): Promise<void> {
      const wanted = await describe(fd, mode, start, length);
      const locks = held();
      if (mode !== "none" && (locks.length >= MOST_LOCKS || locks.some((lock) => conflict(lock, wanted))))
        throw new SystemError("EAGAIN");
      const rest = locks.flatMap((lock) =>
        lock.owner === owner && overlap(lock, wanted)
          ? [
              { ...lock, end: wanted.start },
              { ...lock, start: wanted.end },
            ].filter(({ start, end }) => start < end)
          : [lock],
      );
      BY_SYSTEM.set(owner.system, mode === "none" ? rest : [...rest, wanted]);
    },

    async lockInTheWay(fd: number, mode: LockMode, start: number, length: number): Promise<LockMode> {
      const wanted = await describe(fd, mode, start, length);
      return held().find((lock) => conflict(lock, wanted))?.mode ?? "none";
    },
  };
}

function overlap(a: RecordLock, b: RecordLock): boolean {
  return a.inode === b.inode && a.start < b.end && b.start < a.end;
}

function conflict(a: RecordLock, b: RecordLock): boolean {
  return a.owner !== b.owner && overlap(a, b) && (a.mode === "exclusive" || b.mode === "exclusive");
}
