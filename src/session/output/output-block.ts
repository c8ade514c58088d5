import { type Bytes, decode, detach, type Text } from "../../base/bytes.ts";

export type Stream = "stdout" | "stderr";

export interface Piece {
  readonly stream: Stream;
  readonly data: Bytes;
}

/** `output` has both streams, in the order written. */
type Texts = Readonly<Record<Stream | "output", Text>>;

const FULL_SIZE = 16 * 1024;
/** A write of this size would take too long to copy, so it may keep the string that it was cut from alive. */
const HUGE = 4 * 2 ** 20;

/** Writes that followed one another, as one text: where the streams take turns, an object for each would outweigh it. */
export class OutputBlock {
  data: Bytes = "";
  /** The offsets at which the stream changes. It begins as stdout. */
  readonly #switches: number[] = [];
  #texts: Texts | undefined;

  constructor(stream: Stream, data: Bytes) {
    this.#add(stream, data.length < HUGE ? detach(data) : data);
  }

  get #isFull(): boolean {
    return this.data.length >= FULL_SIZE;
  }

  /** False if the write needs a block of its own. */
  tryAdd(stream: Stream, data: Bytes): boolean {
    if (this.#isFull || data.length >= HUGE) return false;
    this.#add(stream, data);
    // Flattens the chain of small strings, which takes many times their size.
    if (this.#isFull) this.data = detach(this.data);
    return true;
  }

  /** Decodes a full block early, so that a run which is stopped can give its result quickly. */
  decodeIfFull(): void {
    if (this.#isFull) this.#texts = this.texts();
  }

  texts(): Texts {
    if (this.#texts) return this.#texts;
    const output = decode(this.data);
    if (this.#switches.length === 0) return { stdout: output, stderr: "", output };
    if (this.#switches.at(-1) === 0) return { stdout: "", stderr: output, output };
    const parts: Record<Stream, Bytes[]> = { stdout: [], stderr: [] };
    for (const { stream, data } of this.pieces()) parts[stream].push(data);
    return { stdout: decode(parts.stdout.join("")), stderr: decode(parts.stderr.join("")), output };
  }

  pieces(from = 0): Piece[] {
    const pieces: Piece[] = [];
    for (let index = 0, start = from; start < this.data.length; index++) {
      const end = this.#switches[index] ?? this.data.length;
      if (end > start) pieces.push({ stream: streamAfter(index), data: this.data.slice(start, end) });
      start = Math.max(start, end);
    }
    return pieces;
  }

  /** What follows `offset`, which lies within it, in a block that later writes leave as it is. */
  from(offset: number): OutputBlock {
    if (offset === 0 && this.#isFull) return this;
    const [first, ...others] = this.pieces(offset);
    const rest = new OutputBlock(first.stream, first.data);
    for (const { stream, data } of others) rest.#add(stream, data);
    return rest;
  }

  #add(stream: Stream, data: Bytes): void {
    if (stream !== streamAfter(this.#switches.length)) this.#switches.push(this.data.length);
    this.data += data;
  }
}

function streamAfter(switches: number): Stream {
  return switches % 2 === 0 ? "stdout" : "stderr";
}
