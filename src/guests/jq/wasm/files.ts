import type { Bytes } from "../../../base/bytes.ts";
import type { Errno } from "../../../kernel/errno.ts";
import type { Call, Reply, Request } from "../protocol.ts";
import type { Heap } from "./heap.ts";

/** WASI's numbers for errors. */
export const ERRNO = {
  EACCES: 2,
  EBADF: 8,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOTDIR: 54,
  ENOTTY: 59,
  ESPIPE: 70,
};

const NUMBERS: Partial<Record<Errno, number>> = ERRNO;
const OUTPUT_BATCH = 32 * 1024;
const STAT_SIZE = 96;

/** The system calls on files. Reads and writes are batched, since each call to the process takes a round trip. */
export class Files {
  readonly #heap: Heap;
  readonly #exchange: (request: Request) => Reply;
  readonly #open = new Map<number, { unread: Bytes; directory?: boolean }>([[0, { unread: "" }]]);
  #output: Bytes = "";
  /** With `--unbuffered`, output is passed on as it is made. */
  unbuffered = false;

  constructor(heap: Heap, exchange: (request: Request) => Reply) {
    this.#heap = heap;
    this.#exchange = exchange;
  }

  call(call: Call): Reply {
    const output = this.#output;
    this.#output = "";
    return this.#exchange({ output, call });
  }

  open(path: number): number {
    const { error, fd = 0, directory } = this.call({ name: "open", path: this.#heap.string(path) });
    if (error) return -numberOf(error);
    this.#open.set(fd, { unread: "", directory });
    return fd;
  }

  close(fd: number): number {
    if (fd > 2 && this.#open.delete(fd)) this.call({ name: "close", fd });
    return 0;
  }

  stat(path: number, result: number): number {
    const { error, directory } = this.call({ name: "stat", path: this.#heap.string(path) });
    return error ? -numberOf(error) : this.#describe(result, directory);
  }

  fstat(fd: number, result: number): number {
    return this.#describe(result, this.#open.get(fd)?.directory);
  }

  /** jq asks only whether something is a directory. */
  #describe(result: number, directory: boolean | undefined): number {
    this.#heap.bytes.fill(0, result, result + STAT_SIZE);
    this.#heap.setInts(result + 4, [directory ? 0o40755 : 0o100644]);
    return 0;
  }

  read(fd: number, vectors: number, count: number, result: number): number {
    const heap = this.#heap;
    const file = this.#open.get(fd);
    if (!file) return ERRNO.EBADF;
    if (file.unread === "") {
      const { error, data = "" } = this.call({ name: "read", fd });
      if (error) return numberOf(error);
      file.unread = data;
    }
    let total = 0;
    for (let at = vectors; at < vectors + 8 * count; at += 8) {
      total += heap.bytes.write(file.unread.slice(total, total + heap.int(at + 4)), heap.int(at), "latin1");
    }
    file.unread = file.unread.slice(total);
    heap.setInts(result, [total]);
    return 0;
  }

  write(fd: number, vectors: number, count: number, result: number): number {
    const heap = this.#heap;
    let data = "";
    for (let at = vectors; at < vectors + 8 * count; at += 8) {
      data += heap.bytes.toString("latin1", heap.int(at), heap.int(at) + heap.int(at + 4));
    }
    if (fd === 2) this.call({ name: "warn", data });
    else this.#output += data;
    if (this.#output.length >= (this.unbuffered ? 1 : OUTPUT_BATCH)) this.call({ name: "flush" });
    heap.setInts(result, [data.length]);
    return 0;
  }
}

function numberOf(error: Errno): number {
  return NUMBERS[error] ?? ERRNO.EIO;
}
