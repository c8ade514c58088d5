import { closeSync, constants, openSync, unlinkSync } from "node:fs";
import { SystemError } from "../../kernel/errno.ts";
import { READ } from "../../kernel/filesystem.ts";
import type { PipeEnds } from "../../kernel/pipe.ts";
import { hostCall, tryHost } from "../files/errors.ts";
import { HostStream, type StreamOrigin } from "../files/stream.ts";
import type { NewPipe } from "./make-pipes.ts";
import { OutputPipe } from "./output-pipe.ts";

const PIPES_PER_BATCH = 8;
/** With fewer left, another batch is made, so that the next program need not wait. */
const LOW_STOCK = 4;
const MOST_USED_PIPES = 8;

/** A stock of real pipes. What Node calls a pipe is a socket, which `/dev/stderr` cannot reopen and which raises no SIGPIPE. */
export class PipeSupply {
  readonly #make: (count: number) => Promise<NewPipe[]>;
  readonly #stock: NewPipe[] = [];
  /** Reading ends with nothing in them and no writer. */
  readonly #used: HostStream[] = [];
  #batch: Promise<void> | undefined;

  constructor(make: (count: number) => Promise<NewPipe[]>) {
    this.#make = make;
  }

  /** Gives nothing if `count` pipes can be taken now. Otherwise wait, and ask again. */
  shortOf(count: number): Promise<void> | undefined {
    return this.#stock.length < count ? this.#restock() : undefined;
  }

  /** `isOutput` says that a program is to write to it. */
  take(isOutput = false): PipeEnds<HostStream> {
    const pipe = this.#stock.shift();
    if (pipe === undefined) throw new SystemError("EMFILE");
    if (this.#stock.length < LOW_STOCK) this.#restock().catch(() => undefined);
    const { path, named } = pipe;
    let openEnds = 2;
    const onClose = (fd: number): void => {
      if (fd === pipe.fd) pipe.onReaderClosed?.(isOutput);
      if (--openEnds === 0 && named) tryHost(() => unlinkSync(path));
    };
    const origin = (fd: number): StreamOrigin => {
      return { kind: "fifo", path: named ? path : `/proc/self/fd/${fd}`, named, onClose: () => onClose(fd) };
    };
    try {
      const writing = hostCall(() => openSync(path, constants.O_WRONLY | constants.O_NONBLOCK));
      const reader = new HostStream(pipe.fd, READ, origin(pipe.fd));
      return { reader, writer: new HostStream(writing, { write: true }, origin(writing)) };
    } catch (error) {
      discard(pipe);
      throw error;
    }
  }

  takeForOutput(): OutputPipe {
    for (let used = this.#used.pop(); used; used = this.#used.pop()) {
      const writer = used.openWriter();
      if (writer !== undefined) return new OutputPipe(used, writer, this.#reuse);
      used.release();
    }
    const { reader, writer: nonBlocking } = this.take(true);
    const writer = reader.openWriter();
    nonBlocking.release();
    if (writer !== undefined) return new OutputPipe(reader, writer, this.#reuse);
    reader.release();
    throw new SystemError("EMFILE");
  }

  readonly #reuse = (reader: HostStream): void => {
    if (this.#used.length < MOST_USED_PIPES) this.#used.push(reader);
    else reader.release();
  };

  async clear(): Promise<void> {
    for (const used of this.#used.splice(0)) used.release();
    await this.#batch?.catch(() => undefined);
    for (const pipe of this.#stock.splice(0)) discard(pipe);
  }

  #restock(): Promise<void> {
    this.#batch ??= this.#make(PIPES_PER_BATCH).then((pipes) => {
      this.#batch = undefined;
      if (pipes.length === 0) throw new SystemError("EMFILE", undefined, "cannot make a pipe");
      this.#stock.push(...pipes);
    });
    return this.#batch;
  }
}

function discard({ fd, path, named, onReaderClosed }: NewPipe): void {
  closeSync(fd);
  onReaderClosed?.(false);
  if (named) tryHost(() => unlinkSync(path));
}
