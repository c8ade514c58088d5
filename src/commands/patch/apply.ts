import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { lowerBound, Numbering, type Occurrences, occurrencesIn } from "../diff/numbering.ts";
import type { LineTable } from "../shared/line-table.ts";
import { changesOf, contextOf, type Hunk } from "./hunks.ts";

/** Once it has tried this many places for each line of the file, an index of the lines is worth making. */
const TRIES_PER_LINE = 4;

function squeezeBlanks(line: Bytes): Bytes {
  return line.replace(/[ \t]+/g, " ").replace(/ ?\n?$/, "");
}

/** The lines of a hunk that must be found, and the places of the file at which the first of them may be. */
interface Search {
  readonly wanted: LineTable;
  readonly first: number;
  readonly count: number;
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
  readonly #output = new ByteBuffer();
  readonly #loose: boolean;
  /** The input as it is compared. */
  #keys: LineTable | undefined;
  #index: { numbering: Numbering; occurrences: Occurrences } | undefined;
  #tries = 0;
  /** How many lines of the input are dealt with. */
  #used = 0;

  constructor(input: LineTable, loose: boolean) {
    this.#input = input;
    this.#loose = loose;
  }

  /** Where a hunk fits, nearest to where it is expected, if `fuzz` lines of context at each end may differ. */
  *locate(hunk: Hunk, fuzz: number): Steps<number | undefined> {
    const { table, first, length } = hunk.sides[0];
    const expected = hunk.starts[0] + this.offset;
    if (length === 0) return expected;
    const [before, after] = contextOf(hunk);
    const [skipFirst, skipLast] = [before, after].map((context) => fuzz + context - Math.max(before, after));
    const from = Math.max(0, skipFirst);
    const to = length - Math.max(0, skipLast);
    let lowest = Math.max(0, this.#used - (before - from));
    let highest = this.#input.length - to;
    // Less context at one end than at the other means that the file ended there.
    if (skipFirst < 0 && hunk.starts[0] === 0) highest = Math.min(highest, 0);
    else if (skipLast < 0) lowest = Math.max(lowest, highest);
    if (lowest > highest) return undefined;
    const centre = Math.max(lowest, Math.min(expected, highest));
    if (from >= to) return centre;
    this.#keys ??= this.#loose ? yield* this.#input.map(squeezeBlanks) : this.#input;
    const wanted = this.#loose ? yield* table.lines.map(squeezeBlanks, first + from, first + to) : table.lines;
    const search = {
      wanted,
      first: this.#loose ? 0 : first + from,
      count: to - from,
      lowest: lowest + from,
      highest: highest + from,
    };
    const found = yield* this.#nearest(this.#keys, search, centre + from);
    return found === undefined ? undefined : found - from;
  }

  /** Of two places that are as near, it takes the later. */
  *#nearest(keys: LineTable, search: Search, centre: number): Steps<number | undefined> {
    const { wanted, first, lowest, highest } = search;
    const useIndex = this.#tries > TRIES_PER_LINE * keys.length;
    const { places, shift } = useIndex ? yield* this.#rarestLine(keys, search) : { places: undefined, shift: 0 };
    const placeAt = (index: number): number => (places ? places[index] - shift : index);
    let later = places ? lowerBound(places, 0, places.length, centre + shift) : centre;
    for (let earlier = later - 1; ; ) {
      const ahead = placeAt(later) <= highest ? placeAt(later) - centre : Infinity;
      const behind = placeAt(earlier) >= lowest ? centre - placeAt(earlier) : Infinity;
      if (ahead === Infinity && behind === Infinity) return undefined;
      const place = placeAt(ahead <= behind ? later++ : earlier--);
      if (keys.equals(place, wanted, first) && (yield* holds(keys, place, search))) return place;
      if (++this.#tries % 64 === 0) yield 4 + ((wanted.starts[first + 1] - wanted.starts[first]) >> 6);
    }
  }

  /** Where the file has the wanted line that it has least often, and which of them that is. */
  *#rarestLine(keys: LineTable, { wanted, first, count }: Search): Steps<{ places: Int32Array; shift: number }> {
    if (!this.#index) {
      const numbering = new Numbering(keys.length);
      const numbers = yield* numbering.add(keys, 0, keys.length);
      this.#index = { numbering, occurrences: yield* occurrencesIn(numbers, numbering.size) };
    }
    const { starts, places } = this.#index.occurrences;
    let rarest = { places, shift: 0 };
    for (let shift = 0; shift < count && (shift === 0 || rarest.places.length > 1); shift++) {
      const number = this.#index.numbering.find(wanted, first + shift);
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
      // As in GNU patch, lines that are added before context continue a line that lacks its newline.
      if (added.end > added.start && removed.end === old.length) this.#endLine();
      yield* this.#copy(next.table.lines, next.first + added.start, next.first + added.end);
    }
    this.growth += next.length - old.length;
    return true;
  }

  /** The text of the new file. */
  *finish(): Steps<ByteBuffer> {
    yield* this.#copyUpTo(this.#input.length);
    return this.#output;
  }

  *#copyUpTo(wanted: number): Steps {
    const end = Math.min(wanted, this.#input.length);
    if (this.#used < end) this.#endLine();
    yield* this.#copy(this.#input, this.#used, end);
    this.#used = Math.max(this.#used, end);
  }

  /** Adds the newline that the last line may lack. */
  #endLine(): void {
    const output = this.#output;
    if (output.length > 0 && output.bytes[output.length - 1] !== 0x0a) output.addByte(0x0a);
  }

  *#copy({ data, starts }: LineTable, first: number, end: number): Steps {
    const output = this.#output;
    if (first < end) yield* output.makeRoom(starts[end] - starts[first] + 1);
    for (let line = first; line < end; line++) {
      output.addRange(data, starts[line], starts[line + 1]);
      if (line % 256 === 0) yield 16;
    }
  }
}

function* holds(keys: LineTable, place: number, { wanted, first, count }: Search): Steps<boolean> {
  for (let at = 1; at < count; at++) {
    if (!keys.equals(place + at, wanted, first + at)) return false;
    if (at % 64 === 0) yield 4;
  }
  return true;
}
