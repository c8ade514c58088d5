import { type Bytes, countOccurrences } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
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

/** A match that may span lines. */
export interface Block {
  readonly start: number;
  readonly end: number;
}

export interface Selection {
  /** Searches a chunk from the start of a line. Gives the start of the first line that matches, or -1, or a block. */
  find(chunk: Bytes, from: number): Maybe<number | Block>;
  readonly separator: Bytes;
  readonly invert: boolean;
  readonly before: number;
  /** If infinite, every line is reported, even those before the first match. */
  readonly after: number;
  readonly maxCount: number;
  readonly numbered: boolean;
  /** Only the count is wanted. */
  readonly silent: boolean;
}

/** Picks the lines of one input, and their context. It searches whole chunks, and only looks at lines near a match. */
export class LineSearch {
  /** How many lines have been selected. */
  count = 0;
  readonly #process: Process;
  readonly #selection: Selection;
  #lines: Line[] = [];
  #chunk: Bytes = "";
  /** How far the chunk has been searched. */
  #at = 0;
  /** The last lines of the chunks before it, where they may yet be needed as context. */
  readonly #earlier: { readonly text: Bytes; readonly count: number }[] = [];
  #earlierCount = 0;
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
  feed(lines: Bytes): Maybe<Line[]> {
    this.#append(lines);
    const blocked = this.#search();
    return blocked ? this.#searchAfter(blocked) : this.#lines;
  }

  /** Goes on to the end of the chunk. If a search has to pause, gives that search. */
  #search(): Promise<number | Block> | undefined {
    const { find, maxCount } = this.#selection;
    const chunk = this.#chunk;
    while (this.#at < chunk.length && this.count < maxCount) {
      const found = find(chunk, this.#at);
      if (typeof found !== "number" && found instanceof Promise) return found;
      this.#take(found);
    }
    this.#pass(this.#at, chunk.length);
  }

  async #searchAfter(first: Promise<number | Block>): Promise<Line[]> {
    for (let blocked: typeof first | undefined = first; blocked; blocked = this.#search()) this.#take(await blocked);
    return this.#lines;
  }

  #take(found: number | Block): void {
    const { length } = this.#chunk;
    if (typeof found !== "number") {
      this.#advance(this.#startOfLine(found.start), this.#endOfLine(Math.max(found.start, found.end - 1)));
    } else if (found < 0) this.#advance(length, length);
    else this.#advance(found, this.#endOfLine(found));
  }

  /** Moves past the lines that do not match, and then those from `start` to `end` that do, if there are any. */
  #advance(start: number, end: number): void {
    const { invert, maxCount } = this.#selection;
    let at = this.#at;
    if (invert) {
      while (at < start && this.count < maxCount) at = this.#select(at, this.#endOfLine(at));
      this.#pass(at, end);
    } else {
      this.#pass(at, start);
      if (start < end) this.#select(start, end);
    }
    this.#at = end;
  }

  /** Keeps what may yet be needed as context. */
  #append(lines: Bytes): void {
    if (this.#chunk !== "") this.#retire();
    this.#chunk = lines;
    this.#at = this.#countedTo = 0;
    this.#lines = [];
  }

  #retire(): void {
    const { length } = this.#chunk;
    const { before, separator } = this.#selection;
    const unreported = this.#chunk.slice(this.#startOfContext(length));
    if (unreported !== "") {
      const count = countOccurrences(unreported, separator);
      this.#process.hold(unreported.length);
      this.#earlier.push({ text: unreported, count });
      this.#earlierCount += count;
      while (this.#earlierCount - this.#earlier[0].count >= before) this.#forgetOldest();
    }
    this.#numberAt(length);
    this.#base += length;
  }

  #forgetOldest(): void {
    const [{ text, count }] = this.#earlier.splice(0, 1);
    this.#process.hold(-text.length);
    this.#earlierCount -= count;
  }

  /** Reports the last `wanted` lines of earlier chunks as context. */
  #reportEarlier(wanted: number): void {
    const { separator, numbered } = this.#selection;
    const texts =
      wanted > 0 ? this.#earlier.flatMap(({ text }) => text.slice(0, -1).split(separator)).slice(-wanted) : [];
    let offset = texts.reduce((start, text) => start - text.length - 1, this.#base);
    let number = this.#numberAt(0) - texts.length;
    for (const text of texts) {
      const afterGap = offset !== this.#reportedTo;
      this.#lines.push({ text, ending: separator, selected: false, number: numbered ? number++ : 0, offset, afterGap });
      this.#reportedTo = offset += text.length + 1;
    }
    this.release();
  }

  /** Gives back the memory that is held for context. */
  release(): void {
    while (this.#earlier.length > 0) this.#forgetOldest();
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
    if (this.#selection.before > 0) this.#reportContext(start);
    this.count++;
    this.#afterLeft = this.#selection.after;
    this.#selectedTo = this.#base + end;
    return this.#selection.silent ? end : this.#report(start, end, true);
  }

  #reportContext(line: number): void {
    const { before, separator } = this.#selection;
    const start = this.#startOfContext(line);
    if (this.#earlier.length > 0) {
      this.#reportEarlier(start > 0 ? 0 : before - countOccurrences(this.#chunk.slice(0, line), separator));
    }
    for (let at = start; at < line; ) at = this.#report(at, this.#endOfLine(at), false);
  }

  #pass(start: number, end: number): void {
    for (let at = start; at < end && this.#afterLeft > 0; this.#afterLeft--) {
      at = this.#report(at, this.#endOfLine(at), false);
    }
  }

  #report(start: number, end: number, selected: boolean): number {
    const { separator } = this.#selection;
    const ending = end < this.#chunk.length || this.#chunk.endsWith(separator) ? separator : "";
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
