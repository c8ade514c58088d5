import { type Bytes, countOccurrences, decode, detach, incompleteTail, type Text } from "../kernel/bytes.ts";

export type Stream = "stdout" | "stderr";

export interface Piece {
  readonly stream: Stream;
  readonly data: Bytes;
  /** Where it has been decoded already. */
  readonly text?: Text | undefined;
}

/** Small writes are joined up to this size. */
const PIECE_SIZE = 16 * 1024;
/** A write of this size would take too long to copy, so it may keep the string that it was cut from alive. */
const HUGE = 4 * 2 ** 20;

/**
 * Both streams of a run, in the order written. Past `capacity` it keeps the head and the tail, and counts what
 * it drops between them. An offset counts every byte ever written, so it stays valid as a cursor.
 */
export class OutputLog {
  readonly #capacity: number;
  readonly #head: Piece[] = [];
  #tail: Piece[] = [];
  /** Where the tail begins in `#tail`: shifting an array for each piece would take quadratic time. */
  #tailStart = 0;
  #headSize = 0;
  #tailSize = 0;
  #droppedBytes = 0;
  #droppedLines = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get end(): number {
    return this.size + this.#droppedBytes;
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
    if (this.end === this.#headSize) {
      const room = Math.floor(this.#capacity / 2) - this.#headSize;
      const fitting = data.length <= room ? data : data.slice(0, room - incompleteTail(data.slice(0, room)));
      add(this.#head, stream, fitting);
      const last = this.#head.at(-1);
      // The head is never dropped, and what is decoded now does not delay the result of a run that is stopped.
      if (last && last.data.length >= PIECE_SIZE && last.text === undefined) {
        this.#head[this.#head.length - 1] = { stream: last.stream, data: last.data, text: decode(last.data) };
      }
      this.#headSize += fitting.length;
      rest = data.slice(fitting.length);
    }
    if (rest === "") return;
    add(this.#tail, stream, rest);
    this.#tailSize += rest.length;
    if (this.size > this.#capacity) this.#dropOldest();
  }

  /** What is kept from `offset` on. Where bytes were dropped, a line on stderr says so. */
  since(offset: number): Piece[] {
    const gapEnd = this.#headSize + this.#droppedBytes;
    const missed = gapEnd - Math.max(offset, this.#headSize);
    const head = offset === 0 ? this.#head : lastBytes(this.#head, this.#headSize - offset);
    const tail = offset <= gapEnd ? this.#tail.slice(this.#tailStart) : lastBytes(this.#tail, this.end - offset);
    if (missed <= 0) return head.concat(tail);
    const limit = `the output limit of ${this.#capacity} (raise it with limits.maxOutputSize)`;
    return head.concat({ stream: "stderr", data: `\nnacre: ${missed} bytes were dropped here, past ${limit}\n` }, tail);
  }

  #dropOldest(): void {
    while (this.size > this.#capacity) {
      const { stream, data } = this.#tail[this.#tailStart];
      let cut = Math.min(data.length, this.size - this.#capacity);
      for (let extra = 0; extra < 3 && (data.charCodeAt(cut) & 0xc0) === 0x80; extra++) cut++;
      this.#droppedLines += countOccurrences(data.slice(0, cut), "\n");
      this.#droppedBytes += cut;
      this.#tailSize -= cut;
      this.#tail[this.#tailStart] = { stream, data: data.slice(cut) };
      if (cut === data.length) this.#tailStart++;
    }
    if (this.#tailStart * 2 >= this.#tail.length) {
      this.#tail = this.#tail.slice(this.#tailStart);
      this.#tailStart = 0;
    }
  }
}

function add(pieces: Piece[], stream: Stream, data: Bytes): void {
  const last = pieces.at(-1);
  if (data.length >= HUGE) pieces.push({ stream, data });
  else if (last?.stream === stream && last.data.length < PIECE_SIZE) {
    const joined = last.data + data;
    // Flattens the chain of small strings, which takes many times their size.
    pieces[pieces.length - 1] = { stream, data: joined.length >= PIECE_SIZE ? detach(joined) : joined };
  } else if (data !== "") pieces.push({ stream, data: detach(data) });
}

function lastBytes(pieces: readonly Piece[], count: number): Piece[] {
  let start = pieces.length;
  let size = 0;
  while (size < count) size += pieces[--start].data.length;
  const found = pieces.slice(start);
  if (start < pieces.length && size > count)
    found[0] = { stream: found[0].stream, data: found[0].data.slice(size - count) };
  return found;
}
