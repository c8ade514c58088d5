import { type Bytes, countOccurrences } from "../base/bytes.ts";
import type { Steps, Ticker } from "../base/steps.ts";
import { WORKSPACE_LIMITS } from "../kernel/limits.ts";
import { limitReached } from "../kernel/unwind.ts";
import type { FunctionDefinition, Heredoc, List, Word } from "./ast.ts";
import type { Context } from "./contexts.ts";

export interface ParseOptions {
  /** The number of the first line. */
  line?: number;
  maxDepth?: number;
  extglob?(): boolean;
  posix?(): boolean;
  /** Whether `$'\u…'` gives UTF-8, as it does by default. */
  utf8?(): boolean;
  /** The aliases that are in force, if any is. */
  aliases?(): { get(name: Bytes): Bytes | undefined } | undefined;
  warn?(message: Bytes, line: number): void;
  /** Called every kilobyte or so, to keep a huge script from holding the event loop. */
  tick?: Ticker["tick"];
}

/** Commands nest in commands and in words, and words in words. An inner rule calls the outer one through this. */
export interface Grammar {
  readList(reader: Reader): Steps<List>;
  readText(reader: Reader, context: Context): Steps<Word>;
  readLate(reader: Reader, context: Context): Steps<Word>;
}

/** A here-document whose body begins after the next newline. */
export interface PendingHeredoc {
  heredoc: Heredoc;
  quoted: boolean;
  stripTabs: boolean;
}

/** A stretch of the source that the text of a word shows otherwise than it was written. */
interface Rewrite {
  start: number;
  end: number;
  text: Bytes;
}

/** The value of an alias, which stands in the text up to `end`. */
interface AliasSpan {
  name: Bytes;
  end: number;
  endsInBlank: boolean;
}

const BYTES_PER_PAUSE = 1024;
/** A loop gets through this many bytes sooner than a search starts. */
const SHORT_STRETCH = 32;

/** The source and a position in it. Unless called `raw`, its methods do not see line continuations. */
export class Reader {
  readonly grammar: Grammar;
  readonly options: ParseOptions;
  text: Bytes;
  at = 0;
  heredocs: PendingHeredoc[] = [];
  /** Functions whose size lacks the here-documents that are pending. */
  readonly unmeasured: FunctionDefinition[] = [];
  /** How many of the bytes read so far were comments. */
  commentBytes = 0;
  /** How many `$(…)` are open. */
  substitutions = 0;
  /** The places where a `((` proved to be no arithmetic. */
  plainParentheses: Set<number> | undefined;
  /** How many `((` are being tried as arithmetic. */
  trials = 0;
  /** The substitutions that were read during a trial, by place, so that a second reading can skip them. */
  tried: Map<number, { body: List; end: number; text: Bytes }> | undefined;
  /** What `peekPlain` gave last, and where. Several rules in a row ask about one word. */
  plain: Bytes | undefined;
  plainAt = -1;
  /** Most scripts have none, and are then read in longer strides. */
  #hasContinuations: boolean;
  #depth: number;
  #line: number;
  #countedTo = 0;
  #pausedAt = 0;
  #rewrites: Rewrite[] = [];
  #aliases: AliasSpan[] = [];

  constructor(grammar: Grammar, text: Bytes, options: ParseOptions, depth = 0) {
    this.grammar = grammar;
    this.text = text;
    this.options = options;
    this.#hasContinuations = text.includes("\\\n");
    this.#line = options.line ?? 1;
    this.#depth = depth;
  }

  /** A reader for text that was cut out of this one. */
  inner(text: Bytes, line: number): Reader {
    return new Reader(this.grammar, text, { ...this.options, line }, this.#depth);
  }

  /** The position counted from the end, which stays the same when an alias before it is expanded. */
  get place(): number {
    return this.text.length - this.at;
  }

  get line(): number {
    if (this.at > this.#countedTo) {
      const { text, at } = this;
      if (at - this.#countedTo > SHORT_STRETCH) this.#line += countOccurrences(text.slice(this.#countedTo, at), "\n");
      else for (let next = this.#countedTo; next < at; next++) if (text.charCodeAt(next) === 0x0a) this.#line++;
      this.#countedTo = this.at;
    }
    return this.#line;
  }

  /** The next character, or "" at the end. */
  peek(): string {
    while (this.#hasContinuations && this.#continuesAt(this.at)) {
      this.at += 2;
      this.rewrite(this.at - 2, "");
    }
    return this.at < this.text.length ? this.text[this.at] : "";
  }

  lookahead(length: number): string {
    if (!this.#hasContinuations) return this.text.slice(this.at, this.at + length);
    let seen = "";
    for (let at = this.at; seen.length < length && at < this.text.length; at++) {
      if (this.#continuesAt(at)) at++;
      else seen += this.text[at];
    }
    return seen;
  }

  /** Gives the run that the sticky `pattern` matches next, and the character after it, without moving. */
  lookaheadRun(pattern: RegExp): { run: Bytes; next: string } {
    let run = "";
    for (let at = this.at; ; at += 2) {
      pattern.lastIndex = at;
      if (pattern.test(this.text)) {
        run += this.text.slice(at, pattern.lastIndex);
        at = pattern.lastIndex;
      }
      if (!this.#continuesAt(at)) return { run, next: this.text.charAt(at) };
    }
  }

  skip(length: number): void {
    if (!this.#hasContinuations) this.at = Math.min(this.at + length, this.text.length);
    else for (let left = length; left > 0 && this.peek() !== ""; left--) this.at++;
  }

  accept(expected: string): boolean {
    if (this.peek() !== expected[0] || this.lookahead(expected.length) !== expected) return false;
    this.skip(expected.length);
    return true;
  }

  /** Consumes the run that the sticky `pattern` matches. */
  take(pattern: RegExp): Bytes {
    let run = "";
    do {
      this.peek();
      pattern.lastIndex = this.at;
      if (!pattern.test(this.text)) break;
      run += this.rawUpTo(pattern.lastIndex);
    } while (this.#continuesAt(this.at));
    return run;
  }

  rawUpTo(end: number): Bytes {
    const raw = this.text.slice(this.at, end);
    this.at += raw.length;
    return raw;
  }

  /** Where the current line ends, before its newline. */
  lineEnd(): number {
    const end = this.text.indexOf("\n", this.at);
    return end < 0 ? this.text.length : end;
  }

  /** Has `textFrom` show `text` in place of all that was read since `start`. */
  rewrite(start: number, text: Bytes): void {
    this.#rewrites.length = this.#firstRewriteFrom(start);
    this.#rewrites.push({ start, end: this.at, text });
  }

  /** All that was read since `start`, the way bash keeps it. */
  textFrom(start: number): Bytes {
    let text = "";
    let from = start;
    for (let index = this.#firstRewriteFrom(start); index < this.#rewrites.length; index++) {
      const rewrite = this.#rewrites[index];
      text += this.text.slice(from, rewrite.start) + rewrite.text;
      from = rewrite.end;
    }
    return text + this.text.slice(from, this.at);
  }

  /** Gives a function that comes back to this place. */
  mark(): () => void {
    const { text, at, line, commentBytes } = this;
    const countedTo = this.#countedTo;
    const heredocs = this.heredocs;
    const heredocCount = heredocs.length;
    const aliases = this.#aliases;
    return () => {
      this.text = text;
      this.at = at;
      this.plainAt = -1;
      this.commentBytes = commentBytes;
      this.#line = line;
      this.#countedTo = countedTo;
      this.#rewrites.length = this.#firstRewriteFrom(at);
      this.heredocs = heredocs.slice(0, heredocCount);
      this.#aliases = aliases;
    };
  }

  /** Puts the value of the alias `name`, which comes next, in its place, unless that value is already being read. */
  expandAlias(name: Bytes): boolean {
    const value = this.options.aliases?.()?.get(name);
    if (value === undefined) return false;
    const start = this.at;
    const open = this.#aliases.filter((span) => span.end > start);
    if (open.some((span) => span.name === name)) return false;
    this.skip(name.length);
    const growth = value.length - (this.at - start);
    this.#line = this.line;
    this.#hasContinuations ||= value.includes("\\");
    // The lines of an alias are not the script's.
    this.#countedTo += growth;
    this.text = this.text.slice(0, start) + value + this.text.slice(this.at);
    this.#aliases = open.map((span) => ({ ...span, end: span.end + growth }));
    this.#aliases.push({ name, end: start + value.length, endsInBlank: /[ \t]$/.test(value) });
    this.at = start;
    this.plainParentheses = this.tried = undefined;
    this.plainAt = -1;
    this.#rewrites.length = this.#firstRewriteFrom(start);
    return true;
  }

  /** Whether an alias that ends in a blank has ended since `start`, so that the next word may be an alias too. */
  followsBlankAlias(start: number): boolean {
    if (this.#aliases.length === 0) return false;
    return this.#aliases.some((span) => span.endsInBlank && span.end >= start && span.end <= this.at);
  }

  /** Whether enough was read to offer a pause. */
  due(): boolean {
    if (Math.abs(this.at - this.#pausedAt) < BYTES_PER_PAUSE) return false;
    this.#pausedAt = this.at;
    return true;
  }

  /** Runs `steps` one level deeper, off the real stack. */
  *nested<T>(steps: Steps<T>): Steps<T> {
    const maxDepth = this.options.maxDepth ?? WORKSPACE_LIMITS.maxDepth;
    if (this.#depth >= maxDepth) throw limitReached("maxDepth", maxDepth);
    this.#depth++;
    try {
      return (yield steps) as T;
    } finally {
      this.#depth--;
    }
  }

  #continuesAt(at: number): boolean {
    return this.#hasContinuations && this.text.startsWith("\\\n", at);
  }

  #firstRewriteFrom(start: number): number {
    let index = this.#rewrites.length;
    while (index > 0 && this.#rewrites[index - 1].start >= start) index--;
    return index;
  }
}
