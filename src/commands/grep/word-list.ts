import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Steps } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { type Encoding, SINGLE_BYTES, UTF8 } from "../../pattern/chars.ts";
import { type Match, OffsetMatch } from "../../pattern/regex/match.ts";
import { WORD } from "../../pattern/regex/tree.ts";
import { type RegexOptions, startOfLine } from "../../pattern/regex.ts";
import { fold } from "./case-folding.ts";

const LONGEST_KEY = 16;
const BYTES_PER_TICK = 16 * 1024;
const FILTER_MASK = (1 << 18) - 1;

type WordOptions = Pick<RegexOptions, "ignoreCase" | "whole" | "words" | "bytes">;

function hash(data: Uint8Array, start: number, end: number): number {
  let sum = 0;
  for (let at = start; at < end; at++) sum = (Math.imul(sum, 31) + data[at]) & 0x3fffffff;
  return sum;
}

/**
 * Many plain words. Looking them up needs no compiling, and hardly slows as they grow.
 * A window slides over the text, in the manner of Wu and Manber. It is as long as a key: the first bytes of a word.
 */
export class WordList {
  readonly #options: WordOptions;
  readonly #encoding: Encoding;
  readonly #separator: Bytes;
  readonly #words = new Set<Bytes>();
  readonly #keyLength: number;
  /** For the hash of each key, the lengths of the words that begin so, longest first. */
  readonly #lengths = new Map<number, number[]>();
  /** 1 for the low bits of each of those hashes, which is quicker to ask. */
  readonly #filter = new Uint8Array(FILTER_MASK + 1);
  /** For the last two bytes in the window, how far it can move before a key could fill it. */
  readonly #shifts = new Uint8Array(1 << 16);
  /** The chunk and the line that were searched last, as a search goes back and forth between the two. */
  readonly #recent: { subject: Bytes; readonly text: Bytes; readonly data: Uint8Array }[] = [];

  private constructor(options: WordOptions, separator: Bytes, keyLength: number) {
    this.#options = options;
    this.#encoding = options.bytes ? SINGLE_BYTES : UTF8;
    this.#separator = separator;
    this.#keyLength = keyLength;
    this.#shifts.fill(Math.max(0, keyLength - 1));
  }

  /** With `ignoreCase`, the words must have been folded. */
  static *of(words: readonly Bytes[], options: WordOptions, separator: Bytes): Steps<WordList> {
    const keyLength = words.reduce((shortest, { length }) => Math.min(shortest, length), LONGEST_KEY);
    const list = new WordList(options, separator, keyLength);
    for (const word of words) {
      list.#add(word);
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
    const sum = hash(key, 0, key.length);
    this.#filter[sum & FILTER_MASK] = 1;
    const lengths = this.#lengths.get(sum) ?? [];
    if (lengths.includes(word.length)) return;
    lengths.push(word.length);
    this.#lengths.set(
      sum,
      lengths.sort((a, b) => b - a),
    );
  }

  find(process: Process, chunk: Bytes, from: number): Maybe<number> {
    const lineOf = (match: Match | undefined): number =>
      match ? startOfLine(chunk, this.#separator, from, match.start) : -1;
    return andThen(this.exec(process, chunk, from), lineOf);
  }

  /** The longest of the words that start first. Its text is the word as it is listed. */
  exec(process: Process, subject: Bytes, from: number): Maybe<Match | undefined> {
    const turn = process.tick();
    if (turn) return turn.then(() => this.exec(process, subject, from));
    const { text, data } = this.#prepare(subject);
    if (this.#options.whole) return this.#nextLine(text, from);
    for (let start = from; start < subject.length; start += BYTES_PER_TICK) {
      const match = this.#nextWord(text, data, start, start + BYTES_PER_TICK);
      if (match) return match;
      const pause = process.tick(Math.min(BYTES_PER_TICK, subject.length - start) >> 8);
      if (pause) return pause.then(() => this.exec(process, subject, start + BYTES_PER_TICK));
    }
  }

  /** The words that `word`, which is one of them, begins with. */
  prefixesOf(word: Bytes): Bytes[] {
    const lengths = this.#lengths.get(hash(toBuffer(word), 0, this.#keyLength)) ?? [];
    return lengths.map((length) => word.slice(0, length)).filter((prefix) => this.#words.has(prefix));
  }

  #prepare(subject: Bytes): { readonly text: Bytes; readonly data: Uint8Array } {
    const recent = this.#recent;
    if (recent[0]?.subject !== subject) {
      if (recent[1]?.subject !== subject) {
        const { ignoreCase, whole, bytes } = this.#options;
        const text = ignoreCase ? fold(subject, bytes) : subject;
        recent[Math.min(1, recent.length)] = { subject, text, data: toBuffer(whole ? "" : text) };
      }
      recent.reverse();
    }
    // An equal string may still be another one, which it would take a scan to compare with each time.
    recent[0].subject = subject;
    return recent[0];
  }

  #nextLine(text: Bytes, from: number): Match | undefined {
    for (let start = from; start < text.length; ) {
      const found = text.indexOf(this.#separator, start);
      const end = found < 0 ? text.length : found;
      const startsLine = start === 0 || text[start - 1] === this.#separator;
      if (startsLine && this.#words.has(text.slice(start, end))) return new OffsetMatch(text, [start, end]);
      start = end + 1;
    }
  }

  /** The first word that starts before `stop`. */
  #nextWord(text: Bytes, data: Uint8Array, from: number, stop: number): Match | undefined {
    const shifts = this.#shifts;
    const filter = this.#filter;
    const keyLength = this.#keyLength;
    const lastEnd = Math.min(data.length, stop - 1 + keyLength);
    for (let end = from + keyLength; end <= lastEnd; ) {
      const shift = keyLength > 1 ? shifts[(data[end - 2] << 8) | data[end - 1]] : 0;
      if (shift === 0) {
        const sum = hash(data, end - keyLength, end);
        const lengths = filter[sum & FILTER_MASK] === 1 ? this.#lengths.get(sum) : undefined;
        const match = lengths && this.#wordAt(text, end - keyLength, lengths);
        if (match) return match;
      }
      end += shift || 1;
    }
  }

  #wordAt(text: Bytes, start: number, lengths: readonly number[]): Match | undefined {
    const { words } = this.#options;
    if (words && start > 0 && WORD.has(this.#encoding.codeBefore(text, start))) return undefined;
    for (const length of lengths) {
      const end = start + length;
      if (end > text.length || (words && end < text.length && WORD.has(this.#encoding.codeAt(text, end)))) continue;
      if (this.#words.has(text.slice(start, end))) return new OffsetMatch(text, [start, end]);
    }
  }
}
