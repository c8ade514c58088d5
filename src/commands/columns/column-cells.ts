import { type ByteBuffer, compareSpans, type Span, spanOf } from "../../base/byte-buffer.ts";
import { type Bytes, isUtf8, splitChars } from "../../base/bytes.ts";
import { findBlank, skipBlanks } from "../shared/blanks.ts";
import type { LineTable } from "../shared/line-table.ts";
import { codeWidth, displayWidth } from "../shared/width.ts";

/** Colour codes take no room. */
export function textWidth(text: Bytes): number {
  return displayWidth(text.includes("\x1b") ? text.replace(/\x1b\[[\d;]*m/g, "") : text);
}

/** The same for bytes that are known to be UTF-8. */
export function cellWidth(data: ByteBuffer, start: number, end: number): number {
  const { bytes } = data;
  let width = 0;
  for (let at = start; at < end; at++) {
    let code = bytes[at];
    if (code === 0x1b) return width + textWidth(data.text(at, end));
    if (code >= 0xc0) code &= code < 0xe0 ? 0x1f : code < 0xf0 ? 0x0f : 0x07;
    else if (code >= 0x20 && code < 0x7f) {
      width++;
      continue;
    }
    while (at + 1 < end && (bytes[at + 1] & 0xc0) === 0x80) code = (code << 6) | (bytes[++at] & 0x3f);
    width += Math.max(0, codeWidth(code));
  }
  return width;
}

/** The cells of one line at a time. */
export class Cells {
  count = 0;
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  readonly #lines: LineTable;
  readonly #most: number;
  /** Undefined where runs of blanks separate. */
  readonly #separators: readonly Span[] | undefined;
  /** For each byte, the length of the separators that start with it, or 0. */
  readonly #lengths = new Uint8Array(256);

  /** Cell number `most` takes the rest of its line, unless that is -1. */
  constructor(lines: LineTable, separators: Bytes | undefined, most: number) {
    this.#lines = lines;
    this.#most = most;
    this.#separators = separators === undefined ? undefined : splitChars(separators).filter(isUtf8).map(spanOf);
    for (const { source, end } of this.#separators ?? []) this.#lengths[source.bytes[0]] = end;
  }

  split(line: number): void {
    const { data, starts } = this.#lines;
    this.count = 0;
    if (this.#separators) this.#splitAt(this.#separators, data, starts[line], starts[line + 1] - 1);
    else this.#splitAtBlanks(data, starts[line], starts[line + 1] - 1);
  }

  /** "" if the line lacks that cell. */
  text(index: number): Bytes {
    return index < this.count ? this.#lines.data.text(this.starts[index], this.ends[index]) : "";
  }

  #splitAtBlanks(data: ByteBuffer, from: number, end: number): void {
    let start = from;
    while (this.count + 1 !== this.#most) {
      start = skipBlanks(data.bytes, start, end);
      if (start >= end) return;
      const stop = findBlank(data, start, end);
      this.#add(start, stop);
      start = stop + 1;
    }
    if (start < end) this.#add(start, end);
  }

  #splitAt(separators: readonly Span[], data: ByteBuffer, from: number, end: number): void {
    const { bytes } = data;
    const lengths = this.#lengths;
    let start = from;
    for (let at = from; this.count + 1 !== this.#most; at++) {
      while (at < end && lengths[bytes[at]] === 0) at++;
      if (at >= end) break;
      const length = lengths[bytes[at]];
      if (length > 1 && !isAmong(separators, { source: data, start: at, end: at + length })) continue;
      this.#add(start, at);
      start = at + length;
      at = start - 1;
    }
    if (end > from) this.#add(start, end);
  }

  #add(start: number, end: number): void {
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }
}

function isAmong(chars: readonly Span[], char: Span): boolean {
  return chars.some((each) => compareSpans(each, char) === 0);
}
