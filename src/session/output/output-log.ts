import { type Bytes, countOccurrences, incompleteTail } from "../../base/bytes.ts";
import { OutputBlock, type Stream } from "./output-block.ts";

/**
 * Both streams of a run, in the order written. Past `capacity` it keeps the head and the tail, and counts what
 * it drops between them. An offset counts every byte ever written, so it stays valid as a cursor.
 */
export class OutputLog {
  readonly #capacity: number;
  readonly #head: OutputBlock[] = [];
  readonly #tail: OutputBlock[] = [];
  /** How much of the tail's first block has been dropped. */
  #tailStart = 0;
  #headSize = 0;
  #tailSize = 0;
  #droppedBytes = 0;
  #droppedLines = 0;
  #shift = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get end(): number {
    return this.size + this.#droppedBytes + this.#shift;
  }

  /** For a copy of another log, which lacks what that one dropped: has its offsets count as the other's do. */
  endAt(offset: number): void {
    this.#shift += offset - this.end;
  }

  /** For a copy of another log, which dropped `count` bytes before they could be copied, and so this one's tail too. */
  skip(count: number): void {
    this.#droppedBytes += this.#tailSize + count;
    this.#tail.length = this.#tailSize = this.#tailStart = 0;
  }

  get size(): number {
    return this.#headSize + this.#tailSize;
  }

  get droppedBytes(): number {
    return this.#droppedBytes;
  }

  get droppedLines(): number {
    return this.#droppedLines;
  }

  append(stream: Stream, data: Bytes): void {
    let rest = data;
    if (this.#tailSize + this.#droppedBytes === 0) {
      const room = Math.floor(this.#capacity / 2) - this.#headSize;
      const fitting = data.length <= room ? data : data.slice(0, room - incompleteTail(data.slice(0, room)));
      add(this.#head, stream, fitting);
      this.#head.at(-1)?.decodeIfFull();
      this.#headSize += fitting.length;
      rest = data.slice(fitting.length);
    }
    if (rest === "") return;
    add(this.#tail, stream, rest);
    this.#tailSize += rest.length;
    while (this.size > this.#capacity) this.#dropOldest();
    // The tail's first block is not decoded, since most of it may have been dropped already.
    if (this.#tail.length > 1) this.#tail.at(-1)?.decodeIfFull();
  }

  /** What is kept from `offset` on. Where bytes were dropped, a line on stderr says so. */
  since(cursor: number): OutputBlock[] {
    const { head, missed, tail } = this.around(cursor);
    if (missed <= 0) return head.concat(tail);
    const limit = `the output limit of ${this.#capacity} (raise it with limits.maxOutputSize)`;
    return head.concat(new OutputBlock("stderr", `\nnacre: ${missed} bytes were dropped here, past ${limit}\n`), tail);
  }

  /** The same, as what lies before and after the bytes that were dropped. */
  around(cursor: number): { head: OutputBlock[]; missed: number; tail: OutputBlock[] } {
    const offset = cursor && Math.max(0, cursor - this.#shift);
    const gapEnd = this.#headSize + this.#droppedBytes;
    const missed = gapEnd - Math.max(offset, this.#headSize);
    const head = lastBytes(this.#head, this.#headSize - offset);
    const tail = lastBytes(this.#tail, Math.min(this.#tailSize, this.end - this.#shift - offset));
    return { head, missed, tail };
  }

  #dropOldest(): void {
    const { data } = this.#tail[0];
    let cut = Math.min(data.length, this.#tailStart + this.size - this.#capacity);
    for (let extra = 0; extra < 3 && (data.charCodeAt(cut) & 0xc0) === 0x80; extra++) cut++;
    const dropped = data.slice(this.#tailStart, cut);
    this.#droppedLines += countOccurrences(dropped, "\n");
    this.#droppedBytes += dropped.length;
    this.#tailSize -= dropped.length;
    this.#tailStart = cut < data.length ? cut : 0;
    if (cut === data.length) this.#tail.shift();
  }
}

function add(blocks: OutputBlock[], stream: Stream, data: Bytes): void {
  if (data !== "" && !blocks.at(-1)?.tryAdd(stream, data)) blocks.push(new OutputBlock(stream, data));
}

function lastBytes(blocks: readonly OutputBlock[], count: number): OutputBlock[] {
  let start = blocks.length;
  let size = 0;
  while (size < count) size += blocks[--start].data.length;
  return blocks.slice(start).map((block, at) => block.from(at === 0 ? size - count : 0));
}
