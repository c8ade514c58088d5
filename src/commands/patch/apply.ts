import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { lowerBound, Numbering, type Occurrences, occurrencesIn } from "../diff/numbering.ts";
import { LineTable } from "../shared/line-table.ts";
import { changesOf, contextOf, type Hunk } from "./hunks.ts";

/** Once it has tried this many places for each line of the file, an index of the lines is worth making. */
const TRIES_PER_LINE = 4;
const LINES_PER_STEP = 1024;

function squeezeBlanks(line: Bytes): Bytes {
  return line.replace(/[ \t]+/g, " ").replace(/ ?\n?$/, "");
}

/** The lines of a hunk that must be found, and the places of the file at which the first of them may be. */
interface Search {
  readonly wanted: LineTable;
  readonly lowest: number;
  readonly highest: number;
}

/** A file that takes hunks from top to bottom. */
export class Draft {
  /** How far from its stated place the last hunk was found. */
  offset = 0;
  /** How many lines longer the hunks have made it so far. */
  growth = 0;
  readonly #input: LineTable;
  readonly #output: Bytes[] = [];
  readonly #loose: boolean;
  /** The input as it is compared. */
  #keys: LineTable | undefined;
  readonly #wanted = new LineTable();
  #index: { numbering: Numbering; occurrences: Occurrences } | undefined;
  #tries = 0;
  /** How many lines of the input are dealt with. */
  #used = 0;
  #isMidLine = false;

  constructor(input: LineTable, loose: boolean) {
    this.#input = input;
    this.#loose = loose;
  }

  /** Where a hunk fits, nearest to where it is expected, if `fuzz` lines of context at each end may differ. */
  *locate(hunk: Hunk, fuzz: number): Steps<number | undefined> {
    const { lines } = hunk.sides[0];
    const expected = hunk.starts[0] + this.offset;
    if (lines.length === 0) return expected;
    const [before, after] = contextOf(hunk);
    const [skipFirst, skipLast] = [before, after].map((context) => fuzz + context - Math.max(before, after));
    const from = Math.max(0, skipFirst);
    const to = lines.length - Math.max(0, skipLast);
    let lowest = Math.max(0, this.#used - (before - from));
    let highest = this.#input.length - to;
    // Less context at one end than at the other means that the file ended there.
    if (skipFirst < 0 && hunk.starts[0] === 0) highest = Math.min(highest, 0);
    else if (skipLast < 0) lowest = Math.max(lowest, highest);
    if (lowest > highest) return undefined;
    const centre = Math.max(lowest, Math.min(expected, highest));
    if (from >= to) return centre;
    this.#keys ??= this.#loose ? yield* this.#input.map(squeezeBlanks) : this.#input;
    const search = { wanted: yield* this.#tabulate(lines, from, to), lowest: lowest + from, highest: highest + from };
    const found = yield* this.#nearest(this.#keys, search, centre + from);
    return found === undefined ? undefined : found - from;
  }

  *#tabulate(lines: readonly Bytes[], from: number, to: number): Steps<LineTable> {
    const table = this.#wanted;
    table.length = table.data.length = 0;
    for (let at = from; at < to; at++) {
      if ((at - from) % LINES_PER_STEP === 0) yield* table.makeRoom(0, LINES_PER_STEP);
      table.data.add(this.#loose ? squeezeBlanks(lines[at]) : lines[at]);
      table.endLine();
      if (at % 64 === 63) yield 8;
    }
    return table;
  }

  /** Of two places that are as near, it takes the later. */
  *#nearest(keys: LineTable, search: Search, centre: number): Steps<number | undefined> {
    const { wanted, lowest, highest } = search;
    const useIndex = this.#tries > TRIES_PER_LINE * keys.length;
    const { places, shift } = useIndex ? yield* this.#rarestLine(keys, wanted) : { places: undefined, shift: 0 };
    const placeAt = (index: number): number => (places ? places[index] - shift : index);
    let later = places ? lowerBound(places, 0, places.length, centre + shift) : centre;
    for (let earlier = later - 1; ; ) {
      const ahead = placeAt(later) <= highest ? placeAt(later) - centre : Infinity;
      const behind = placeAt(earlier) >= lowest ? centre - placeAt(earlier) : Infinity;
      if (ahead === Infinity && behind === Infinity) return undefined;
      const place = placeAt(ahead <= behind ? later++ : earlier--);
      if (keys.equals(place, wanted, 0) && (yield* holds(keys, place, wanted))) return place;
      if (++this.#tries % 64 === 0) yield 4 + (wanted.starts[1] >> 6);
    }
  }

  /** Where the file has the wanted line that it has least often, and which of them that is. */
  *#rarestLine(keys: LineTable, wanted: LineTable): Steps<{ places: Int32Array; shift: number }> {
    if (!this.#index) {
      const numbering = new Numbering(keys.length);
      const numbers = yield* numbering.add(keys, 0, keys.length);
      this.#index = { numbering, occurrences: yield* occurrencesIn(numbers, numbering.size) };
    }
    const { starts, places } = this.#index.occurrences;
    let rarest = { places, shift: 0 };
    for (let shift = 0; shift < wanted.length && (shift === 0 || rarest.places.length > 1); shift++) {
      const number = this.#index.numbering.find(wanted, shift);
      const own = number < 0 ? places.subarray(0, 0) : places.subarray(starts[number], starts[number + 1]);
      if (shift === 0 || own.length < rarest.places.length) rarest = { places: own, shift };
      yield 1;
    }
    return rarest;
  }

  /** Gives false if the hunk belongs before one that was applied already. */
  *apply(hunk: Hunk, start: number): Steps<boolean> {
    if (start + contextOf(hunk)[0] < this.#used) return false;
    const [old, next] = hunk.sides;
    this.offset = start - hunk.starts[0];
    for (const [removed, added] of changesOf(hunk)) {
      yield* this.#copyUpTo(start + removed.start);
      if (removed.end > removed.start) this.#used = start + removed.end;
      for (let at = added.start; at < added.end; at++) {
        this.#add(next.lines[at], !next.lines[at].endsWith("\n"));
        if (at % 64 === 63) yield 4;
      }
      yield 1;
    }
    this.growth += next.lines.length - old.lines.length;
    return true;
  }

  /** The new file, in pieces. */
  *finish(): Steps<readonly Bytes[]> {
    yield* this.#copyUpTo(this.#input.length);
    return this.#output;
  }

  *#copyUpTo(wanted: number): Steps {
    const end = Math.min(wanted, this.#input.length);
    if (end <= this.#used) return;
    for (const piece of this.#input.pieces(this.#used, end)) {
      this.#add(piece, false);
      yield piece.length >> 8;
    }
    this.#isMidLine = !this.#output[this.#output.length - 1].endsWith("\n");
    this.#used = end;
  }

  /** A line that lacks its newline gets one if anything follows it. */
  #add(text: Bytes, lacksNewline: boolean): void {
    if (this.#isMidLine) this.#output.push("\n");
    this.#output.push(text);
    this.#isMidLine = lacksNewline;
  }
}

function* holds(keys: LineTable, place: number, wanted: LineTable): Steps<boolean> {
  for (let at = 1; at < wanted.length; at++) {
    if (!keys.equals(place + at, wanted, at)) return false;
    if (at % 64 === 0) yield 4;
  }
  return true;
}
