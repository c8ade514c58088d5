import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { FileKind, OpenFlags, Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";

const FIRST_FILE = 3;

/** All that a guest can do. Each call acts as the guest's process, on its descriptors and under its limits. */
export class SystemCalls {
  readonly #process: Process;

  constructor(process: Process) {
    this.#process = process;
  }

  /** Carries the output that waits. A guest that computes for long also calls it, so that it can be stopped. */
  flush(): void {}

  /** Counts more of the guest's memory against the session's limit. If it does not fit, the run is halted. */
  grow(size: number): void {
    this.#process.hold(Math.max(0, size));
  }

  async open(path: Bytes, flags: OpenFlags): Promise<{ fd: number; kind: FileKind }> {
    const { fds, fs } = this.#process;
    const fd = fds.lowestFree(FIRST_FILE);
    const file = await fs.open(path, flags);
    fds.set(fd, file);
    return { fd, kind: file.kind };
  }

  async close(fd: number): Promise<void> {
    const { fds } = this.#process;
    try {
      await this.#process.save(fds.get(fd));
    } finally {
      fds.set(fd, undefined);
    }
  }

  /** Gives "" at the end. */
  read(fd: number, size: number): Maybe<Bytes> {
    return this.#process.readFrom(this.#process.fds.get(fd), size);
  }

  write(fd: number, data: Bytes): Maybe<void> {
    return this.#process.writeTo(this.#process.fds.get(fd), data);
  }

  stat(path: Bytes): Promise<Stat> {
    return this.#process.fs.stat(path);
  }
}
