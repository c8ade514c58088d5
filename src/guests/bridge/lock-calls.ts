import { SystemError } from "../../kernel/errno.ts";
import { FileLocks, lockScope } from "../../kernel/file-locks.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";

export type LockMode = "shared" | "exclusive" | "none";

interface RecordLock {
  readonly fd: number;
  readonly file: OpenFile;
  readonly scope: object;
  readonly inode: string;
  readonly mode: LockMode;
  readonly start: number;
  readonly end: number;
}

/** For one process. */
const MOST_LOCKS = 4096;
const BY_OWNER = new Map<Process, RecordLock[]>();
/** While this thread has any lock on a file of the host, no other gets one. Each entry ends that, for one inode. */
const RESERVED = new Map<string, () => void>();

/** The locks of fcntl(2), on a range of bytes. Each holds until its file is closed. */
export function lockCalls(owner: Process, onEnd: (cleanUp: () => void) => void) {
  onEnd(() => {
    BY_OWNER.delete(owner);
    endIdleReservations();
  });

  /** A length of 0 reaches past any end of the file. */
  const describe = async (fd: number, mode: LockMode, start: number, length: number): Promise<RecordLock> => {
    const file = owner.fds.get(fd);
    const { dev, ino } = await file.stat();
    const end = length === 0 ? Infinity : start + length;
    return { fd, file, scope: lockScope(owner.system, file), inode: `${dev}:${ino}`, mode, start, end };
  };

  const obstacle = (wanted: RecordLock): RecordLock | undefined =>
    [...BY_OWNER.keys()]
      .flatMap((other) => (other === owner ? [] : heldBy(other)))
      .find((lock) => overlap(lock, wanted) && (lock.mode === "exclusive" || wanted.mode === "exclusive"));

  return {
    /** Takes, changes or gives up a lock. It fails with EAGAIN if another process is in the way. */
    async lock(fd: number, mode: LockMode, start: number, length: number): Promise<void> {
      const wanted = await describe(fd, mode, start, length);
      if (mode !== "none" && wanted.file.isShared && !RESERVED.has(wanted.inode)) await reserve(wanted);
      const locks = heldBy(owner);
      if (mode !== "none" && (locks.length >= MOST_LOCKS || obstacle(wanted))) throw new SystemError("EAGAIN");
      const rest = locks.flatMap((lock) =>
        overlap(lock, wanted)
          ? [
              { ...lock, end: wanted.start },
              { ...lock, start: wanted.end },
            ].filter(({ start, end }) => start < end)
          : [lock],
      );
      BY_OWNER.set(owner, mode === "none" ? rest : [...rest, wanted]);
      endIdleReservations();
    },

    /** The other kind of lock, which the `flock` command takes too. It fails with EAGAIN if it would have to wait. */
    async flock(fd: number, mode: LockMode): Promise<void> {
      const file = owner.fds.get(fd);
      const locks = FileLocks.of(owner.system, file);
      if (mode === "none") locks.release(file);
      else if (!locks.tryAcquire(file, await file.stat(), mode)) throw new SystemError("EAGAIN");
    },

    async lockInTheWay(fd: number, mode: LockMode, start: number, length: number): Promise<LockMode> {
      return obstacle(await describe(fd, mode, start, length))?.mode ?? "none";
    },
  };
}

async function reserve({ file, inode }: RecordLock): Promise<void> {
  const release = await file.reserve?.();
  if (release) RESERVED.set(inode, release);
  else if (file.reserve && !RESERVED.has(inode)) throw new SystemError("EAGAIN");
}

function endIdleReservations(): void {
  for (const [inode, release] of RESERVED) {
    if ([...BY_OWNER.keys()].flatMap(heldBy).some((lock) => lock.inode === inode)) continue;
    RESERVED.delete(inode);
    release();
  }
}

function heldBy(owner: Process): RecordLock[] {
  return (BY_OWNER.get(owner) ?? []).filter(({ fd, file }) => owner.fds.find(fd) === file);
}

function overlap(a: RecordLock, b: RecordLock): boolean {
  return a.scope === b.scope && a.inode === b.inode && a.start < b.end && b.start < a.end;
}
