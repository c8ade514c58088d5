import type { Bytes } from "../../base/bytes.ts";
import { CHUNK_SIZE, OpenFile, type Waiter } from "../../kernel/open-file.ts";
import type { PipeEnds } from "../../kernel/pipe.ts";
import type { HostStream } from "../files/stream.ts";
import { type OnFailure, Pump } from "./pump.ts";

/**
 * Offers programs, through a real pipe, a file that they cannot inherit: a here-document, say. It stands in for the
 * file meanwhile, so that the shell reads from the same queue, and afterwards puts back all that nobody has read.
 */
export class Feed extends OpenFile {
  readonly kind = "fifo";
  readonly pipe: HostStream;
  readonly #source: OpenFile;
  readonly #pump = new Pump();
  readonly #pumped: Promise<void>;
  #programs = 0;
  #ending: Promise<void> | undefined;
  #ended = false;

  constructor(source: OpenFile, { reader, writer }: PipeEnds<HostStream>, onFailure: OnFailure) {
    super();
    this.pipe = reader;
    this.#source = source.retain();
    source.standIn = this;
    if (source instanceof Feed) source.join();
    this.#pumped = this.#pump.copy(source, writer, onFailure);
  }

  /** Set once the last program that reads the pipe has ended. No further program may use this feed. */
  get ending(): Promise<void> | undefined {
    return this.#ending;
  }

  join(): void {
    this.#programs++;
  }

  async leave(): Promise<void> {
    if (--this.#programs > 0) return;
    this.#ending = this.#putBack();
    await this.#ending;
  }

  override async read(size: number, waiter: Waiter): Promise<Bytes> {
    while (!this.#ending) {
      const data = this.pipe.readNow(size);
      if (data !== undefined) return data;
      await this.pipe.arrival(waiter);
    }
    await waiter.wait(this.#ending);
    return this.#source.front.read(size, waiter);
  }

  override unread(data: Bytes): void {
    (this.#ended ? this.#source : this.pipe).unread(data);
  }

  async #putBack(): Promise<void> {
    this.#pump.stop();
    const waiter = new Pump();
    let rest = "";
    for (let data: Bytes | undefined; data !== ""; rest += data ?? "") {
      data = this.pipe.readNow(CHUNK_SIZE);
      if (data === undefined) await this.pipe.arrival(waiter);
    }
    await this.#pumped;
    this.#ended = true;
    this.#source.standIn = undefined;
    if (rest !== "") this.#source.unread(rest);
    this.pipe.release();
    if (this.#source instanceof Feed) await this.#source.leave();
    this.#source.release();
  }
}
