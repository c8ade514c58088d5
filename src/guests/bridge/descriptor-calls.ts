import type { Bytes } from "../../base/bytes.ts";
import { ensure, type Maybe } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { FileKind, OpenFlags } from "../../kernel/filesystem.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Process } from "../../kernel/process.ts";
import { terminalAt } from "../../kernel/terminal.ts";
import type { Interrupts } from "./interrupts.ts";

const FIRST_FILE = 3;
const LONGEST_READ = 1024 * 1024;

/** The system calls on descriptors. */
export function descriptorCalls(process: Process, interrupts: Interrupts) {
  const { fds } = process;

  /** Takes over the reference to `file`. */
  const install = (file: OpenFile, lowest = FIRST_FILE): number => {
    try {
      const fd = fds.lowestFree(lowest);
      fds.set(fd, file);
      return fd;
    } catch (error) {
      file.release();
      throw error;
    }
  };

  const read = (file: OpenFile, size: number): Maybe<Bytes> => {
    const length = Math.min(size, LONGEST_READ);
    if (file.front.ready) return process.readFrom(file, length);
    return interrupts.during((waiter) => file.front.read(length, waiter));
  };

  return {
    async open(path: Bytes, flags: OpenFlags): Promise<{ fd: number; kind: FileKind }> {
      const file = await process.fs.open(path, flags);
      return { fd: install(file), kind: file.kind };
    },

    async close(fd: number): Promise<void> {
      const file = fds.get(fd);
      try {
        await process.save(file);
      } finally {
        fds.set(fd, undefined);
      }
    },

    /** Gives up to `size` bytes, at most 1 MiB, or "" at the end. */
    read: (fd: number, size: number) => read(fds.get(fd), size),
    /** The same, but it takes all that is at hand, and says if that reached the end, which saves a round trip. */
    async readAhead(fd: number, size: number): Promise<{ data: Bytes; isEnd: boolean }> {
      const file = fds.get(fd);
      const wanted = Math.min(size, LONGEST_READ);
      let data = "";
      while (data.length < wanted && (data === "" || file.front.ready)) {
        const chunk = await read(file, wanted - data.length);
        if (chunk === "") return { data, isEnd: true };
        data += chunk;
      }
      return { data, isEnd: false };
    },
    write: (fd: number, data: Bytes) => process.writeTo(fds.get(fd), data),

    /** These two leave the file's position where it was. */
    readAt: (fd: number, size: number, position: number) => at(fds.get(fd), position, (file) => read(file, size)),
    writeAt: (fd: number, data: Bytes, position: number) =>
      at(fds.get(fd), position, (file) => process.writeTo(file, data)),

    /**
     * Writes to a pipe without waiting for its reader, so that a guest can feed a child while it reads the child's
     * output. The data counts against the memory limit until it is taken. If nobody ever reads it, it is dropped.
     */
    writeBehind(fd: number, data: Bytes): void {
      const file = fds.get(fd);
      if (file.kind !== "fifo") throw new SystemError("EINVAL");
      process.hold(data.length);
      const writing = ensure(
        () => file.write(data, process),
        () => process.hold(-data.length),
      );
      writing?.catch(() => undefined);
    },

    /** Gives the new position. */
    async seek(fd: number, offset: number, from: "start" | "current" | "end"): Promise<number> {
      const file = fds.get(fd);
      if (file.position === undefined) throw new SystemError("ESPIPE");
      const position = offset + (from === "start" ? 0 : from === "current" ? file.position : (await file.stat()).size);
      if (position < 0 || !Number.isSafeInteger(position)) throw new SystemError("EINVAL");
      file.seek(position);
      return position;
    },

    truncate: (fd: number, size: number) => fds.get(fd).truncate(size),
    fstat: (fd: number) => fds.get(fd).stat(),
    isatty: (fd: number) => terminalAt(process, fd) !== undefined,
    setRawMode: (fd: number, isRaw: boolean) => terminalAt(process, fd)?.setMode({ echo: !isRaw, canonical: !isRaw }),
    /** Whether somebody may read each line as it is written: on a terminal, or as a background job's output. */
    isWatched: (fd: number) => terminalAt(process, fd) !== undefined || fds.get(fd) === process.run.jobOutput,
    /** Stores the writes that a mount has gathered. */
    sync: (fd: number) => process.save(fds.get(fd)),

    /** The absolute path that the file was opened by. */
    pathOf(fd: number): Bytes {
      const { openedAt } = fds.get(fd);
      if (openedAt === undefined) throw new SystemError("EINVAL");
      return openedAt;
    },

    /** Gives the first free descriptor from `lowest` on. */
    dup: (fd: number, lowest: number) => install(fds.get(fd).retain(), lowest),
    dup2: (fd: number, target: number) => fds.set(target, fds.get(fd).retain()),

    pipe(): [reader: number, writer: number] {
      const { reader, writer } = createPipe();
      return [install(reader), install(writer)];
    },

    /**
     * Waits until one of `readers` can be read at once, and gives those that can. It gives none once `timeoutMs` has
     * passed, which null never does. With no descriptors, it sleeps.
     */
    async poll(readers: readonly number[], timeoutMs: number | null): Promise<number[]> {
      const files = readers.map((fd) => fds.get(fd).front);
      const readable = new Set(files.filter((file) => file.ready));
      if (readable.size === 0 && timeoutMs !== 0) {
        await interrupts.during((waiter) => {
          const watch = (file: OpenFile): Promise<unknown> => file.whenReady(waiter).then(() => readable.add(file));
          return waiter.wait(Promise.race([...new Set(files)].map(watch)));
        }, timeoutMs);
      }
      return readers.filter((_, index) => readable.has(files[index]));
    },
  };
}

function at<T>(file: OpenFile, position: number, act: (file: OpenFile) => Maybe<T>): Maybe<T> {
  const before = file.position;
  if (before === undefined) throw new SystemError("ESPIPE");
  file.seek(position);
  return ensure(
    () => act(file),
    () => file.seek(before),
  );
}
