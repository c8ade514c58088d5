import { ByteBuffer, compareRanges } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { complete, completeNow, type Steps } from "../../base/steps.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";

/** The most room that is made for a file on the word of its size. */
const MOST_FORESEEN = 64 * 1024 * 1024;

/**
 * Lines laid end to end, each with its terminator if it has one. Unlike an array of strings, a million of them are
 * nothing for the garbage collector to visit.
 */
export class LineTable {
  readonly data = new ByteBuffer();
  /** Where each line starts in `data`, and after those, where the last one ends. */
  starts: Uint32Array;
  length = 0;
  /** How much `read` has counted against the memory limit. */
  held = 0;
  /** The memory of `starts`. */
  readonly #index = new ByteBuffer();

  constructor() {
    this.starts = this.#viewIndex();
    this.starts[0] = 0;
  }

  #viewIndex(): Uint32Array {
    const { bytes } = this.#index;
    return new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  }

  /** Makes room for so many more bytes and lines. Without it the table grows as needed, but in one step. */
  *makeRoom(size: number, lines: number): Steps {
    yield* this.data.makeRoom(size);
    if (this.length + lines >= this.starts.length) yield* this.#growIndex(lines);
  }

  *#growIndex(lines: number): Steps {
    this.#index.length = 4 * (this.length + 1);
    yield* this.#index.makeRoom(4 * lines);
    this.starts = this.#viewIndex();
  }

  /** Makes a line of what was added to `data` since the last one. */
  endLine(): void {
    if (this.length + 1 === this.starts.length) completeNow(this.#growIndex(1));
    this.starts[++this.length] = this.data.length;
  }

  /** Adds text. What follows its last terminator is not a line yet. */
  *add(text: Bytes, eol: Bytes): Steps {
    for (let from = 0; from < text.length; from += CHUNK_SIZE) {
      const chunk = text.slice(from, from + CHUNK_SIZE);
      yield* this.makeRoom(chunk.length, chunk.length + 1);
      yield 0.25 + (this.#addChunk(chunk, eol) >> 4);
    }
  }

  /** Gives how many lines it added. */
  #addChunk(chunk: Bytes, eol: Bytes): number {
    const { starts, length: before } = this;
    const base = this.data.length + 1;
    let length = before;
    for (let at = chunk.indexOf(eol); at >= 0; at = chunk.indexOf(eol, at + 1)) starts[++length] = base + at;
    this.data.add(chunk);
    this.length = length;
    return length - before;
  }

  /** Whether the text that was added ends within a line. */
  get isMidLine(): boolean {
    return this.starts[this.length] < this.data.length;
  }

  /** Adds the rest of an input, and closes it. Its bytes, and `costPerLine`, count against the memory limit. */
  async read(process: Process, input: Input, eol: Bytes, costPerLine: number): Promise<void> {
    for (let count = 0, chunk = await input.read(); chunk !== ""; chunk = await input.read()) {
      if (++count === 2 && input.file.kind === "file") {
        await complete(process, this.data.makeRoom(Math.min((await input.file.stat()).size, MOST_FORESEEN)));
      }
      const before = this.length;
      await complete(process, this.add(chunk, eol));
      const cost = chunk.length + costPerLine * (this.length - before);
      process.hold(cost);
      this.held += cost;
    }
    input.close();
  }

  /** With its terminator; "" if there is no such line. */
  line(index: number): Bytes {
    return index >= 0 && index < this.length ? this.data.text(this.starts[index], this.starts[index + 1]) : "";
  }

  *lines(first = 0, end = this.length): Generator<Bytes> {
    for (let index = first; index < end; index++) yield this.line(index);
  }

  /** The text of the lines from `first` up to `end`, in pieces of a bounded size. */
  pieces(first = 0, end = this.length): Iterable<Bytes> {
    return this.data.pieces(this.starts[first], this.starts[end]);
  }

  equals(index: number, other: LineTable, otherIndex: number): boolean {
    const start = this.starts[index];
    const end = this.starts[index + 1];
    const otherStart = other.starts[otherIndex];
    const otherEnd = other.starts[otherIndex + 1];
    if (end - start !== otherEnd - otherStart) return false;
    return compareRanges(this.data, start, end, other.data, otherStart, otherEnd) === 0;
  }

  /** Whether the lines from `first` up to `end` spell the same as that stretch of `other`. */
  *spells(first: number, end: number, other: LineTable, otherFirst: number, otherEnd: number): Steps<boolean> {
    const size = this.starts[end] - this.starts[first];
    if (size !== other.starts[otherEnd] - other.starts[otherFirst]) return false;
    for (let at = 0; at < size; at += CHUNK_SIZE) {
      const [start, otherStart] = [this.starts[first] + at, other.starts[otherFirst] + at];
      const step = Math.min(CHUNK_SIZE, size - at);
      if (compareRanges(this.data, start, start + step, other.data, otherStart, otherStart + step) !== 0) return false;
      yield step >> 12;
    }
    return true;
  }

  /** A table of what `change` makes of each line from `first` up to `end`. */
  *map(change: (line: Bytes) => Bytes, first = 0, end = this.length): Steps<LineTable> {
    const table = new LineTable();
    yield* table.makeRoom(this.starts[end] - this.starts[first], end - first);
    for (let index = first; index < end; index++) {
      const line = change(this.line(index));
      table.data.add(line);
      table.endLine();
      if (index % 16 === 0 || line.length > 1024) yield 16;
    }
    return table;
  }
}
