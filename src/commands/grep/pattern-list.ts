import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Steps } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import {
  EarliestFinder,
  type Finder,
  LineFinder,
  type Match,
  type Regex,
  type RegexOptions,
} from "../../pattern/regex.ts";
import { fold, foldsFully } from "./case-folding.ts";
import { mergeMatches, type Searcher } from "./merge-matches.ts";
import { WordList } from "./word-list.ts";

/** Fewer patterns than this are quicker as one regex, if they are short enough for V8 to take. */
const FEWEST_PATTERNS = 256;
const LONGEST_REGEX = 2000;
const SHORTEST_KEY = 3;
/** The memory that a compiled pattern takes, and the work of compiling it. */
export const REGEX_SIZE = 4096;
export const COMPILING_WORK = 32;

type Compile = (patterns: readonly Bytes[], options: RegexOptions) => Regex;

/** A pattern that is compiled once a line holds its key. */
interface Keyed {
  readonly source: Bytes;
  regex?: Regex;
}

/**
 * Many patterns, as `grep -f` gets them. Plain words are looked up. Another pattern is tried only on the lines that
 * hold its key, a text that is part of its every match. Those without a key are joined into regexes of modest size.
 */
export class PatternList {
  readonly #process: Process;
  readonly #options: RegexOptions;
  readonly #separator: Bytes;
  readonly #compile: Compile;
  readonly #byKey = new Map<Bytes, Keyed[]>();
  /** They are tried on every line. */
  readonly #searchers: Searcher[] = [];
  #keys: WordList | undefined;
  #finder: Finder = new EarliestFinder([]);

  constructor(process: Process, options: RegexOptions, separator: Bytes, compile: Compile) {
    this.#process = process;
    this.#options = options;
    this.#separator = separator;
    this.#compile = compile;
  }

  static suits(patterns: readonly Bytes[]): boolean {
    return patterns.length >= FEWEST_PATTERNS || (patterns.length > 1 && patterns.join("|").length > LONGEST_REGEX);
  }

  *load(patterns: readonly Bytes[]): Steps<void> {
    const options = this.#options;
    const separator = this.#separator;
    const words: Bytes[] = [];
    const others: Bytes[] = [];
    for (const pattern of patterns) {
      const isPlain = options.syntax === "fixed" || !/[\\.*+?()[{|^$]/.test(pattern);
      const word = isPlain && pattern !== "" ? this.#folded(pattern) : undefined;
      if (word !== undefined) words.push(word);
      else if (!this.#addByKey(pattern)) others.push(pattern);
      yield word === undefined ? 4 + (pattern.length >> 2) : 1;
    }
    const finders: Finder[] = [];
    if (words.length > 0) {
      const list = yield* WordList.of(words, options, separator);
      finders.push(list);
      this.#searchers.push(list);
    }
    if (this.#byKey.size > 0) {
      const { ignoreCase = false, bytes = false } = options;
      const keys = yield* WordList.of([...this.#byKey.keys()], { ignoreCase, bytes }, separator);
      finders.push({ find: (_, chunk, from) => this.#findByKey(keys, chunk, from) });
      this.#keys = keys;
    }
    for (const batch of batches(others)) {
      const regex = this.#compile(batch, { ...options, warn: ignore });
      this.#process.hold(batch.length * REGEX_SIZE);
      finders.push(new LineFinder(regex, separator));
      this.#searchers.push(regex);
      yield COMPILING_WORK;
    }
    this.#finder = new EarliestFinder(finders);
  }

  readonly find = (chunk: Bytes, from: number): Maybe<number> => this.#finder.find(this.#process, chunk, from);

  /** The matches that are not empty, from left to right. Of those that start together, the longest is taken. */
  async all(line: Bytes): Promise<Match[]> {
    const searchers = [...this.#searchers, ...(await this.#candidates(line))];
    return mergeMatches(this.#process, searchers, line, { longest: true, bytes: this.#options.bytes });
  }

  /** A text as a word list takes it, or undefined if folding would not find all its cases. */
  #folded(text: Bytes): Bytes | undefined {
    const { ignoreCase, bytes } = this.#options;
    return !ignoreCase ? text : bytes || foldsFully(text) ? fold(text, bytes) : undefined;
  }

  /** Files a pattern under whichever of its texts has the fewest so far. Compiling it also finds its mistakes. */
  #addByKey(source: Bytes): boolean {
    const { texts } = this.#compile([source], { ...this.#options, ignoreCase: false }).shape;
    const sharers = (key: Bytes): number => this.#byKey.get(key)?.length ?? 0;
    const [key] = texts
      .flatMap((text) => (text.length < SHORTEST_KEY ? [] : (this.#folded(text) ?? [])))
      .sort((a, b) => sharers(a) - sharers(b));
    if (key !== undefined && !this.#byKey.get(key)?.push({ source })) this.#byKey.set(key, [{ source }]);
    return key !== undefined;
  }

  async #findByKey(keys: WordList, chunk: Bytes, from: number): Promise<number> {
    for (let at = from; at < chunk.length; ) {
      const start = await keys.find(this.#process, chunk, at);
      if (start < 0) break;
      const end = chunk.indexOf(this.#separator, start);
      const line = chunk.slice(start, end < 0 ? chunk.length : end);
      for (const regex of await this.#candidates(line)) if (await regex.test(this.#process, line)) return start;
      at = start + line.length + 1;
    }
    return -1;
  }

  /** The patterns whose keys a line holds. */
  async #candidates(line: Bytes): Promise<Regex[]> {
    const process = this.#process;
    const keys = this.#keys;
    if (!keys) return [];
    const found = new Set<Bytes>();
    for (let key = await keys.exec(process, line, 0); key; key = await keys.exec(process, line, key.start + 1)) {
      for (const prefix of keys.prefixesOf(key.group(0) ?? "")) found.add(prefix);
    }
    const regexes: Regex[] = [];
    for (const keyed of [...found].flatMap((key) => this.#byKey.get(key) ?? [])) {
      if (!keyed.regex) {
        keyed.regex = this.#compile([keyed.source], { ...this.#options, warn: ignore });
        process.hold(REGEX_SIZE);
        await process.tick(COMPILING_WORK);
      }
      regexes.push(keyed.regex);
    }
    return regexes;
  }
}

/** A long list is often given as one pattern, joined by `|`. */
export function alternativesOf(pattern: Bytes): Bytes[] {
  return pattern.length > LONGEST_REGEX && !/[([]|\\\|/.test(pattern) ? pattern.split("|") : [pattern];
}

/** A pattern's warnings were given when it was first compiled. */
function ignore(): void {}

/** Groups the patterns, in their order, so that each group makes a regex of modest size. */
export function* batches(patterns: readonly Bytes[]): Iterable<Bytes[]> {
  for (let start = 0, end = 0; start < patterns.length; start = end) {
    for (let size = 0; end < patterns.length && size < LONGEST_REGEX; end++) size += patterns[end].length + 1;
    yield patterns.slice(start, end);
  }
}
