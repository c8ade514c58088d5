import {
  closeSync,
  fstatSync,
  fsync,
  ftruncateSync,
  openSync,
  type PathLike,
  readFileSync,
  readSync,
  writeSync,
} from "node:fs";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { OpenFlags, Stat } from "../../kernel/filesystem.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Platform } from "../../kernel/platform.ts";
import { type Handle, RegularFile } from "../../kernel/regular-file.ts";
import { hostCall, tryHost } from "./errors.ts";
import { reserve } from "./reservation.ts";
import { toStat } from "./stat.ts";

/** Every read is turned into a string before the next begins, so all can pass through one buffer. */
export const SCRATCH = Buffer.allocUnsafeSlow(CHUNK_SIZE);

/** Gives all of a file unless it fills a chunk, and closes it. */
export function readIfShort(fd: number): Bytes | undefined {
  try {
    for (let size = 0; size < CHUNK_SIZE; ) {
      const length = readSync(fd, SCRATCH, size, CHUNK_SIZE - size, size);
      if (length === 0) return SCRATCH.toString("latin1", 0, size);
      size += length;
    }
  } finally {
    closeSync(fd);
  }
}

/** A regular file of the host. A program can inherit it, and then shares its position with the shell. */
export class HostFile extends RegularFile {
  readonly #handle: HostHandle;

  constructor(fd: number, path: PathLike, flags: OpenFlags, platform: Platform) {
    const handle = new HostHandle(fd, path, flags, platform);
    super(handle, flags);
    this.#handle = handle;
  }

  override stat(): Stat {
    return this.#handle.stat();
  }

  override reserve(): Promise<(() => void) | undefined> {
    return reserve(this.stat());
  }

  /** The descriptor, set to the file's position; undefined if it cannot be brought there. */
  lend(): number | undefined {
    this.catchUp();
    return tryHost(() => this.#handle.lendAt(this.position));
  }

  /** Moves on to where a program has left the descriptor. */
  catchUp(): void {
    const position = tryHost(() => this.#handle.movedTo());
    if (position !== undefined) this.seek(position);
  }
}

/** Node has no `lseek`. The descriptor's own offset moves only by reading and writing, so it is tracked here. */
class HostHandle implements Handle {
  readonly #path: PathLike;
  readonly #flags: OpenFlags;
  readonly #platform: Platform;
  #fd: number;
  #offset = 0;
  #lent = false;

  constructor(fd: number, path: PathLike, flags: OpenFlags, platform: Platform) {
    this.#fd = fd;
    this.#path = path;
    this.#flags = flags;
    this.#platform = platform;
  }

  read(position: number, size: number): Bytes {
    const length = hostCall(() => readSync(this.#fd, SCRATCH, 0, Math.min(size, CHUNK_SIZE), position));
    return SCRATCH.toString("latin1", 0, length);
  }

  write(position: number | "end", data: Bytes): number {
    // Writing at the descriptor's own offset lands after whatever a program that shares it has written meanwhile.
    const inOrder = position === "end" || position === this.#offset;
    const buffer = toBuffer(data);
    for (let done = 0; done < buffer.length; ) {
      done += hostCall(() => writeSync(this.#fd, buffer, done, buffer.length - done, inOrder ? null : position + done));
    }
    if (!inOrder) return position + data.length;
    this.#offset = position === "end" ? this.stat().size : position + data.length;
    return this.#offset;
  }

  /** A slow disk must not hold up the thread. */
  sync(): Promise<void> {
    return new Promise<Error | null>((resolve) => fsync(this.#fd, resolve)).then((error) =>
      hostCall(() => {
        if (error) throw error;
      }),
    );
  }

  truncate(size: number): void {
    hostCall(() => ftruncateSync(this.#fd, size));
  }

  stat(): Stat {
    return toStat(hostCall(() => fstatSync(this.#fd)));
  }

  close(): void {
    tryHost(() => closeSync(this.#fd));
  }

  lendAt(position: number): number | undefined {
    if (position < this.#offset && !this.#reopen()) return undefined;
    if (position > this.#offset) this.#offset += this.#skip(position - this.#offset);
    this.#lent = true;
    return position === this.#offset ? this.#fd : undefined;
  }

  /** The descriptor's offset, if a program has changed it. */
  movedTo(): number | undefined {
    if (!this.#lent) return undefined;
    const before = this.#offset;
    let found: number;
    if (this.#platform.procfs) {
      found = Number.parseInt(readFileSync(`/proc/self/fdinfo/${this.#fd}`, "latin1").slice("pos:".length), 10);
      this.#offset = found;
    } else {
      // The only other way to learn an offset is to count the bytes that follow it.
      this.#offset = this.stat().size;
      found = this.#offset - (this.#flags.read ? this.#skip(Infinity) : 0);
      this.#lent = false;
    }
    return found === before ? undefined : found;
  }

  #skip(count: number): number {
    let skipped = 0;
    for (let length = -1; length !== 0 && skipped < count; skipped += length) {
      length = readSync(this.#fd, SCRATCH, 0, Math.min(count - skipped, CHUNK_SIZE), null);
    }
    return skipped;
  }

  /** Rewinds, by opening the same file anew. */
  #reopen(): boolean {
    if (!this.#flags.read || this.#flags.append) return false;
    const path = this.#platform.procfs ? `/proc/self/fd/${this.#fd}` : this.#path;
    const fd = openSync(path, this.#flags.write ? "r+" : "r");
    const [fresh, old] = [fstatSync(fd), this.stat()];
    const same = fresh.ino === old.ino && fresh.dev === old.dev;
    closeSync(same ? this.#fd : fd);
    if (same) [this.#fd, this.#offset] = [fd, 0];
    return same;
  }
}
