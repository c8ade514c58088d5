import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import { SystemError } from "./errno.ts";
import { type FileKind, SANDBOX_UID, type Stat } from "./filesystem.ts";
import type { MemoryMeter } from "./memory.ts";

/** The size of a read, and the capacity of a pipe. */
export const CHUNK_SIZE = 64 * 1024;

/** Whoever blocks in a read or a write. `wait` rejects if they are stopped meanwhile, so nothing is consumed for them. */
export interface Waiter {
  wait<T>(promise: Promise<T>): Promise<T>;
}

/** A file, pipe end or device. Duplicated descriptors share one, and so share its position. It starts with one owner. */
export abstract class OpenFile {
  abstract readonly kind: FileKind;
  // These are set in the constructor. V8 is slow to define fields in a class that has many subclasses.
  /** Set while a host program is offered this file's bytes through a pipe. */
  declare standIn: OpenFile | undefined;
  /** The absolute path that it was opened by, which may name another file by now. */
  declare openedAt: Bytes | undefined;
  /** Set for a file in a writable mount of the host, which other sessions may be writing too. */
  declare isShared: boolean;
  /** Called once the last owner has let go. A lock on the file ends through it. */
  declare onClose: (() => void) | undefined;
  declare private owners: number;

  constructor() {
    this.standIn = this.openedAt = this.onClose = undefined;
    this.isShared = false;
    this.owners = 1;
  }

  /** Keeps Nacre's other threads and processes from reserving the file. Gives what ends that, or nothing if one has it. */
  reserve?(): Promise<(() => void) | undefined>;

  /** The file to read from: `standIn` if there is one, since that holds the next bytes, and otherwise this file. */
  get front(): OpenFile {
    return this.standIn?.front ?? this;
  }

  /** The file that a host program inherits in its place, where this one only wraps another. */
  get inheritable(): OpenFile {
    return this;
  }

  /** Gives up to `size` bytes, or "" at the end. */
  read(_size: number, _waiter: Waiter): Maybe<Bytes> {
    throw new SystemError("EBADF");
  }

  /** Hands back the unused end of the last read, for whoever reads next. */
  unread(_data: Bytes): void {}

  /** Whether a read would return at once. */
  get ready(): boolean {
    return true;
  }

  /** Waits until it is `ready`. Most files have no event for that, so one byte is read and handed back. */
  async whenReady(waiter: Waiter): Promise<void> {
    const data = await this.read(1, waiter);
    if (data !== "") this.unread(data);
  }

  /**
   * Takes all of `data`. A promise is back-pressure: wait for it before writing more.
   * A writer who says that it `willSave` lets a file that is costly to change gather its writes.
   */
  write(_data: Bytes, _waiter: Waiter, _willSave?: boolean): Maybe<void> {
    throw new SystemError("EBADF");
  }

  /** Whether `save` may have anything to do. */
  get gathersWrites(): boolean {
    return false;
  }

  /** Stores what has been gathered, or says why it could not be. It may be called after the file is closed. */
  save(_waiter: Waiter): Maybe<void> {}

  /** Has the host write the file to its disk, as fsync does. */
  sync(_waiter: Waiter): Maybe<void> {}

  /** Where the next read or write happens; undefined if the file cannot seek. */
  get position(): number | undefined {
    return undefined;
  }

  seek(_position: number): void {
    throw new SystemError("ESPIPE");
  }

  truncate(_size: number): Maybe<void> {
    throw new SystemError("EINVAL");
  }

  stat(): Maybe<Stat> {
    return syntheticStat(this.kind, 0o600);
  }

  retain(): this {
    this.owners++;
    return this;
  }

  release(): void {
    if (--this.owners !== 0) return;
    this.close();
    this.onClose?.();
  }

  /** Called once, when the last owner lets go. It must not throw. */
  protected close(): void {}
}

/** Describes something that is not stored anywhere: a pipe, a device, a built-in command. */
export function syntheticStat(kind: FileKind, mode: number, ino = 0): Stat {
  const now = Date.now();
  const owner = { uid: SANDBOX_UID, gid: SANDBOX_UID };
  return { kind, mode, size: 0, blocks: 0, nlink: 1, ...owner, dev: 0, ino, atimeMs: now, mtimeMs: now, ctimeMs: now };
}

/** Reads as the given bytes: a heredoc, or supplied stdin. */
export class Source extends OpenFile {
  readonly kind = "fifo";
  readonly #data: Bytes;
  readonly #meter: MemoryMeter | undefined;
  #at = 0;

  /** With a meter, the bytes count against it for as long as the file is open. */
  constructor(data: Bytes, meter?: MemoryMeter) {
    super();
    meter?.charge(data.length);
    this.#data = data;
    this.#meter = meter;
  }

  override read(size: number): Bytes {
    const chunk = this.#data.slice(this.#at, this.#at + size);
    this.#at += chunk.length;
    return chunk;
  }

  override unread(data: Bytes): void {
    this.#at -= data.length;
  }

  protected override close(): void {
    this.#meter?.charge(-this.#data.length);
  }
}

/** Hands what is written to a callback: a run's output, or a command substitution's. */
export class Sink extends OpenFile {
  readonly kind = "fifo";
  readonly #receive: (data: Bytes) => Maybe<void>;
  readonly #onClose: (() => void) | undefined;

  constructor(receive: (data: Bytes) => Maybe<void>, onClose?: () => void) {
    super();
    this.#receive = receive;
    this.#onClose = onClose;
  }

  override write(data: Bytes, waiter: Waiter): Maybe<void> {
    const backPressure = this.#receive(data);
    return backPressure && waiter.wait(backPressure);
  }

  protected override close(): void {
    this.#onClose?.();
  }
}

/** `/dev/null`, and the stdin of a run that was given none. */
export class NullDevice extends OpenFile {
  readonly kind = "character";

  override read(_size: number): Bytes {
    return "";
  }

  override write(): void {}

  override stat(): Stat {
    return syntheticStat(this.kind, 0o666, 2);
  }
}
