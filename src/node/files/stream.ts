import { closeSync, constants, fstatSync, openSync, type PathLike, readSync, writeSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { isMainThread, workerData } from "node:worker_threads";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { Condition, type Maybe } from "../../base/maybe.ts";
import { startTimer } from "../../base/timers.ts";
import { hasCode, SystemError } from "../../kernel/errno.ts";
import type { FileKind, OpenFlags, Stat } from "../../kernel/filesystem.ts";
import { CHUNK_SIZE, OpenFile, type Waiter } from "../../kernel/open-file.ts";
import { errorCode, fromNodeError, hostCall, tryHost } from "./errors.ts";
import { SCRATCH } from "./file.ts";
import { toStat } from "./stat.ts";

const { O_RDONLY, O_WRONLY, O_RDWR } = constants;

/** For what the event loop cannot watch: a device, or the other end of a FIFO being opened. */
export const POLL_MS = 5;

/** How often a watched FIFO is also read. On macOS the event loop never reports that its last writer has gone. */
const FIFO_END_POLL_MS = 20;

/**
 * Whether a `Socket` can watch a descriptor. Under Bun and Deno it delivers nothing. A worker thread keeps a list of the
 * descriptors that it opens, and at its exit would close again those that a socket has closed. Those of
 * our own pool keep no such list.
 */
const CAN_WATCH = (isMainThread || workerData?.isNacrePool) && !process.versions.bun && !process.versions.deno;

/** For this long after bytes have moved, more are looked for at every turn of the event loop. */
const EAGER_MS = 0.5;

export function accessMode(flags: OpenFlags): number {
  return flags.write ? (flags.read ? O_RDWR : O_WRONLY) : O_RDONLY;
}

export interface StreamOrigin {
  readonly kind: FileKind;
  /** A path that opens the same pipe or device again. */
  readonly path: PathLike;
  /** Whether opening one end blocks until the other is open, as with a FIFO and unlike an unnamed pipe. */
  readonly named: boolean;
  readonly onClose?: () => void;
}

/** A pipe, FIFO or device of the host, over a non-blocking descriptor that it owns. */
export class HostStream extends OpenFile {
  readonly kind: FileKind;
  readonly flags: OpenFlags;
  readonly #fd: number;
  readonly #origin: StreamOrigin;
  readonly #arrived = new Condition();
  /** Taken from the descriptor, and not yet by a reader. */
  #ahead: Bytes = "";
  /** Node's only way to wait for a descriptor. It reads only while somebody waits, since a program may share the pipe. */
  #socket: Socket | undefined;
  readonly #watchable: boolean;
  #movedAt = 0;
  #closing = false;
  #listeners = 0;
  #hungUp = false;
  #backlog: Promise<void> | undefined;

  constructor(fd: number, flags: OpenFlags, origin: StreamOrigin) {
    super();
    this.kind = origin.kind;
    this.flags = flags;
    this.#fd = fd;
    this.#origin = origin;
    this.#watchable = origin.kind === "fifo" && CAN_WATCH;
  }

  /** A blocking descriptor for a program, which the caller closes. None while the program would miss bytes held here. */
  reopen(): number | undefined {
    if (this.#ahead !== "" || this.#backlog) return undefined;
    const { path, named } = this.#origin;
    const otherEnd = named ? tryHost(() => openSync(path, O_RDWR)) : undefined;
    if (named && otherEnd === undefined) return undefined;
    const fd = tryHost(() => openSync(path, accessMode(this.flags) | constants.O_NOCTTY));
    if (otherEnd !== undefined) closeSync(otherEnd);
    return fd;
  }

  /** A blocking descriptor for the other end of a pipe that is open for reading here. The caller closes it. */
  openWriter(): number | undefined {
    return tryHost(() => openSync(this.#origin.path, O_WRONLY));
  }

  /** Whether the event loop has seen the last writer go, and will watch for no other. */
  get hungUp(): boolean {
    return this.#hungUp;
  }

  override get ready(): boolean {
    const data = tryHost(() => this.readNow(1));
    if (data) this.unread(data);
    return data !== undefined;
  }

  override read(size: number, waiter: Waiter): Maybe<Bytes> {
    return this.readNow(size) ?? this.arrival(waiter).then(() => this.read(size, waiter));
  }

  /** Gives undefined where `read` would wait. */
  readNow(size: number): Bytes | undefined {
    if (this.#ahead !== "") {
      const chunk = this.#ahead.slice(0, size);
      this.#ahead = this.#ahead.slice(chunk.length);
      return chunk;
    }
    try {
      const length = readSync(this.#fd, SCRATCH, 0, Math.min(size, CHUNK_SIZE), null);
      this.#movedAt = performance.now();
      return SCRATCH.toString("latin1", 0, length);
    } catch (error) {
      if (errorCode(error) === "EAGAIN") return undefined;
      throw fromNodeError(error);
    }
  }

  override unread(data: Bytes): void {
    this.#ahead = data + this.#ahead;
    this.#arrived.notify();
  }

  /** Waits until a read is worth trying again. */
  async arrival(waiter: Waiter): Promise<void> {
    if (this.#ahead !== "") return;
    if (!this.#watchable || this.#hungUp) return waiter.wait(this.#pause());
    return this.#listen(waiter, this.#origin.named ? FIFO_END_POLL_MS : Infinity);
  }

  async #listen(waiter: Waiter, mostMs: number): Promise<void> {
    const socket = this.#watch();
    this.#listeners++;
    socket.resume();
    const timer = startTimer(mostMs, () => this.#arrived.notify());
    try {
      await waiter.wait(this.#arrived.next());
    } finally {
      clearTimeout(timer);
      if (--this.#listeners === 0) socket.pause();
    }
  }

  override write(data: Bytes, waiter: Waiter): Maybe<void> {
    const buffer = toBuffer(data);
    const done = this.#backlog ? 0 : this.#writeNow(buffer);
    if (done === buffer.length) return;
    const rest = buffer.subarray(done);
    const send = (): Promise<void> => (this.#watchable ? this.#send(rest) : this.#trickle(rest));
    const sent = (this.#backlog?.then(send) ?? send()).finally(() => {
      if (this.#backlog === sent) this.#backlog = undefined;
    });
    this.#backlog = sent;
    return waiter.wait(sent);
  }

  override stat(): Stat {
    return toStat(hostCall(() => fstatSync(this.#fd)));
  }

  protected override close(): void {
    if (this.#backlog) {
      // What a write has accepted still reaches the reader, but no longer keeps Node alive.
      this.#closing = true;
      this.#socket?.unref();
      const close = (): void => this.close();
      this.#backlog.then(close, close);
      return;
    }
    if (this.#socket) this.#socket.destroy();
    else tryHost(() => closeSync(this.#fd));
    this.#origin.onClose?.();
  }

  #writeNow(buffer: Buffer): number {
    // A failed socket has closed the descriptor, whose number may be another file's by now.
    if (this.#socket?.destroyed) throw new SystemError("EPIPE");
    try {
      const length = hostCall(() => writeSync(this.#fd, buffer));
      this.#movedAt = performance.now();
      return length;
    } catch (error) {
      if (hasCode(error, "EAGAIN")) return 0;
      throw error;
    }
  }

  #send(buffer: Buffer): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#watch().write(buffer, (error) => (error ? reject(new SystemError("EPIPE")) : resolve()));
    });
  }

  async #trickle(buffer: Buffer): Promise<void> {
    for (let done = 0; done < buffer.length; done += this.#writeNow(buffer.subarray(done))) await this.#pause();
  }

  #pause(): Promise<void> {
    return performance.now() - this.#movedAt < EAGER_MS
      ? nextTurn()
      : delay(POLL_MS, undefined, { ref: !this.#closing });
  }

  #watch(): Socket {
    if (this.#socket) return this.#socket;
    const callback = (length: number): boolean => {
      this.#ahead += SCRATCH.toString("latin1", 0, length);
      this.#arrived.notify();
      return false;
    };
    const hangUp = (): void => {
      this.#hungUp = true;
      this.#arrived.notify();
    };
    const options = { fd: this.#fd, allowHalfOpen: true, manualStart: true, onread: { buffer: SCRATCH, callback } };
    this.#socket = new Socket(options as SocketConstructorOpts).on("end", hangUp).on("error", hangUp);
    return this.#socket;
  }
}
