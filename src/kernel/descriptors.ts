import { SystemError } from "./errno.ts";
import type { OpenFile } from "./open-file.ts";

const MAX_DESCRIPTORS = 1024;

/** A process's open files by number. The table owns one reference to each. */
export class DescriptorTable {
  #files: (OpenFile | undefined)[];

  /** Takes over the caller's references. */
  constructor(files: (OpenFile | undefined)[] = []) {
    this.#files = files;
  }

  find(fd: number): OpenFile | undefined {
    return this.#files[fd];
  }

  get(fd: number): OpenFile {
    const file = this.#files[fd];
    if (!file) throw new SystemError("EBADF");
    return file;
  }

  /** Takes over the caller's reference to `file`, and hands the caller the one that it displaced. */
  swap(fd: number, file: OpenFile | undefined): OpenFile | undefined {
    if (fd >= MAX_DESCRIPTORS) {
      if (!file) return undefined;
      file.release();
      throw new SystemError("EBADF");
    }
    const displaced = this.#files[fd];
    this.#files[fd] = file;
    return displaced;
  }

  /** Takes over the caller's reference to `file`, and closes what was there. */
  set(fd: number, file: OpenFile | undefined): void {
    this.swap(fd, file)?.release();
  }

  lowestFree(from: number): number {
    let fd = from;
    while (this.#files[fd]) fd++;
    if (fd >= MAX_DESCRIPTORS) throw new SystemError("EMFILE");
    return fd;
  }

  holds(file: OpenFile): boolean {
    return this.#files.includes(file);
  }

  numbers(): number[] {
    return this.#files.flatMap((file, fd) => (file ? [fd] : []));
  }

  fork(): DescriptorTable {
    return new DescriptorTable(this.#files.map((file) => file?.retain()));
  }

  closeAll(): void {
    const files = this.#files;
    this.#files = [];
    for (const file of files) file?.release();
  }
}
