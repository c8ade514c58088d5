import type { Bytes } from "../../base/bytes.ts";
import { hasCode } from "../../kernel/errno.ts";
import type { Heap } from "./heap.ts";
import type { Kernel } from "./kernel.ts";

const [GETLK, SETLK, SETLKW] = [12, 13, 14];
export const LOCK_COMMANDS = [GETLK, SETLK, SETLKW];
/** The values of `l_type`. */
const MODES = ["shared", "exclusive", "none"] as const;
const RETRY_MS = 5;
const WAL_PATIENCE_MS = 5000;

/** The commands of `fcntl` that take a `struct flock`. */
export function recordLock(
  kernel: Kernel,
  heap: Heap,
  fd: number,
  path: Bytes | undefined,
  command: number,
  at: number,
): void {
  const range = [MODES[heap.bytes.readInt16LE(at)], heap.long(at + 8), heap.long(at + 16)] as const;
  const take = (patienceMs: number, ...wanted: typeof range): void => {
    for (let waited = 0; ; waited += RETRY_MS) {
      try {
        kernel.call("lock", fd, ...wanted);
        return;
      } catch (error) {
        if (!hasCode(error, "EAGAIN") || waited >= patienceMs) throw error;
      }
      kernel.call("poll", [], RETRY_MS);
    }
  };
  // SQLite maps the index of a write-ahead log, and a mapped file is a copy. So one process at a time has the index.
  if (path?.endsWith("-shm")) take(WAL_PATIENCE_MS, "exclusive", 0, 0);
  else if (command !== GETLK) take(command === SETLKW ? Infinity : 0, ...range);
  if (command === GETLK) heap.bytes.writeInt16LE(MODES.indexOf(kernel.call("lockInTheWay", fd, ...range)), at);
}
