import { ByteBuffer, type Span } from "../../base/byte-buffer.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Output } from "../../kernel/streams.ts";
import type { LineReader } from "./line-reader.ts";

/** Output that is put together from many small pieces. Flush it when it is full, before a warning, and at the end. */
export class SpanOutput {
  readonly buffer = new ByteBuffer();
  readonly #output: Output;

  constructor(output: Output) {
    this.#output = output;
  }

  get isFull(): boolean {
    return this.buffer.length >= CHUNK_SIZE / 2;
  }

  async flush(): Promise<void> {
    for (const piece of this.buffer.pieces()) await this.#output.write(piece);
    this.buffer.length = 0;
  }

  /** The next line, for a reader that has none at hand. It flushes first, since the reading may have to wait. */
  async readSpan(reader: LineReader): Promise<Span | undefined> {
    await this.flush();
    return (await reader.hasMore()) ? reader.takeSpan() : undefined;
  }

  /** Hands each line to `visit`, which adds to the buffer. */
  async eachLine(reader: LineReader, visit: (line: Span) => void): Promise<void> {
    for (let line = await this.readSpan(reader); line; line = await this.readSpan(reader)) {
      visit(line);
      visitReady(reader, visit);
    }
  }
}

function visitReady(reader: LineReader, visit: (line: Span) => void): void {
  while (reader.isReady) visit(reader.takeSpan());
}
