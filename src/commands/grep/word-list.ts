import { type Bytes, isAscii, toBuffer } from "../../base/bytes.ts";
import { andThen, type Maybe, repeat } from "../../base/maybe.ts";
import type { Steps } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { codeAt, codeBefore } from "../../pattern/chars.ts";
import { type Match, OffsetMatch } from "../../pattern/regex/match.ts";
import { WORD } from "../../pattern/regex/tree.ts";
import { type RegexOptions, startOfLine } from "../../pattern/regex.ts";

/** Fewer words than this are quicker as one regex. */
const FEWEST_WORDS = 256;
const LONGEST_KEY = 16;
const BYTES_PER_TICK = 16 * 1024;

function fold(text: Bytes): Bytes {
  return isAscii(text) ? text.toLowerCase() : text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function hash(data: Uint8Array, start: number, end: number): number {
  let sum = 0;
  for (let at = start; at < end; at++) sum = (Math.imul(sum, 31) + data[at]) & 0x3fffffff;
  return sum;
}

/**
 * Many plain words, as `grep -f` gets them. Looking them up needs no compiling, and hardly slows as they grow.
 * A window slides over the text, in the manner of Wu and Manber. It is as long as a key: the first bytes of a word.
 */
export class WordList {
  readonly #process: Process;
  readonly #options: RegexOptions;
  readonly #separator: Bytes;
  readonly #words = new Set<Bytes>();
  readonly #keyLength: number;
  /** For the hash of each key, the lengths of the words that begin so, longest first. */
  readonly #lengths = new Map<number, number[]>();
  /** For the last two bytes in the window, how far it can move before a key could fill it. */
  readonly #shifts = new Uint8Array(1 << 16);
  /** 1 for each byte that a word starts with. */
  readonly #initials = new Uint8Array(0x100);
  #subject: Bytes = "";
  #folded: Bytes = "";
  #data: Uint8Array = toBuffer("");

  private constructor(process: Process, options: RegexOptions, separator: Bytes, keyLength: number) {
    this.#process = process;
    this.#options = options;
    this.#separator = separator;
    this.#keyLength = keyLength;
    this.#shifts.fill(Math.max(0, keyLength - 1));
  }

  /** Whether the patterns are many, and all plain. */
  static suits(patterns: readonly Bytes[], { syntax, whole, ignoreCase }: RegexOptions): boolean {
    const isWord = (pattern: Bytes): boolean =>
      (syntax === "fixed" || !/[\\.*+?()[{|^$]/.test(pattern)) &&
      (pattern !== "" || whole === true) &&
      (!ignoreCase || isAscii(pattern));
    return patterns.length >= FEWEST_WORDS && patterns.every(isWord);
  }

  static *of(process: Process, words: readonly Bytes[], options: RegexOptions, separator: Bytes): Steps<WordList> {
    const keyLength = words.reduce((shortest, { length }) => Math.min(shortest, length), LONGEST_KEY);
    const list = new WordList(process, options, separator, keyLength);
    for (const word of words) {
      list.#add(options.ignoreCase ? fold(word) : word);
      yield 1;
    }
    return list;
  }

  #add(word: Bytes): void {
    this.#words.add(word);
    if (this.#options.whole) return;
    const key = toBuffer(word.slice(0, this.#keyLength));
    for (let last = 1; last < key.length; last++) {
      const pair = (key[last - 1] << 8) | key[last];
      this.#shifts[pair] = Math.min(this.#shifts[pair], key.length - 1 - last);
    }
    this.#initials[key[0]] = 1;
    const sum = hash(key, 0, key.length);
    const lengths = this.#lengths.get(sum) ?? [];
    if (lengths.includes(word.length)) return;
    lengths.push(word.length);
    this.#lengths.set(
      sum,
      lengths.sort((a, b) => b - a),
    );
  }

  readonly find = (chunk: Bytes, from: number): Maybe<number> =>
    andThen(this.#next(chunk, from), (match) => (match ? startOfLine(chunk, this.#separator, from, match.start) : -1));

  all(line: Bytes): Maybe<Match[]> {
    if (this.#options.whole) return [new OffsetMatch(line, [0, line.length])];
    const matches: Match[] = [];
    const take = (match: Match | undefined): boolean => match !== undefined && matches.push(match) > 0;
    return andThen(
      repeat(() => andThen(this.#next(line, matches.at(-1)?.end ?? 0), take)),
      () => matches,
    );
  }

  #next(subject: Bytes, from: number): Maybe<Match | undefined> {
    const { ignoreCase, whole } = this.#options;
    if (subject !== this.#subject) {
      this.#folded = ignoreCase ? fold(subject) : subject;
      if (!whole) this.#data = toBuffer(this.#folded);
    }
    this.#subject = subject;
    const turn = this.#process.tick();
    if (turn) return turn.then(() => this.#next(subject, from));
    if (whole) return this.#nextLine(from);
    for (let start = from; start < subject.length; start += BYTES_PER_TICK) {
      const match = this.#nextWord(start, start + BYTES_PER_TICK);
      if (match) return match;
      const pause = this.#process.tick(BYTES_PER_TICK >> 8);
      if (pause) return pause.then(() => this.#next(subject, start + BYTES_PER_TICK));
    }
  }

  #nextLine(from: number): Match | undefined {
    const text = this.#folded;
    for (let start = from; start < text.length; ) {
      const found = text.indexOf(this.#separator, start);
      const end = found < 0 ? text.length : found;
      if (this.#words.has(text.slice(start, end))) return new OffsetMatch(this.#subject, [start, end]);
      start = end + 1;
    }
  }

  /** The first word that starts before `stop`. */
  #nextWord(from: number, stop: number): Match | undefined {
    const data = this.#data;
    const shifts = this.#shifts;
    const initials = this.#initials;
    const keyLength = this.#keyLength;
    const lastEnd = Math.min(data.length, stop - 1 + keyLength);
    for (let end = from + keyLength; end <= lastEnd; ) {
      const shift = keyLength > 1 ? shifts[(data[end - 2] << 8) | data[end - 1]] : 0;
      const promising = shift === 0 && initials[data[end - keyLength]] === 1;
      const lengths = promising ? this.#lengths.get(hash(data, end - keyLength, end)) : undefined;
      const match = lengths && this.#wordAt(end - keyLength, lengths);
      if (match) return match;
      end += shift || 1;
    }
  }

  #wordAt(start: number, lengths: readonly number[]): Match | undefined {
    const { words } = this.#options;
    const text = this.#folded;
    if (words && start > 0 && WORD.has(codeBefore(text, start))) return undefined;
    for (const length of lengths) {
      const end = start + length;
      if (end > text.length || (words && end < text.length && WORD.has(codeAt(text, end)))) continue;
      if (this.#words.has(text.slice(start, end))) return new OffsetMatch(this.#subject, [start, end]);
    }
  }
}
