import { closeSync } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import type { Waiter } from "../../kernel/open-file.ts";
import type { HostStream } from "../files/stream.ts";
import type { Outlet } from "./drain.ts";

/**
 * A real pipe for a program's output. Making one and watching it costs as much as a small program does, so one that
 * has been read to its end serves the next program too. For that, the end must be found by `readNow`, and not by the
 * event loop: so our own copy of the writing end stays open until `seal`.
 */
export class OutputPipe implements Outlet {
  readonly #reader: HostStream;
  readonly #reuse: (reader: HostStream) => void;
  /** Blocking, for the program to inherit. */
  readonly writer: number;
  #sealed = false;
  #ended = false;

  constructor(reader: HostStream, writer: number, reuse: (reader: HostStream) => void) {
    this.#reader = reader;
    this.writer = writer;
    this.#reuse = reuse;
  }

  get inode(): number {
    return this.#reader.stat().ino;
  }

  /** From now on the pipe ends when the program and its descendants have closed it. */
  seal(): void {
    if (!this.#sealed) closeSync(this.writer);
    this.#sealed = true;
  }

  readNow(size: number): Bytes | undefined {
    const data = this.#reader.readNow(size);
    this.#ended = data === "";
    return data;
  }

  unread(data: Bytes): void {
    this.#reader.unread(data);
  }

  arrival(waiter: Waiter): Promise<void> {
    return this.#reader.arrival(waiter);
  }

  release(): void {
    this.seal();
    if (this.#ended && !this.#reader.hungUp) this.#reuse(this.#reader);
    else this.#reader.release();
  }
}
