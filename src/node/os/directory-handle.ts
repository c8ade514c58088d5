import { closeSync, constants, openSync, readlinkSync } from "node:fs";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { DirectoryHandle } from "../../kernel/host-processes.ts";
import { tryHost } from "../files/errors.ts";

/** Linux's flag for opening a directory without reading it. Node has no name for it. */
const O_PATH = 0o10000000;

/** Linux says in `/proc` where an open directory is now, and adds " (deleted)" once it has been removed. */
export function openDirectoryHandle(path: Bytes): DirectoryHandle | undefined {
  const fd = tryHost(() => openSync(toBuffer(path), O_PATH | constants.O_DIRECTORY));
  if (fd === undefined) return undefined;
  const link = `/proc/${process.pid}/fd/${fd}`;
  let references = 1;
  // Asking costs as much as a `stat`, so the answer is kept until the shell next waits for anything outside.
  let current: Bytes | undefined;
  const forget = (): void => {
    current = undefined;
  };
  return {
    link,
    get path() {
      if (current === undefined) process.nextTick(forget);
      current ??= tryHost(() => readlinkSync(link, "latin1")) ?? path;
      return current;
    },
    get hasMoved() {
      return this.path !== path;
    },
    retain() {
      references++;
      return this;
    },
    release() {
      if (--references === 0) closeSync(fd);
    },
  };
}
