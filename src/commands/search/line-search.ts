import type { Bytes } from "../../kernel/bytes.ts";
import type { Maybe } from "../../kernel/maybe.ts";
import type { Process } from "../../kernel/process.ts";

/** A line to report: one that was selected, or context. A match across lines makes them all one. */
export interface Line {
  /** Without its last separator. */
  readonly text: Bytes;
  /** That separator, if it had one. */
  readonly ending: Bytes;
  readonly selected: boolean;
  /** 0 unless numbers were asked for. */
  readonly number: number;
  readonly offset: number;
  /** It is the first to be reported, or lines were left out before it. */
  readonly afterGap: boolean;
}

export interface Selection {
  /** The first match at or after an offset in a chunk of lines. */
  find(chunk: Bytes, from: number): Maybe<{ readonly start: number; readonly end: number } | undefined>;
  readonly separator: Bytes;
  readonly invert: boolean;
  readonly before: number;
  /** If infinite, every line is reported, even those before the first match. */
  readonly after: number;
  readonly maxCount: number;
  readonly numbered: boolean;
}

/** Picks the lines of one input, and their context. It searches whole chunks, and only looks at lines near a match. */
export class LineSearch {
  /** How many lines have been selected. */
  count = 0;
  readonly #process: Process;
  readonly #selection: Selection;
  #lines: Line[] = [];
  #chunk: Bytes = "";
  /** The offset of the chunk in the input. */
  #base = 0;
  /** Where in the input the last line reported ends. */
  #reportedTo = -1;
  #selectedTo = 0;
  #afterLeft: number;
  // Lines are counted only as far as a number is needed.
  #countedTo = 0;
  #number = 1;

  constructor(process: Process, selection: Selection) {
    this.#process = process;
    this.#selection = selection;
    this.#afterLeft = selection.after === Infinity ? Infinity : 0;
  }

  /** Whether no further input can be reported. */
  get finished(): boolean {
    return this.count >= this.#selection.maxCount && this.#afterLeft === 0;
  }

  /** What follows the last selected line in the latest chunk. */
  get rest(): Bytes {
    return this.#chunk.slice(Math.max(0, this.#selectedTo - this.#base));
  }

  /** Takes the next whole lines of the input. */
  async feed(lines: Bytes): Promise<Line[]> {
    const { find, separator, invert, maxCount } = this.#selection;
    let at = this.#append(lines);
    const chunk = this.#chunk;
    const lastStart = chunk.endsWith(separator) ? chunk.length - 1 : chunk.length;
    while (at < chunk.length && this.count < maxCount) {
      const finding = find(chunk, at);
      const match = finding instanceof Promise ? await finding : finding;
      const found = match !== undefined && match.start <= lastStart;
      const start = found ? this.#startOfLine(match.start) : chunk.length;
      const end = found ? this.#endOfLine(Math.max(match.start, match.end - 1)) : chunk.length;
      if (invert) {
        while (at < start && this.count < maxCount) at = this.#select(at, this.#endOfLine(at));
        this.#pass(at, end);
      } else {
        this.#pass(at, start);
        if (found) this.#select(start, end);
      }
      at = end;
    }
    this.#pass(at, chunk.length);
    return this.#lines;
  }

  /** Keeps what may yet be needed as context. Gives where the new lines start. */
  #append(lines: Bytes): number {
    const kept = this.#startOfContext(this.#chunk.length);
    this.#numberAt(kept);
    this.#chunk = this.#chunk.slice(kept) + lines;
    this.#process.system.memory.require(this.#chunk.length);
    this.#base += kept;
    this.#countedTo = 0;
    this.#lines = [];
    return this.#chunk.length - lines.length;
  }

  #startOfLine(at: number): number {
    return at === 0 ? 0 : this.#chunk.lastIndexOf(this.#selection.separator, at - 1) + 1;
  }

  #endOfLine(at: number): number {
    return this.#chunk.indexOf(this.#selection.separator, at) + 1 || this.#chunk.length;
  }

  #startOfContext(line: number): number {
    const floor = Math.max(0, this.#reportedTo - this.#base);
    let start = line;
    for (let left = this.#selection.before; left > 0 && start > floor; left--) start = this.#startOfLine(start - 1);
    return start;
  }

  #numberAt(at: number): number {
    const { numbered, separator } = this.#selection;
    if (!numbered) return 0;
    const chunk = this.#chunk;
    for (let next = this.#countedTo; next < at; next = chunk.indexOf(separator, next) + 1 || at) this.#number++;
    this.#countedTo = at;
    return this.#number;
  }

  #select(start: number, end: number): number {
    for (let at = this.#startOfContext(start); at < start; ) at = this.#report(at, this.#endOfLine(at), false);
    this.count++;
    this.#afterLeft = this.#selection.after;
    this.#selectedTo = this.#base + end;
    return this.#report(start, end, true);
  }

  #pass(start: number, end: number): void {
    for (let at = start; at < end && this.#afterLeft > 0; this.#afterLeft--) {
      at = this.#report(at, this.#endOfLine(at), false);
    }
  }

  #report(start: number, end: number, selected: boolean): number {
    const { separator } = this.#selection;
    const ending = this.#chunk[end - 1] === separator ? separator : "";
    const text = this.#chunk.slice(start, end - ending.length);
    const offset = this.#base + start;
    this.#lines.push({
      text,
      ending,
      selected,
      number: this.#numberAt(start),
      offset,
      afterGap: offset !== this.#reportedTo,
    });
    this.#reportedTo = this.#base + end;
    return end;
  }
}
