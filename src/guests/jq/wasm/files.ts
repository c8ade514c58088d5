import { ByteBuffer } from "../../../base/byte-buffer.ts";
import type { Bytes } from "../../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../../base/maybe.ts";
import { type Errno, systemError } from "../../../kernel/errno.ts";
import type { FileKind } from "../../../kernel/filesystem.ts";
import { type KernelClient, OUTPUT_BATCH } from "../../bridge/client.ts";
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
const READ_SIZE = 256 * 1024;
const STAT_SIZE = 96;

interface OpenFile {
  unread: Bytes;
  /** The kernel has said that nothing follows what is unread. */
  isAtEnd: boolean;
  readonly kind?: FileKind;
}

/** jq's system calls on files. It reads far ahead, since each call to the kernel takes a round trip. */
export class Files {
  readonly #heap: Heap;
  readonly #kernel: KernelClient;
  readonly #open = new Map<number, OpenFile>([[0, { unread: "", isAtEnd: false }]]);
  /** A regular file that jq has closed. The kernel hears of it only if another follows, since the end closes all. */
  #closed: number | undefined;
  missing: readonly Bytes[] = [];
  /** What goes to stdout with the next call. jq writes each line by itself. */
  readonly output = new ByteBuffer();
  /** With `--unbuffered`, output is passed on as it is made. */
  unbuffered = false;

  constructor(heap: Heap, kernel: KernelClient) {
    this.#heap = heap;
    this.#kernel = kernel;
  }

  open(path: number): Maybe<number> {
    return orErrno(-1, () =>
      andThen(this.#kernel.call("open", this.#heap.string(path), { read: true }), ({ fd, kind }) => {
        this.#open.set(fd, { unread: "", isAtEnd: false, kind });
        return fd;
      }),
    );
  }

  close(fd: number): Maybe<number> {
    const file = this.#open.get(fd);
    if (fd <= 2 || !file) return 0;
    this.#open.delete(fd);
    const closing = file.kind === "file" ? this.#closed : fd;
    if (file.kind === "file") this.#closed = fd;
    return closing === undefined ? 0 : andThen(this.#kernel.call("close", closing), () => 0);
  }

  stat(path: number, result: number): Maybe<number> {
    if (this.missing.includes(this.#heap.string(path))) return -ERRNO.ENOENT;
    return orErrno(-1, () =>
      andThen(this.#kernel.call("stat", this.#heap.string(path)), ({ kind }) =>
        this.#describe(result, kind === "directory"),
      ),
    );
  }

  fstat(fd: number, result: number): number {
    return this.#describe(result, this.#open.get(fd)?.kind === "directory");
  }

  /** jq asks only whether something is a directory. */
  #describe(result: number, isDirectory: boolean): number {
    this.#heap.bytes.fill(0, result, result + STAT_SIZE);
    this.#heap.setInts(result + 4, [isDirectory ? 0o40755 : 0o100644]);
    return 0;
  }

  read(fd: number, vectors: number, count: number, result: number): Maybe<number> {
    const heap = this.#heap;
    const file = this.#open.get(fd);
    if (!file) return ERRNO.EBADF;
    return orErrno(1, () =>
      andThen(file.unread || this.#readAhead(fd, file), (data) => {
        let total = 0;
        for (let at = vectors; at < vectors + 8 * count; at += 8) {
          total += heap.bytes.write(data.slice(total, total + heap.int(at + 4)), heap.int(at), "latin1");
        }
        file.unread = data.slice(total);
        heap.setInts(result, [total]);
        return 0;
      }),
    );
  }

  #readAhead(fd: number, file: OpenFile): Maybe<Bytes> {
    if (file.isAtEnd) return "";
    return andThen(this.#kernel.call("readAhead", fd, READ_SIZE), ({ data, isEnd }) => {
      file.isAtEnd = isEnd;
      return data;
    });
  }

  write(fd: number, vectors: number, count: number, result: number): Maybe<number> {
    const heap = this.#heap;
    const target = fd === 2 ? new ByteBuffer() : this.output;
    const before = target.length;
    for (let at = vectors; at < vectors + 8 * count; at += 8) {
      target.addRange(heap, heap.int(at), heap.int(at) + heap.int(at + 4));
    }
    heap.setInts(result, [target.length - before]);
    if (fd !== 2 && !this.unbuffered && target.length < OUTPUT_BATCH) return 0;
    const kernel = this.#kernel;
    return orErrno(1, () =>
      andThen(fd === 2 ? kernel.call("write", fd, target.take()) : kernel.call("flush"), () => 0),
    );
  }
}

/** A failure becomes its number: negative in Linux's calls, and positive in WASI's. */
function orErrno(sign: 1 | -1, call: () => Maybe<number>): Maybe<number> {
  return attempt(call, (error) => sign * (NUMBERS[systemError(error).code] ?? ERRNO.EIO));
}
