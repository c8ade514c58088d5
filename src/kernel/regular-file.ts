import type { Bytes } from "../base/bytes.ts";
import { andThen, type Maybe } from "../base/maybe.ts";
import { SystemError } from "./errno.ts";
import type { OpenFlags, Stat } from "./filesystem.ts";
import { OpenFile, type Waiter } from "./open-file.ts";

/** A store's grip on the contents of one file. */
export interface Handle {
  read(position: number, size: number): Maybe<Bytes>;
  /** Writes at `position`, or at the end, and gives the position after the data. */
  write(position: number | "end", data: Bytes, willSave?: boolean): Maybe<number>;
  /** Present where writes may be gathered. */
  save?(): Maybe<void>;
  /** fsync(2). Only stores on a disk have it. */
  sync?(): Maybe<void>;
  truncate(size: number): Maybe<void>;
  stat(): Maybe<Stat>;
  close(): void;
}

/** A handle with a position. */
export class RegularFile extends OpenFile {
  readonly kind = "file";
  readonly flags: OpenFlags;
  readonly #handle: Handle;
  #position = 0;
  /** The bytes at the position, where they are known: `while read` would fetch a chunk for each line otherwise. */
  #ahead: Bytes = "";

  constructor(handle: Handle, flags: OpenFlags) {
    super();
    this.#handle = handle;
    this.flags = flags;
  }

  override read(size: number, waiter: Waiter): Maybe<Bytes> {
    if (!this.flags.read) throw new SystemError("EBADF");
    const chunk = this.#ahead === "" ? this.#handle.read(this.#position, size) : this.#ahead.slice(0, size);
    return andThen(stoppable(chunk, waiter), (data) => {
      this.#ahead = this.#ahead.slice(data.length);
      this.#position += data.length;
      return data;
    });
  }

  override unread(data: Bytes): void {
    this.#ahead = data + this.#ahead;
    this.#position -= data.length;
  }

  override write(data: Bytes, waiter: Waiter, willSave?: boolean): Maybe<void> {
    if (!this.flags.write) throw new SystemError("EBADF");
    const written = this.#handle.write(this.flags.append ? "end" : this.#position, data, willSave);
    return andThen(stoppable(written, waiter), (end) => this.seek(end));
  }

  override get gathersWrites(): boolean {
    return this.#handle.save !== undefined;
  }

  override save(waiter: Waiter): Maybe<void> {
    return stoppable(this.#handle.save?.(), waiter);
  }

  override sync(waiter: Waiter): Maybe<void> {
    return stoppable(this.#handle.sync?.(), waiter);
  }

  override get position(): number {
    return this.#position;
  }

  override seek(position: number): void {
    this.#ahead = "";
    this.#position = position;
  }

  override truncate(size: number): Maybe<void> {
    if (!this.flags.write) throw new SystemError("EINVAL");
    this.#ahead = "";
    return this.#handle.truncate(size);
  }

  override stat(): Maybe<Stat> {
    return this.#handle.stat();
  }

  protected override close(): void {
    this.#handle.close();
  }
}

/** Lets a time-out or a signal interrupt the wait, since an app's volume may never answer. */
function stoppable<T>(result: Maybe<T>, waiter: Waiter): Maybe<T> {
  return result instanceof Promise ? waiter.wait(result) : result;
}
