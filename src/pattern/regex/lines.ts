import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { CharSet } from "../char-set.ts";
import { evaluate } from "./analyse.ts";
import { hex } from "./byte-forms.ts";
import { type Regex, STEPS_PER_REPLACEMENT } from "./compiled.ts";
import type { Finder } from "./earliest.ts";
import { afterTick, MOST_NATIVE_STEPS, type Native, Natives } from "./native.ts";
import { Needle } from "./needle.ts";
import { confineToLines } from "./simplify.ts";

/** Text as long as this is rare enough that looking for it first saves work. */
const SHORTEST_HINT = 3;
/** Within this distance, hopping forwards over lines is quicker than searching backwards, which V8 is slow at. */
const NEAR = 320;
const SHORTEST_WHOLE_CHUNK = 512;
/** Where fewer lines than this fit in one step, each is tried alone. */
const FEWEST_LINES = 8;
/** A match of this many bytes rules out many lines by their length alone. */
const LONG_MATCH = 48;
/** A template can name 99 groups, and two are added. */
const MOST_GROUPS = 97;
/** A required text that is found again within this distance is too common to be of much use. */
const SHORT_HOP = 512;
const MOST_FALSE_ALARMS = 24;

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

/** A template for a regex that has been put in a group, and is followed by one more group that is to be kept. */
function renumber(template: Bytes, groupCount: number): Bytes {
  const group = (index: number): Bytes => `$${String(index + 1).padStart(2, "0")}`;
  const shifted = template.replace(/\$(?:\$|&|\d\d)/g, (name) =>
    name === "$$" ? name : group(Number(name.slice(1)) || 0),
  );
  return shifted + group(groupCount + 1);
}

/** Finds the lines of a chunk that a regex matches, and looks at as few of the others as it can. */
export class LineFinder implements Finder {
  readonly #regex: Regex;
  readonly #separator: Bytes;
  /** Whether V8 should be given whole chunks, in place of the lines that hold the required text. */
  #scansChunks: boolean;
  /** How many lines in a row have held a common text, but no match. */
  #falseAlarms = 0;
  readonly #textIsEnough: boolean;
  /** The required texts take turns at finding the next line to try, so that the rarest sets the pace. */
  readonly #hints: readonly Needle[];
  #turn = 0;
  #natives: Natives | undefined;
  /** For `tryReplace`: the regex as one group, and the rest of its line as another. */
  #firstInLine: { readonly of: Native; readonly regExp: RegExp } | undefined;
  #chunk: Bytes = "";
  #native: Native | undefined;
  /** The most that each byte of that chunk costs V8. */
  #stepsPerByte = Infinity;
  /** The start of the chunk, up to the end of the lines that V8 is being given. They begin at `#windowStart`. */
  #window: Bytes = "";
  #windowStart = 0;

  constructor(regex: Regex, separator: Bytes) {
    const { isText, fitsNative, required, texts } = regex.shape;
    this.#regex = regex;
    this.#separator = separator;
    this.#scansChunks = fitsNative && !isText && required.length < SHORTEST_HINT && regex.shortest < LONG_MATCH;
    this.#hints = texts
      .filter((text, index) => text.length >= (index === 0 ? 1 : SHORTEST_HINT))
      .map((text) => new Needle(text));
    this.#textIsEnough = isText && !required.includes(separator);
  }

  find(process: Process, chunk: Bytes, from: number): Maybe<number> {
    if (!this.#scansChunks || chunk.length < SHORTEST_WHOLE_CHUNK) return this.#findByLine(process, chunk, from);
    const native = this.#nativeFor(chunk);
    if (!native) return this.#findByLine(process, chunk, from);
    for (let at = from; at < chunk.length; at = this.#window.length) {
      if (at >= this.#window.length || at < this.#windowStart) {
        this.#window = chunk.slice(0, this.#endOfWindow(chunk, at, this.#stepsPerByte));
        this.#windowStart = at;
      }
      const window = this.#window;
      const start = this.#firstLine(native, window, at);
      const found = afterTick(process, (start - at) * this.#stepsPerByte, start);
      if (start < window.length) return found;
      if (typeof found !== "number") return found.then(() => this.find(process, chunk, start));
    }
    return -1;
  }

  /** Gives the length of `lines` if none matches. */
  #firstLine(native: Native, lines: Bytes, from: number): number {
    const separator = this.#separator;
    if (this.#regex.shape.anchored) {
      let start = from;
      while (start < lines.length && !native.matchesAt(lines, start))
        start = lines.indexOf(separator, start) + 1 || lines.length;
      return start;
    }
    const regExp = native.fromStart;
    regExp.lastIndex = from;
    return regExp.test(lines) ? startOfLine(lines, separator, from, regExp.lastIndex) : lines.length;
  }

  /** The text of every match in a chunk, in few steps. Undefined where that would not be both safe and right. */
  async tryAllMatches(process: Process, chunk: Bytes): Promise<Bytes[] | undefined> {
    const native = this.#regex.canBeEmpty ? undefined : this.#nativeFor(chunk);
    if (!native?.isExact) return undefined;
    const { regExp, keptGroup } = native;
    const matchesIn = (lines: Bytes): Bytes[] =>
      keptGroup === Infinity
        ? (lines.match(regExp) ?? [])
        : Array.from(lines.matchAll(regExp), (found) => found[keptGroup]);
    regExp.lastIndex = 0;
    const [first, ...others] = await this.#inWindows(process, chunk, this.#stepsPerByte, matchesIn);
    const texts = others.length === 0 ? first : first.concat(...others);
    return keptGroup < Infinity && texts.includes("") ? undefined : texts;
  }

  /**
   * Replaces the first match of each line, or every match, by a template as `String.replace` takes it. The chunk
   * ends in a separator. Undefined where one step would not be both safe and right.
   */
  async tryReplace(process: Process, chunk: Bytes, template: Bytes, every: boolean): Promise<Bytes | undefined> {
    const { canBeEmpty, groupCount } = this.#regex;
    const native = (every ? canBeEmpty : groupCount > MOST_GROUPS) ? undefined : this.#nativeFor(chunk);
    if (!native?.isExact || native.keptGroup < Infinity) return undefined;
    const stepsToReplace = STEPS_PER_REPLACEMENT + template.length;
    if (stepsToReplace * chunk.length > MOST_NATIVE_STEPS) return undefined;
    const regExp = every ? native.regExp : this.#withRestOfLine(native);
    const filled = every ? template : renumber(template, groupCount);
    const stepsPerByte = this.#stepsPerByte + stepsToReplace;
    return (await this.#inWindows(process, chunk, stepsPerByte, (lines) => lines.replace(regExp, filled))).join("");
  }

  #withRestOfLine(native: Native): RegExp {
    if (this.#firstInLine?.of !== native) {
      const end = hex(this.#separator.charCodeAt(0));
      this.#firstInLine = { of: native, regExp: new RegExp(`${native.skip}(${native.source})([^${end}]*${end})`, "g") };
    }
    return this.#firstInLine.regExp;
  }

  async #inWindows<T>(process: Process, chunk: Bytes, stepsPerByte: number, take: (lines: Bytes) => T): Promise<T[]> {
    const results: T[] = [];
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      end = this.#endOfWindow(chunk, start, stepsPerByte);
      results.push(await afterTick(process, (end - start) * stepsPerByte, take(chunk.slice(start, end))));
    }
    return results;
  }

  /** As many whole lines as V8 may have in one step, and at least one. */
  #endOfWindow(chunk: Bytes, from: number, stepsPerByte: number): number {
    const reach = from + Math.floor(MOST_NATIVE_STEPS / stepsPerByte);
    if (reach >= chunk.length) return chunk.length;
    const end = chunk.lastIndexOf(this.#separator, reach) + 1;
    return end > from ? end : chunk.indexOf(this.#separator, from) + 1 || chunk.length;
  }

  /** The regex, kept within lines, if V8 may be given several of them at a time. */
  #nativeFor(chunk: Bytes): Native | undefined {
    const { shape, longest, encoding } = this.#regex;
    if (chunk !== this.#chunk && shape.fitsNative) {
      const separator = CharSet.range(this.#separator.charCodeAt(0));
      this.#natives ??= new Natives(confineToLines(shape.tree, separator), shape, longest, encoding);
      const native = this.#natives.for(chunk);
      const isCheap = !native || evaluate(native.costOfSearch, chunk.length) <= MOST_NATIVE_STEPS;
      const line = isCheap ? chunk.length : longestLine(chunk, this.#separator);
      const cost = native ? evaluate(native.costOfSearch, line) : Infinity;
      this.#stepsPerByte = cost / line;
      this.#native = cost <= MOST_NATIVE_STEPS / (isCheap ? 1 : FEWEST_LINES) ? native : undefined;
      this.#window = "";
    }
    // An equal string may still be another one, which it would take a scan to compare with each time.
    this.#chunk = chunk;
    return this.#native;
  }

  #findByLine(process: Process, chunk: Bytes, from: number): Maybe<number> {
    const regex = this.#regex;
    const separator = this.#separator;
    for (let at = from; at < chunk.length; ) {
      const hint = this.#hints.length === 0 ? at : this.#hints[this.#turn].find(chunk, at);
      if (hint < 0) break;
      const isCommon = hint - at < SHORT_HOP;
      const start = hint === at ? at : startOfLine(chunk, separator, at, hint);
      if (this.#textIsEnough) return afterTick(process, hint - at, start);
      const end = chunk.indexOf(separator, hint);
      at = end < 0 ? chunk.length : end + 1;
      const matches = regex.test(process, chunk.slice(start, end < 0 ? at : end));
      if (matches === true) return start;
      if (matches !== false) return this.#findAfter(matches, process, chunk, start, at);
      if (isCommon && ++this.#turn >= this.#hints.length) this.#turn = 0;
      this.#falseAlarms = isCommon ? this.#falseAlarms + 1 : 0;
      if (this.#shouldGiveUpHints()) {
        this.#scansChunks = true;
        return this.find(process, chunk, at);
      }
    }
    return -1;
  }

  /** A scan of whole chunks is quicker than hints that keep misleading, if the pattern begins with its required text. */
  #shouldGiveUpHints(): boolean {
    const usesHints = !this.#scansChunks && this.#hints.length > 0;
    return usesHints && this.#falseAlarms > MOST_FALSE_ALARMS && !this.#regex.shape.hidesText;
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
