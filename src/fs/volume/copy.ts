import { Buffer } from "node:buffer";
import { type Bytes, toBuffer } from "../../kernel/bytes.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import type { Handle } from "../../kernel/regular-file.ts";
import { Queue } from "../queue.ts";
import type { VolumeCaller } from "./caller.ts";

/**
 * The contents of a volume's file while it is open, shared by all who have it so.
 * A change goes to the volume first, so that its failure is the write's, and nothing is left to save at the end.
 */
export class OpenCopy implements Handle {
  /** Undefined once the file has been removed. */
  path: Bytes | undefined;
  readonly #stat: Stat;
  readonly #caller: VolumeCaller;
  readonly #meter: MemoryMeter;
  readonly #onClose: () => void;
  readonly #queue = new Queue();
  #buffer = Buffer.alloc(0);
  #size = 0;
  #users = 0;

  constructor(path: Bytes, stat: Stat, caller: VolumeCaller, meter: MemoryMeter, onClose: () => void) {
    this.path = path;
    this.#stat = stat;
    this.#caller = caller;
    this.#meter = meter;
    this.#onClose = onClose;
  }

  /** Takes in what the volume holds. */
  fill(data: Uint8Array, position = 0): void {
    const end = position + data.length;
    if (end > this.#buffer.length) this.#resize(Math.max(end, Math.floor(this.#buffer.length * 1.25)));
    this.#buffer.set(data, position);
    this.#size = Math.max(this.#size, end);
  }

  retain(): this {
    this.#users++;
    return this;
  }

  read(position: number, size: number): Bytes {
    return this.#buffer.toString("latin1", Math.min(position, this.#size), Math.min(position + size, this.#size));
  }

  write(position: number | "end", data: Bytes): Promise<number> {
    return this.#change(async () => {
      const start = position === "end" ? this.#size : position;
      const bytes = toBuffer(data);
      if (this.path && start === this.#size && this.#caller.has("appendFile")) {
        this.#meter.require(bytes.length);
        await this.#caller.call("appendFile", this.path, new Uint8Array(bytes));
      } else if (this.path) {
        const whole = this.#snapshot(Math.max(this.#size, start + bytes.length));
        whole.set(bytes, start);
        await this.#caller.call("writeFile", this.path, whole);
      }
      this.fill(bytes, start);
      return start + bytes.length;
    });
  }

  truncate(size: number): Promise<void> {
    return this.#change(async () => {
      if (this.path) await this.#caller.call("writeFile", this.path, this.#snapshot(size));
      this.#resize(size);
      this.#size = size;
    });
  }

  stat(): Stat {
    return { ...this.#stat, size: this.#size };
  }

  close(): void {
    if (--this.#users > 0) return;
    this.#resize(0);
    this.#onClose();
  }

  /** The copy outlives a writer who is stopped while the volume is at work. */
  #change<T>(change: () => Promise<T>): Promise<T> {
    this.retain();
    return this.#queue.run(change).finally(() => this.close());
  }

  #snapshot(size: number): Uint8Array {
    this.#meter.require(size - this.#size);
    const snapshot = new Uint8Array(size);
    this.#buffer.copy(snapshot);
    return snapshot;
  }

  #resize(capacity: number): void {
    this.#meter.charge(capacity - this.#buffer.length);
    const resized = Buffer.alloc(capacity);
    this.#buffer.copy(resized);
    this.#buffer = resized;
  }
}
