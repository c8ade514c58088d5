import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";

/** Positions count from 1, and both ends are included. */
export interface Range {
  readonly first: number;
  last: number;
}

/** The end of a range that has none. It is a small integer, which keeps the loops fast. */
export const OPEN_END = 2 ** 30 - 2;

/** Cuts text as it comes, so that a line may be of any length. */
export interface Cutter {
  cut(chunk: Bytes): Bytes;
  /** Ends a last line that had no terminator. */
  finish(): Bytes;
}

/** Where `char` comes next, or the end of the chunk. */
function find(chunk: Bytes, char: Bytes, from: number): number {
  const at = chunk.indexOf(char, from);
  return at < 0 ? chunk.length : at;
}

export class ByteCutter implements Cutter {
  readonly #ranges: readonly Range[];
  readonly #joiner: Bytes;
  readonly #eol: Bytes;
  readonly #input = new ByteBuffer();
  readonly #output = new ByteBuffer();
  /** How much of the current line came in earlier chunks. */
  #seen = 0;

  constructor(ranges: readonly Range[], joiner: Bytes, eol: Bytes) {
    this.#ranges = ranges;
    this.#joiner = joiner;
    this.#eol = eol;
  }

  cut(chunk: Bytes): Bytes {
    const ranges = this.#ranges;
    const input = this.#input.load(chunk);
    const output = this.#output;
    let seen = this.#seen;
    for (let start = 0, end = 0; start < chunk.length; start = end + 1) {
      end = find(chunk, this.#eol, start);
      const origin = start - seen;
      for (let i = 0; i < ranges.length && ranges[i].first <= end - origin; i++) {
        const { first, last } = ranges[i];
        if (i > 0 && first > seen) output.add(this.#joiner);
        if (last > seen) output.addRange(input, origin + Math.max(seen, first - 1), Math.min(end, origin + last));
      }
      if (end < chunk.length) output.addByte(input.bytes[end]);
      seen = end < chunk.length ? 0 : end - origin;
    }
    this.#seen = seen;
    return output.take();
  }

  finish(): Bytes {
    return this.#seen > 0 ? this.#eol : "";
  }
}

export interface FieldRules {
  readonly delimiter: Bytes;
  readonly joiner: Bytes;
  readonly eol: Bytes;
  readonly onlyDelimited: boolean;
  /** Called with the size of what has to be kept. */
  require(size: number): void;
}

export class FieldCutter implements Cutter {
  readonly #ranges: readonly Range[];
  readonly #rules: FieldRules;
  readonly #input = new ByteBuffer();
  readonly #output = new ByteBuffer();
  #field = 1;
  /** The first range that does not end before the current field. */
  #range = 0;
  /** The part of field 1 from earlier chunks, which waits until it is known whether the line has a delimiter. */
  #waiting = "";
  /** Where the delimiter is the terminator too, only the very last one ends the line, so each is held back. */
  #heldBack = "";

  constructor(ranges: readonly Range[], rules: FieldRules) {
    this.#ranges = [...ranges, { first: OPEN_END + 1, last: OPEN_END + 1 }];
    this.#rules = rules;
  }

  cut(chunk: Bytes): Bytes {
    const { delimiter, eol } = this.#rules;
    if (delimiter !== eol) return this.#scan(chunk);
    const before = this.#scan(this.#heldBack);
    this.#heldBack = chunk.endsWith(eol) ? eol : "";
    return before + this.#scan(chunk.slice(0, chunk.length - this.#heldBack.length));
  }

  finish(): Bytes {
    const { eol, onlyDelimited } = this.#rules;
    if (this.#field > 1) return eol;
    if (this.#heldBack !== "" && !onlyDelimited && this.#ranges[0].first > 1) return eol;
    return onlyDelimited || (this.#waiting === "" && this.#heldBack === "") ? "" : this.#waiting + eol;
  }

  #scan(chunk: Bytes): Bytes {
    const { delimiter, joiner, eol, onlyDelimited } = this.#rules;
    const delimiterByte = delimiter.charCodeAt(0);
    const eolByte = eol.charCodeAt(0);
    const keepsDelimiters = joiner === delimiter;
    const ranges = this.#ranges;
    const lowest = ranges[0].first;
    const input = this.#input.load(chunk);
    const { bytes, length } = input;
    const output = this.#output;
    let field = this.#field;
    let range = ranges[this.#range];
    let waiting = this.#waiting;
    let released = "";
    for (let at = 0, stop = 0; at < length; at = stop + 1) {
      const selected = range.first <= field;
      const restIsAlike = field > 1 && (selected ? range.last === OPEN_END && keepsDelimiters : range.first > OPEN_END);
      stop = restIsAlike ? find(chunk, eol, at) : input.find(at, length, delimiterByte, eolByte);
      if (stop === length && field === 1) {
        waiting += chunk.slice(at);
        break;
      }
      const endsLine = stop < length && bytes[stop] !== delimiterByte;
      const isPrinted = endsLine && field === 1 ? !onlyDelimited : selected;
      if (isPrinted) output.addRange(input, at, stop);
      if (at === 0 && field === 1) {
        if (isPrinted) released = waiting;
        waiting = "";
      }
      if (endsLine) {
        if (field > 1 || isPrinted) output.addByte(eolByte);
        field = 1;
        this.#range = 0;
        range = ranges[0];
      } else if (stop < length) {
        if (++field > range.last) range = ranges[++this.#range];
        if (field >= range.first && field > lowest) output.add(joiner);
      }
    }
    this.#field = field;
    this.#waiting = waiting;
    this.#rules.require(waiting.length);
    return released + output.take();
  }
}
