import { type Bytes, isAscii } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { CharSet } from "../char-set.ts";
import { evaluate } from "./analyse.ts";
import type { Regex } from "./compiled.ts";
import { afterTick, MOST_NATIVE_STEPS, Native } from "./native.ts";
import { confineToLines } from "./simplify.ts";

/** Text as long as this is rare enough that looking for it first saves work. */
const SHORTEST_HINT = 3;
/** Within this distance, hopping forwards over lines is quicker than searching backwards, which V8 is slow at. */
const NEAR = 320;
const SHORTEST_WHOLE_CHUNK = 512;

/** Where the line that holds `at` starts. `from` is the start of that line, or of one before it. */
export function startOfLine(chunk: Bytes, separator: Bytes, from: number, at: number): number {
  if (at - from > NEAR) return chunk.lastIndexOf(separator, at - 1) + 1;
  for (let start = from; ; ) {
    const end = chunk.indexOf(separator, start);
    if (end < 0 || end >= at) return start;
    start = end + 1;
  }
}

function longestLine(chunk: Bytes, separator: Bytes): number {
  let longest = 0;
  for (let start = 0, end = 0; start < chunk.length; start = end) {
    end = chunk.indexOf(separator, start) + 1 || chunk.length;
    if (end - start > longest) longest = end - start;
  }
  return longest;
}

/** Finds the lines of a chunk that a regex matches, and looks at as few of the others as it can. */
export class LineFinder {
  readonly #regex: Regex;
  readonly #separator: Bytes;
  /** Whether V8 should be given whole chunks, in place of the lines that hold the required text. */
  readonly #scansChunks: boolean;
  readonly #textIsEnough: boolean;
  /** The required texts take turns at finding the next line to try, so that the rarest sets the pace. */
  readonly #hints: readonly Bytes[];
  #turn = 0;
  #native: Native | undefined;
  #chunk: Bytes = "";
  /** What each byte of that chunk costs V8. Infinite if it may not have it whole. */
  #stepsPerByte = Infinity;

  constructor(regex: Regex, separator: Bytes) {
    const { isText, anchored, fitsNative, required, texts } = regex.shape;
    this.#regex = regex;
    this.#separator = separator;
    this.#scansChunks = fitsNative && !isText && !anchored && required.length < SHORTEST_HINT;
    this.#hints = texts.filter((text, index) => index === 0 || text.length >= SHORTEST_HINT);
    this.#textIsEnough = isText && !required.includes(separator);
  }

  /** The start of the first such line from `from` on, which must start a line. -1 if there is none. */
  find(process: Process, chunk: Bytes, from: number): Maybe<number> {
    if (!this.#scansChunks || chunk.length < SHORTEST_WHOLE_CHUNK) return this.#findByLine(process, chunk, from);
    this.#native ??= this.#translate();
    if (chunk !== this.#chunk) this.#stepsPerByte = this.#cost(this.#native, chunk) / chunk.length;
    // An equal string may still be another one, which it would take a scan to compare with each time.
    this.#chunk = chunk;
    if (this.#stepsPerByte * chunk.length > MOST_NATIVE_STEPS) return this.#findByLine(process, chunk, from);
    const { regExp } = this.#native;
    regExp.lastIndex = from;
    const start = regExp.test(chunk) ? startOfLine(chunk, this.#separator, from, regExp.lastIndex) : chunk.length;
    return afterTick(process, (start - from) * this.#stepsPerByte, start < chunk.length ? start : -1);
  }

  /** The text of every match in a chunk, in one step. Undefined where that would not be both safe and right. */
  tryAllMatches(process: Process, chunk: Bytes): Maybe<Bytes[]> | undefined {
    if (!this.#regex.shape.fitsNative || this.#regex.canBeEmpty) return undefined;
    this.#native ??= this.#translate();
    const { regExp, keptGroup, mayStopShort, mayMisreport } = this.#native;
    const cost = mayStopShort || mayMisreport ? Infinity : this.#cost(this.#native, chunk);
    if (cost > MOST_NATIVE_STEPS) return undefined;
    if (keptGroup === Infinity) return afterTick(process, cost, chunk.match(regExp) ?? []);
    const texts: Bytes[] = [];
    regExp.lastIndex = 0;
    for (let found = regExp.exec(chunk); found; found = regExp.exec(chunk)) texts.push(found[keptGroup]);
    return texts.includes("") ? undefined : afterTick(process, cost, texts);
  }

  #translate(): Native {
    const tree = confineToLines(this.#regex.shape.tree, CharSet.range(this.#separator.charCodeAt(0)));
    return new Native(tree, false, this.#regex.longest);
  }

  #cost({ costOfSearch }: Native, chunk: Bytes): number {
    if (this.#regex.shape.widthMatters && !isAscii(chunk)) return Infinity;
    const cost = evaluate(costOfSearch, chunk.length);
    if (cost <= MOST_NATIVE_STEPS) return cost;
    const line = longestLine(chunk, this.#separator);
    return (chunk.length / line) * evaluate(costOfSearch, line);
  }

  #findByLine(process: Process, chunk: Bytes, from: number): Maybe<number> {
    const regex = this.#regex;
    const separator = this.#separator;
    for (let at = from; at < chunk.length; ) {
      const required = this.#hints[this.#turn];
      const hint = required === "" ? at : chunk.indexOf(required, at);
      if (hint < 0) break;
      const start = hint === at ? at : startOfLine(chunk, separator, at, hint);
      if (this.#textIsEnough) return afterTick(process, hint - at, start);
      const end = chunk.indexOf(separator, hint);
      at = end < 0 ? chunk.length : end + 1;
      const matches = regex.test(process, chunk.slice(start, end < 0 ? at : end));
      if (matches === true) return start;
      if (matches !== false) return this.#findAfter(matches, process, chunk, start, at);
      this.#turn = (this.#turn + 1) % this.#hints.length;
    }
    return -1;
  }

  async #findAfter(
    blocked: Promise<boolean>,
    process: Process,
    chunk: Bytes,
    start: number,
    next: number,
  ): Promise<number> {
    return (await blocked) ? start : this.#findByLine(process, chunk, next);
  }
}
