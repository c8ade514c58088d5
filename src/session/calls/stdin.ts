import { type Bytes, encode, toBytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { describeThrown, SystemError } from "../../kernel/errno.ts";
import { NullDevice, OpenFile, Source, type Waiter } from "../../kernel/open-file.ts";
import type { ExecOptions } from "../options/options.ts";

export function openStdin(stdin: ExecOptions["stdin"]): OpenFile {
  if (stdin === undefined) return new NullDevice();
  if (typeof stdin === "string" || stdin instanceof Uint8Array) return new Source(toBytes(stdin));
  return new StreamSource(stdin);
}

/** Pulls from an app's stream only when the script reads. The stream stays the app's to close. */
class StreamSource extends OpenFile {
  readonly kind = "fifo";
  readonly #stream: AsyncIterable<string | Uint8Array>;
  #chunks: AsyncIterator<string | Uint8Array> | undefined;
  #pulling: Promise<void> | undefined;
  #buffer: Bytes = "";
  #ended = false;

  constructor(stream: AsyncIterable<string | Uint8Array>) {
    super();
    this.#stream = stream;
  }

  override get ready(): boolean {
    return this.#buffer !== "" || this.#ended;
  }

  override read(size: number, waiter: Waiter): Maybe<Bytes> {
    if (!this.ready) {
      this.#pulling ??= this.#pull().finally(() => {
        this.#pulling = undefined;
      });
      return waiter.wait(this.#pulling).then(() => this.read(size, waiter));
    }
    const chunk = this.#buffer.slice(0, size);
    this.#buffer = this.#buffer.slice(size);
    return chunk;
  }

  override unread(data: Bytes): void {
    this.#buffer = data + this.#buffer;
  }

  async #pull(): Promise<void> {
    try {
      this.#chunks ??= this.#stream[Symbol.asyncIterator]();
      const next = await this.#chunks.next();
      if (next.done) this.#ended = true;
      else this.#buffer += toBytes(next.value);
    } catch (error) {
      throw new SystemError("EIO", "stdin", encode(describeThrown(error)));
    }
  }
}
