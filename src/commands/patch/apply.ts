import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { type Hunk, linesOf } from "./hunks.ts";

/** How many unchanged lines a hunk has before its first change, and after its last. */
export function contextOf({ lines }: Hunk): [before: number, after: number] {
  const changes = ({ mark }: Hunk["lines"][number]): boolean => mark !== " ";
  return [lines.findIndex(changes), lines.length - 1 - lines.findLastIndex(changes)];
}

function squeezeBlanks(line: Bytes): Bytes {
  return line.replace(/[ \t]+/g, " ").replace(/ ?\n?$/, "");
}

/** A file that takes hunks from top to bottom. */
export class Draft {
  /** How far from its stated place the last hunk was found. */
  offset = 0;
  /** How many lines longer the hunks have made it so far. */
  growth = 0;
  readonly #input: readonly Bytes[];
  readonly #output: Bytes[] = [];
  readonly #loose: boolean;
  /** How many lines of the input are dealt with. */
  #used = 0;

  constructor(input: readonly Bytes[], loose: boolean) {
    this.#input = input;
    this.#loose = loose;
  }

  /** Where a hunk fits, nearest to where it is expected, if `fuzz` lines of context at each end may differ. */
  *locate(hunk: Hunk, fuzz: number): Steps<number | undefined> {
    const wanted = linesOf(hunk, 0).map(({ text }) => text);
    const expected = hunk.starts[0] + this.offset;
    if (wanted.length === 0) return expected;
    const [before, after] = contextOf(hunk);
    const [skipFirst, skipLast] = [before, after].map((context) => fuzz + context - Math.max(before, after));
    const from = Math.max(0, skipFirst);
    const to = wanted.length - Math.max(0, skipLast);
    const lowest = Math.max(0, this.#used - (before - from));
    const highest = this.#input.length - to;
    const fits = (start: number): boolean =>
      start >= lowest && start <= highest && this.#holds(wanted, from, to, start);
    // Less context at one end than at the other means that the file ended there.
    if (skipFirst < 0 && hunk.starts[0] === 0) return fits(0) ? 0 : undefined;
    if (skipLast < 0) return fits(highest) ? highest : undefined;
    const centre = Math.max(lowest, Math.min(expected, highest));
    for (let distance = 0; centre + distance <= highest || centre - distance >= lowest; distance++) {
      if (fits(centre + distance)) return centre + distance;
      if (fits(centre - distance)) return centre - distance;
      yield 0.25 + (wanted.length >> 6);
    }
  }

  #holds(wanted: readonly Bytes[], from: number, to: number, start: number): boolean {
    for (let at = from; at < to; at++) {
      const line = this.#input[start + at];
      if (line !== wanted[at] && !(this.#loose && squeezeBlanks(line) === squeezeBlanks(wanted[at]))) return false;
    }
    return true;
  }

  /** Gives false if the hunk belongs before one that was applied already. */
  apply(hunk: Hunk, start: number): boolean {
    if (start + contextOf(hunk)[0] < this.#used) return false;
    this.offset = start - hunk.starts[0];
    let at = start;
    for (const { mark, text } of hunk.lines) {
      if (mark !== " ") this.#copyUpTo(at);
      if (mark === "+") this.#add(text);
      else at++;
      if (mark === "-") this.#used = at;
    }
    this.growth += linesOf(hunk, 1).length - (at - start);
    return true;
  }

  finish(): readonly Bytes[] {
    this.#copyUpTo(this.#input.length);
    return this.#output;
  }

  #copyUpTo(end: number): void {
    while (this.#used < Math.min(end, this.#input.length)) this.#add(this.#input[this.#used++]);
  }

  #add(line: Bytes): void {
    if (this.#output.at(-1)?.endsWith("\n") === false) this.#output.push("\n");
    this.#output.push(line);
  }
}
