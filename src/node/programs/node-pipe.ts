import type { Duplex } from "node:stream";
import { type Bytes, fromBuffer } from "../../base/bytes.ts";
import { Condition } from "../../base/maybe.ts";
import { OpenFile, type Waiter } from "../../kernel/open-file.ts";
import type { Outlet } from "./drain.ts";

/** Our end of a pipe that `spawn` made, from which a program's output is read on Windows. */
export class NodePipe extends OpenFile implements Outlet {
  readonly kind = "fifo";
  readonly #stream: Duplex;
  readonly #changed = new Condition();
  #ahead: Bytes = "";
  #ended = false;

  constructor(stream: Duplex) {
    super();
    this.#stream = stream;
    stream.on("data", (chunk: Buffer) => {
      stream.pause();
      this.#ahead += fromBuffer(chunk);
      this.#changed.notify();
    });
    stream.on("error", () => undefined);
    stream.on("close", () => {
      this.#ended = true;
      this.#changed.notify();
    });
  }

  readNow(size: number): Bytes | undefined {
    if (this.#ahead === "") return this.#ended ? "" : undefined;
    const chunk = this.#ahead.slice(0, size);
    this.#ahead = this.#ahead.slice(size);
    return chunk;
  }

  override unread(data: Bytes): void {
    this.#ahead = data + this.#ahead;
    this.#changed.notify();
  }

  async arrival(waiter: Waiter): Promise<void> {
    if (this.#ahead !== "" || this.#ended) return;
    this.#stream.resume();
    await waiter.wait(this.#changed.next());
  }

  protected override close(): void {
    this.#stream.destroy();
  }
}
