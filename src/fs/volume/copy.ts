import { Buffer } from "#runtime/buffer";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import type { Handle } from "../../kernel/regular-file.ts";
import { Queue } from "../queue.ts";
import type { VolumeCaller } from "./caller.ts";

/** A larger file is handed over whole only once this share of it is new, or writing it would take quadratic time. */
const ALWAYS_SAVED_SIZE = 128 * 1024;
const UNSAVED_SHARE = 1 / 2;

/**
 * The contents of a volume's file while it is open, shared by all who have it so.
 * A change goes to the volume first, so that its failure is the write's, unless the writer will ask for a `save`.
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
  #unsavedBytes = 0;
  #saving: Promise<void> | undefined;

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

  write(position: number | "end", data: Bytes, willSave = false): Promise<number> {
    return this.#change(async () => {
      const start = position === "end" ? this.#size : position;
      const bytes = toBuffer(data);
      if (this.path && start === this.#size && this.#unsavedBytes === 0 && this.#caller.has("appendFile")) {
        this.#meter.require(bytes.length);
        await this.#caller.call("appendFile", this.path, new Uint8Array(bytes));
      } else if (willSave && this.#mayGather(bytes.length)) {
        this.#unsavedBytes += bytes.length;
      } else if (this.path) {
        const whole = this.#snapshot(Math.max(this.#size, start + bytes.length));
        whole.set(bytes, start);
        await this.#caller.call("writeFile", this.path, whole);
        this.#unsavedBytes = 0;
      }
      this.fill(bytes, start);
      return start + bytes.length;
    });
  }

  save(): Promise<void> | undefined {
    if (this.#unsavedBytes === 0) return this.#saving;
    this.#unsavedBytes = 0;
    this.#saving = this.#change(async () => {
      if (this.path) await this.#caller.call("writeFile", this.path, this.#snapshot(this.#size));
    });
    return this.#saving;
  }

  truncate(size: number): Promise<void> {
    return this.#change(async () => {
      if (this.path) await this.#caller.call("writeFile", this.path, this.#snapshot(size));
      this.#resize(size);
      this.#size = size;
    });
  }

  /** The size, while the volume has an older one. */
  get unsavedSize(): number | undefined {
    return this.#unsavedBytes > 0 ? this.#size : undefined;
  }

  stat(): Stat {
    return { ...this.#stat, size: this.#size };
  }

  close(): void {
    // A writer who was stopped loses nothing. One who was not will hear of a failure from its own `save`.
    if (this.#users === 1 && this.#unsavedBytes > 0) this.save()?.catch(() => undefined);
    if (--this.#users > 0) return;
    this.#resize(0);
    this.#onClose();
  }

  #mayGather(size: number): boolean {
    return this.#size > ALWAYS_SAVED_SIZE && this.#unsavedBytes + size < this.#size * UNSAVED_SHARE;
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
