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

export function byteCutter(ranges: readonly Range[], joiner: Bytes, eol: Bytes): Cutter {
  /** How much of the current line came in earlier chunks. */
  let seen = 0;
  return {
    cut(chunk) {
      let result = "";
      for (let start = 0, end = 0; start < chunk.length; start = end + 1) {
        end = find(chunk, eol, start);
        const origin = start - seen;
        for (let i = 0; i < ranges.length && ranges[i].first <= end - origin; i++) {
          const { first, last } = ranges[i];
          if (i > 0 && first > seen) result += joiner;
          if (last > seen) result += chunk.slice(origin + Math.max(seen, first - 1), Math.min(end, origin + last));
        }
        if (end < chunk.length) result += eol;
        seen = end < chunk.length ? 0 : end - origin;
      }
      return result;
    },
    finish: () => (seen > 0 ? eol : ""),
  };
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
  #field = 1;
  /** The first range that does not end before the current field. */
  #range = 0;
  /** Field 1 waits until it is known whether the line has a delimiter. */
  #firstField = "";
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
    return this.#field > 1 || this.#firstField !== "" || this.#heldBack !== "" ? this.#endLine() : "";
  }

  #scan(chunk: Bytes): Bytes {
    const { delimiter, joiner, eol } = this.#rules;
    const ranges = this.#ranges;
    let result = "";
    let lineEnd = delimiter === eol ? chunk.length : -1;
    let next = -1;
    for (let at = 0, stop = 0; at < chunk.length; at = stop + 1) {
      const { first, last } = ranges[this.#range];
      if (lineEnd < at) lineEnd = find(chunk, eol, at);
      const selected = first <= this.#field;
      const restIsAlike = this.#field > 1 && (selected ? last === OPEN_END && joiner === delimiter : first > OPEN_END);
      if (next < at && !restIsAlike) next = find(chunk, delimiter, at);
      stop = restIsAlike ? lineEnd : Math.min(next, lineEnd);
      if (this.#field === 1) {
        if (selected || stop === lineEnd) this.#firstField += chunk.slice(at, stop);
      } else if (selected) result += chunk.slice(at, stop);
      if (stop < lineEnd) result += this.#endField();
      else if (stop < chunk.length) result += this.#endLine();
    }
    this.#rules.require(this.#firstField.length);
    return result;
  }

  #endField(): Bytes {
    const ranges = this.#ranges;
    const text = ranges[0].first === 1 ? this.#firstField : "";
    this.#firstField = "";
    if (++this.#field > ranges[this.#range].last) this.#range++;
    const joins = this.#field >= ranges[this.#range].first && this.#field > ranges[0].first;
    return joins ? text + this.#rules.joiner : text;
  }

  #endLine(): Bytes {
    const { eol, onlyDelimited } = this.#rules;
    const text = this.#field === 1 && onlyDelimited ? "" : this.#firstField + eol;
    this.#field = 1;
    this.#range = 0;
    this.#firstField = "";
    return text;
  }
}
