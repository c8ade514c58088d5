import { Buffer } from "#runtime/buffer";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { Timer } from "../../base/timers.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import type { Handle } from "../../kernel/regular-file.ts";
import { Queue } from "../queue.ts";
import type { VolumeCaller } from "./caller.ts";

/** A file that stays open, such as a job's log, is written back this long after a write, for each MiB that takes. */
const WRITE_BACK_MS = 1000;
const MIB = 1024 * 1024;

/**
 * The contents of a volume's file, shared by all who have it open. The first write after an opening goes to the volume
 * at once, so that `echo … >> file` fails where the volume refuses. Later ones are written back at `save` or `close`.
 */
export class OpenCopy implements Handle {
  /** Undefined once the file has been removed. */
  path: Bytes | undefined;
  #stat: Stat;
  readonly #caller: VolumeCaller;
  readonly #meter: MemoryMeter;
  readonly #onIdle: () => void;
  readonly #queue = new Queue();
  #buffer = Buffer.alloc(0);
  #size = 0;
  #changedAt: number | undefined;
  #users = 0;
  #isFirstWrite = true;
  #mayBeStale = false;
  /** Where the first byte lies that the volume lacks. */
  #unsavedFrom = Infinity;
  /** The size of the file in the volume, or undefined after a write to it has failed. */
  #savedSize: number | undefined;
  #saving: Promise<void> | undefined;
  #timer: Timer | undefined;

  /** `onIdle` is called whenever nobody has it open any more, and nothing is left to write. */
  constructor(path: Bytes, stat: Stat, data: Uint8Array, caller: VolumeCaller, meter: MemoryMeter, onIdle: () => void) {
    this.path = path;
    this.#stat = stat;
    this.#caller = caller;
    this.#meter = meter;
    this.#onIdle = onIdle;
    this.#put(data, 0);
    this.#savedSize = data.length;
  }

  get isIdle(): boolean {
    return this.#users === 0;
  }

  /** Whether the volume is known to hold the same contents. */
  get isSaved(): boolean {
    return this.#savedSize === this.#size && this.#unsavedFrom === Infinity;
  }

  /** What has become of the file since the volume last described it. */
  get changes(): { size: number; mtimeMs: number } | undefined {
    return this.#changedAt === undefined ? undefined : { size: this.#size, mtimeMs: this.#changedAt };
  }

  /** The volume is about to be asked again, and its answer holds unless it lacks some of the writes. */
  forgetChanges(): void {
    if (this.isSaved) this.#changedAt = undefined;
  }

  /** The app may have changed the file. */
  distrust(): void {
    this.#mayBeStale = true;
    this.forgetChanges();
  }

  /** For a new opening, which must see what the app has written while another kept the file open. */
  refresh(stat: Stat, read: () => Promise<Uint8Array>): Promise<void> | undefined {
    if (!this.#mayBeStale) return undefined;
    return this.#change(async () => {
      if (!this.#mayBeStale || !this.isSaved) return;
      const data = await read();
      this.#resize(data.length);
      this.#buffer.set(data);
      this.#size = this.#savedSize = data.length;
      this.#stat = stat;
      this.#changedAt = undefined;
      this.#mayBeStale = false;
    });
  }

  open(): this {
    this.#users++;
    this.#isFirstWrite = true;
    return this;
  }

  read(position: number, size: number): Bytes {
    return this.#buffer.toString("latin1", Math.min(position, this.#size), Math.min(position + size, this.#size));
  }

  write(position: number | "end", data: Bytes, willSave = false): Promise<number> {
    return this.#change(async () => {
      const start = position === "end" ? this.#size : position;
      const bytes = toBuffer(data);
      this.#meter.require(start + bytes.length - this.#size);
      const gathers = (willSave && !this.#isFirstWrite) || this.#unsavedFrom < Infinity;
      if (gathers) this.#gather(start);
      else if (start === this.#savedSize && this.#caller.has("appendFile")) await this.#append(new Uint8Array(bytes));
      else {
        const whole = this.#snapshot(Math.max(this.#size, start + bytes.length));
        whole.set(bytes, start);
        await this.#replace(whole);
      }
      this.#isFirstWrite = false;
      this.#put(bytes, start);
      this.#changedAt = Date.now();
      if (gathers && !willSave) await this.#writeBack();
      return start + bytes.length;
    });
  }

  /** A failure is reported to whoever calls this next, too, until a later write-back succeeds. */
  save(): Promise<void> | undefined {
    if (this.#unsavedFrom < Infinity) this.#saving = this.#change(() => this.#writeBack());
    return this.#saving;
  }

  truncate(size: number): Promise<void> {
    return this.#change(async () => {
      await this.#replace(this.#snapshot(size));
      this.#resize(size);
      this.#size = size;
      this.#changedAt = Date.now();
    });
  }

  stat(): Stat {
    return { ...this.#stat, size: this.#size, ...this.changes };
  }

  close(): void {
    // A writer who was stopped loses nothing. One who was not will hear of a failure from its own `save`.
    this.save()?.catch(() => undefined);
    this.#release();
  }

  /** Gives the memory back. */
  dispose(): void {
    clearTimeout(this.#timer);
    this.#resize(0);
  }

  #gather(start: number): void {
    this.#unsavedFrom = Math.min(this.#unsavedFrom, start);
    const share = this.#caller.has("appendFile") ? 1 : Math.ceil(this.#size / MIB);
    this.#timer ??= setTimeout(() => this.save()?.catch(() => undefined), WRITE_BACK_MS * share);
  }

  async #writeBack(): Promise<void> {
    const from = this.#unsavedFrom;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#unsavedFrom = Infinity;
    if (from === this.#savedSize && this.#caller.has("appendFile")) {
      await this.#append(new Uint8Array(this.#buffer.subarray(from, this.#size)));
    } else if (from < Infinity) await this.#replace(this.#snapshot(this.#size));
  }

  async #append(data: Uint8Array): Promise<void> {
    const size = (this.#savedSize ?? 0) + data.length;
    this.#savedSize = undefined;
    if (this.path) await this.#caller.call("appendFile", this.path, data);
    this.#savedSize = size;
  }

  async #replace(data: Uint8Array): Promise<void> {
    const size = data.length;
    this.#savedSize = undefined;
    if (this.path) await this.#caller.call("writeFile", this.path, data);
    this.#savedSize = size;
  }

  /** The copy outlives a writer who is stopped while the volume is at work. */
  #change<T>(change: () => Promise<T>): Promise<T> {
    this.#users++;
    return this.#queue.run(change).finally(() => this.#release());
  }

  #release(): void {
    if (--this.#users > 0) return;
    if (this.#unsavedFrom < Infinity) this.save()?.catch(() => undefined);
    else this.#onIdle();
  }

  #put(data: Uint8Array, position: number): void {
    const end = position + data.length;
    if (end > this.#buffer.length) this.#resize(Math.max(end, Math.floor(this.#buffer.length * 1.25)));
    this.#buffer.set(data, position);
    this.#size = Math.max(this.#size, end);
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
