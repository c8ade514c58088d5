import { type Bytes, isAscii } from "../../../kernel/bytes.ts";
import type { Process } from "../../../kernel/process.ts";
import { codeAt, codeBefore } from "../../../pattern/chars.ts";
import { type Match, OffsetMatch } from "../../../pattern/regex/match.ts";
import { WORD } from "../../../pattern/regex/tree.ts";
import type { RegexOptions } from "../../../pattern/regex.ts";

/** Fewer words than this are quicker as one regex. */
const FEWEST_WORDS = 256;
const LONGEST_KEY = 4;

function fold(text: Bytes): Bytes {
  return isAscii(text) ? text.toLowerCase() : text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** Many plain words, as `grep -f` gets them. Looking them up needs no compiling, and does not slow as they grow. */
export class WordList {
  readonly #options: RegexOptions;
  readonly #words = new Set<Bytes>();
  /** For the first bytes of each word, the lengths of the words that begin so, longest first. */
  readonly #lengths = new Map<Bytes, number[]>();
  #keyLength = LONGEST_KEY;
  #subject: Bytes = "";
  #folded: Bytes = "";

  private constructor(options: RegexOptions) {
    this.#options = options;
  }

  /** Undefined unless the patterns are many, and all plain. */
  static async from(
    process: Process,
    patterns: readonly Bytes[],
    options: RegexOptions,
  ): Promise<WordList | undefined> {
    if (patterns.length < FEWEST_WORDS) return undefined;
    const list = new WordList(options);
    for (const pattern of patterns) {
      const plain = options.syntax === "fixed" || !/[\\.*+?()[{|^$]/.test(pattern);
      if (!plain || (pattern === "" && !options.whole) || (options.ignoreCase && !isAscii(pattern))) return undefined;
      list.#keyLength = Math.min(list.#keyLength, pattern.length);
    }
    for (const pattern of patterns) {
      list.#add(options.ignoreCase ? fold(pattern) : pattern);
      const turn = process.tick();
      if (turn) await turn;
    }
    return list;
  }

  #add(word: Bytes): void {
    this.#words.add(word);
    const key = word.slice(0, this.#keyLength);
    const lengths = this.#lengths.get(key) ?? [];
    if (!lengths.includes(word.length))
      this.#lengths.set(
        key,
        [...lengths, word.length].sort((a, b) => b - a),
      );
  }

  async locate(process: Process, subject: Bytes, from: number): Promise<Match | undefined> {
    const { ignoreCase, whole, lines = "\n" } = this.#options;
    if (subject !== this.#subject) this.#folded = ignoreCase ? fold(subject) : subject;
    this.#subject = subject;
    const text = this.#folded;
    for (
      let start = from;
      start < text.length;
      start = whole ? text.indexOf(lines, start) + 1 || text.length : start + 1
    ) {
      const end = this.#endOfWord(text, start);
      if (end !== undefined) return new OffsetMatch(subject, [start, end]);
      const turn = process.tick(0.125);
      if (turn) await turn;
    }
  }

  async all(process: Process, subject: Bytes): Promise<Match[]> {
    const matches: Match[] = [];
    for (
      let match = await this.locate(process, subject, 0);
      match;
      match = await this.locate(process, subject, match.end)
    ) {
      matches.push(match);
      await process.tick();
    }
    return matches;
  }

  #endOfWord(text: Bytes, start: number): number | undefined {
    const { whole, words, lines } = this.#options;
    if (words && start > 0 && WORD.has(codeBefore(text, start))) return undefined;
    for (const length of this.#lengths.get(text.slice(start, start + this.#keyLength)) ?? []) {
      const end = start + length;
      const bounded = end === text.length || (whole ? text[end] === lines : !(words && WORD.has(codeAt(text, end))));
      if (end <= text.length && bounded && this.#words.has(text.slice(start, end))) return end;
    }
  }
}
