import { type Bytes, detach } from "../base/bytes.ts";
import { Condition, type Maybe } from "../base/maybe.ts";
import { SystemError } from "./errno.ts";
import { CHUNK_SIZE, OpenFile, type Waiter } from "./open-file.ts";

export interface PipeEnds<End extends OpenFile = OpenFile> {
  readonly reader: End;
  readonly writer: End;
}

const LARGE = CHUNK_SIZE / 4;

/** A bounded queue of bytes. It may be opened many times, as a FIFO is. */
export class Pipe {
  readonly #changed = new Condition();
  #buffer: Bytes = "";
  /** What was written while the buffer was large. Joining the two would copy both. */
  #later: Bytes = "";
  /** The last read, and what followed it. Handing its end back must not join, and so copy, the whole buffer. */
  #beforeRead: Bytes = "";
  #readers = 0;
  #writers = 0;
  #moved: PipeEnds | undefined;
  #named = false;

  /** Whether `moveTo` may be called. A FIFO cannot move, since it outlives its ends. */
  get movable(): boolean {
    return !this.#named && !this.#moved;
  }

  /** The ends that now carry the bytes, after `moveTo`. */
  get moved(): PipeEnds | undefined {
    return this.#moved;
  }

  /**
   * From now on the bytes pass through another pipe, whose ends this one takes over: a real one, which programs
   * of the host can share.
   */
  moveTo(ends: PipeEnds): void {
    this.#moved = ends;
    this.#joinLater();
    ends.reader.unread(this.#buffer);
    // With no reader left the buffer stays full, so that a blocked writer gets EPIPE and not a successful write.
    if (this.#readers > 0) this.#buffer = "";
    this.#releaseMoved(true, true);
    this.#changed.notify();
  }

  open(reads: boolean, writes: boolean): PipeEnd {
    this.#readers += Number(reads);
    this.#writers += Number(writes);
    this.#changed.notify();
    return new PipeEnd(this, reads, writes);
  }

  /** Opens as a FIFO does: one end alone blocks until the other is opened too. */
  async connect(reads: boolean, writes: boolean, waiter: Waiter): Promise<PipeEnd> {
    this.#named = true;
    const end = this.open(reads, writes);
    try {
      if (this.#readers === 0 || this.#writers === 0) await waiter.wait(this.#changed.next());
      return end;
    } catch (error) {
      end.release();
      throw error;
    }
  }

  get ready(): boolean {
    if (this.#moved) return this.#moved.reader.ready;
    return this.#size > 0 || this.#writers === 0;
  }

  read(size: number, waiter: Waiter): Maybe<Bytes> {
    if (this.#moved) return this.#moved.reader.read(size, waiter);
    if (!this.ready) return waiter.wait(this.#changed.next()).then(() => this.read(size, waiter));
    if (this.#buffer.length < Math.min(size, LARGE)) this.#joinLater();
    this.#beforeRead = this.#buffer;
    const chunk = this.#buffer.slice(0, size);
    this.#buffer = this.#buffer.slice(chunk.length);
    this.#changed.notify();
    return chunk;
  }

  unread(data: Bytes): void {
    if (this.#moved) this.#moved.reader.unread(data);
    else this.#buffer = this.#rewound(data) ?? data + this.#buffer;
    this.#beforeRead = "";
    this.#changed.notify();
  }

  get #size(): number {
    return this.#buffer.length + this.#later.length;
  }

  #joinLater(): void {
    this.#buffer += this.#later;
    this.#later = "";
  }

  #rewound(data: Bytes): Bytes | undefined {
    const start = this.#beforeRead.length - this.#buffer.length - data.length;
    const rest = this.#beforeRead.slice(start);
    return start >= 0 && rest.slice(0, data.length) === data ? rest : undefined;
  }

  write(data: Bytes, waiter: Waiter): Maybe<void> {
    if (this.#readers === 0) throw new SystemError("EPIPE");
    if (this.#moved) return this.#moved.writer.write(data, waiter);
    // A short write may lie in a FIFO for long, and must not keep alive the text that it was cut from.
    this.#later += this.#named && data.length < CHUNK_SIZE ? detach(data) : data;
    if (this.#buffer.length < LARGE) this.#joinLater();
    this.#beforeRead = "";
    this.#changed.notify();
    if (this.#size > CHUNK_SIZE) return this.#drain(waiter);
  }

  async #drain(waiter: Waiter): Promise<void> {
    while (this.#size > CHUNK_SIZE) {
      await waiter.wait(this.#changed.next());
      if (this.#readers === 0 && this.#size > CHUNK_SIZE) throw new SystemError("EPIPE");
    }
  }

  closeEnd(reads: boolean, writes: boolean): void {
    this.#readers -= Number(reads);
    this.#writers -= Number(writes);
    if (this.#readers === 0 && this.#writers === 0) this.#buffer = this.#later = this.#beforeRead = "";
    this.#releaseMoved(reads, writes);
    this.#changed.notify();
  }

  #releaseMoved(reader: boolean, writer: boolean): void {
    if (reader && this.#readers === 0) this.#moved?.reader.release();
    if (writer && this.#writers === 0) this.#moved?.writer.release();
  }
}

export class PipeEnd extends OpenFile {
  readonly kind = "fifo";
  readonly pipe: Pipe;
  readonly reads: boolean;
  readonly writes: boolean;

  constructor(pipe: Pipe, reads: boolean, writes: boolean) {
    super();
    this.pipe = pipe;
    this.reads = reads;
    this.writes = writes;
  }

  override get ready(): boolean {
    return this.pipe.ready;
  }

  override read(size: number, waiter: Waiter): Maybe<Bytes> {
    if (!this.reads) throw new SystemError("EBADF");
    return this.pipe.read(size, waiter);
  }

  override unread(data: Bytes): void {
    this.pipe.unread(data);
  }

  override write(data: Bytes, waiter: Waiter): Maybe<void> {
    if (!this.writes) throw new SystemError("EBADF");
    return this.pipe.write(data, waiter);
  }

  protected override close(): void {
    this.pipe.closeEnd(this.reads, this.writes);
  }
}

export function createPipe(): PipeEnds {
  const pipe = new Pipe();
  return { reader: pipe.open(true, false), writer: pipe.open(false, true) };
}
