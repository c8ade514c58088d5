import { type Bytes, fromBuffer } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import type { Handle } from "../../kernel/regular-file.ts";
import { type VolumeCaller, volumeFault } from "./caller.ts";
import type { OpenCopy } from "./copy.ts";

/** A file that is no larger is read whole. */
export const FIRST_RANGE = 64 * 1024;
const LONGEST_RANGE = 4 * 1024 * 1024;

/** A large file that is only read, a range at a time. The ranges grow while the reader keeps going straight on. */
export class RangeReader implements Handle {
  readonly path: Bytes;
  readonly #stat: Stat;
  readonly #caller: VolumeCaller;
  readonly #meter: MemoryMeter;
  #start = 0;
  #data: Bytes = "";
  /** Those that still read from the volume. */
  readonly #readers: Set<RangeReader>;
  #copy: OpenCopy | undefined;

  constructor(path: Bytes, stat: Stat, caller: VolumeCaller, meter: MemoryMeter, readers: Set<RangeReader>) {
    this.path = path;
    this.#readers = readers.add(this);
    this.#stat = stat;
    this.#caller = caller;
    this.#meter = meter;
  }

  /** From now on it reads the copy, which follows the file as it is written, moved or removed. */
  switchTo(copy: OpenCopy): void {
    this.close();
    this.#copy = copy.open();
  }

  async read(position: number, size: number): Promise<Bytes> {
    if (this.#copy) return this.#copy.read(position, size);
    const end = this.#start + this.#data.length;
    if (position >= this.#start && position < end)
      return this.#data.slice(position - this.#start, position - this.#start + size);
    const wanted = Math.min(LONGEST_RANGE, this.#meter.limit / 8, position === end ? 4 * this.#data.length : 0);
    const length = Math.min(Math.max(FIRST_RANGE, Math.floor(wanted)), this.#stat.size - position);
    if (length <= 0) return "";
    const range = await this.#caller.call("readRange", this.path, position, length);
    if (!(range instanceof Uint8Array)) throw volumeFault("readRange", "gave no Uint8Array");
    const data = fromBuffer(range.subarray(0, length));
    if (this.#readers.has(this)) this.#hold(position, data);
    return data.slice(0, size);
  }

  write(): never {
    throw new SystemError("EBADF");
  }

  truncate(): never {
    throw new SystemError("EINVAL");
  }

  stat(): Stat {
    return this.#copy?.stat() ?? this.#stat;
  }

  close(): void {
    this.#readers.delete(this);
    this.#copy?.close();
    this.#hold(0, "");
  }

  #hold(start: number, data: Bytes): void {
    this.#meter.charge(data.length - this.#data.length);
    this.#start = start;
    this.#data = data;
  }
}
