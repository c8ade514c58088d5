import type { Bytes } from "../../base/bytes.ts";
import type { Span } from "./tree.ts";

/** Offsets are in bytes. Group 0 is the whole match; a group that took no part is undefined. */
export interface Match {
  readonly start: number;
  readonly end: number;
  group(index: number): Bytes | undefined;
  span(index: number): Span | undefined;
}

/** A match given as the start and end of each group in turn, -1 where there is none. */
export class OffsetMatch implements Match {
  readonly start: number;
  readonly end: number;
  readonly #subject: Bytes;
  readonly #offsets: readonly number[];

  constructor(subject: Bytes, offsets: readonly number[]) {
    this.#subject = subject;
    this.#offsets = offsets;
    this.start = offsets[0];
    this.end = offsets[1];
  }

  group(index: number): Bytes | undefined {
    const span = this.span(index);
    return span && this.#subject.slice(span[0], span[1]);
  }

  span(index: number): Span | undefined {
    const end = this.#offsets[2 * index + 1];
    return end >= 0 ? [this.#offsets[2 * index], end] : undefined;
  }
}
