import type { Bytes } from "../base/bytes.ts";
import { codeAt, codeBefore, widthOf } from "./chars.ts";
import { Automaton, LEADING_PERIOD } from "./glob/automaton.ts";
import { type GlobOptions, type GlobPart, parseGlob } from "./glob/parse.ts";

export type { GlobOptions };

/** In a long subject, this is how often the automaton tries to skip text that leaves it as it is. */
const STRETCH = 2048;

/** A compiled shell pattern. Offsets are in bytes, and matching takes time in proportion to the subject. */
export interface Glob {
  /** The only text that it matches, where that is known. */
  readonly literal?: Bytes | undefined;
  matches(subject: Bytes): boolean;
  /** Where the shortest or longest match at the start ends, or -1. */
  prefix(subject: Bytes, longest: boolean): number;
  /** Where the shortest or longest match at the end starts, or -1. */
  suffix(subject: Bytes, longest: boolean): number;
  /** The leftmost-longest matches that do not overlap, in order. One may be empty. */
  search(subject: Bytes): Iterable<readonly [start: number, end: number]>;
}

/** In `pattern`, a backslash quotes the next character. */
export function compileGlob(pattern: Bytes, options: GlobOptions = {}): Glob {
  const parts = parseGlob(pattern, options);
  const before = parts[0]?.kind === "star";
  const after = parts.length > 1 && parts.at(-1)?.kind === "star";
  const core = parts.slice(before ? 1 : 0, after ? -1 : undefined);
  const plain = !options.ignoreCase && !options.pathname && !(options.period && before);
  if (plain && core.length === 1 && core[0].kind === "text") return new TextGlob(core[0].text, before, after);
  return new GeneralGlob(parts, options);
}

/** Whether `pattern` can match anything but its own unescaped text. */
export function hasGlob(pattern: Bytes, extglob = false): boolean {
  return /[*?[(]/.test(pattern) && parseGlob(pattern, { extglob }).some((part) => part.kind !== "text");
}

/** A pattern that matches just `text`, inside brackets and groups too. */
export function escapeGlob(text: Bytes): Bytes {
  return text.replace(/[\\*?[\]()|!@+^-]/g, "\\$&");
}

export function unescapeGlob(pattern: Bytes): Bytes {
  return pattern.includes("\\") ? pattern.replace(/\\(.)/gs, "$1") : pattern;
}

/** Some text, perhaps with a star before or after it: most globs are, and string searches answer them. */
class TextGlob implements Glob {
  readonly literal: Bytes | undefined;
  readonly #text: Bytes;
  readonly #before: boolean;
  readonly #after: boolean;

  constructor(text: Bytes, starBefore: boolean, starAfter: boolean) {
    this.literal = starBefore || starAfter ? undefined : text;
    this.#text = text;
    this.#before = starBefore;
    this.#after = starAfter;
  }

  matches(subject: Bytes): boolean {
    if (this.#before) return this.#after ? subject.includes(this.#text) : subject.endsWith(this.#text);
    return this.#after ? subject.startsWith(this.#text) : subject === this.#text;
  }

  prefix(subject: Bytes, longest: boolean): number {
    const text = this.#text;
    let at: number;
    if (this.#before) at = longest ? subject.lastIndexOf(text) : subject.indexOf(text);
    else at = subject.startsWith(text) ? 0 : -1;
    return at < 0 ? -1 : longest && this.#after ? subject.length : at + text.length;
  }

  suffix(subject: Bytes, longest: boolean): number {
    const text = this.#text;
    let at: number;
    if (this.#after) at = longest ? subject.indexOf(text) : subject.lastIndexOf(text);
    else at = subject.endsWith(text) ? subject.length - text.length : -1;
    return at >= 0 && longest && this.#before ? 0 : at;
  }

  *search(subject: Bytes): Iterable<readonly [number, number]> {
    const text = this.#text;
    for (let at = subject.indexOf(text); at >= 0; ) {
      const end = this.#after ? subject.length : (this.#before ? subject.lastIndexOf(text) : at) + text.length;
      yield [this.#before ? 0 : at, end];
      at = subject.indexOf(text, end);
    }
  }
}

class GeneralGlob implements Glob {
  readonly #parts: readonly GlobPart[];
  readonly #options: GlobOptions;
  #forwards: Automaton | undefined;
  #backwards: Automaton | undefined;
  #startFinder: Automaton | undefined;

  constructor(parts: readonly GlobPart[], options: GlobOptions) {
    this.#parts = parts;
    this.#options = options;
  }

  matches(subject: Bytes): boolean {
    return this.#endOfMatch(subject, 0, true) === subject.length;
  }

  prefix(subject: Bytes, longest: boolean): number {
    return this.#endOfMatch(subject, 0, longest);
  }

  suffix(subject: Bytes, longest: boolean): number {
    this.#backwards ??= new Automaton(this.#parts, this.#options, true);
    let start = -1;
    readBackwards(this.#backwards, subject, (at) => {
      start = at;
      return longest;
    });
    return start;
  }

  search(subject: Bytes): Iterable<readonly [number, number]> {
    const isOneCharacter = this.#parts.length === 1 && this.#parts[0].kind === "set";
    return isOneCharacter ? this.#searchCharacters(subject) : this.#searchFromStarts(subject);
  }

  *#searchCharacters(subject: Bytes): Iterable<readonly [number, number]> {
    this.#forwards ??= new Automaton(this.#parts, this.#options, false);
    const automaton = this.#forwards;
    for (let at = 0, end = 0; at < subject.length; at = end) {
      const code = codeAt(subject, at);
      end = at + widthOf(code);
      if (automaton.step(automaton.start, code).accepts) yield [at, end];
    }
  }

  /** One pass from the end marks where matches start, so that no start is tried in vain. */
  *#searchFromStarts(subject: Bytes): Iterable<readonly [number, number]> {
    this.#startFinder ??= new Automaton([...this.#parts, { kind: "star" }], this.#options, true);
    const starts = new Uint8Array(subject.length + 1);
    readBackwards(this.#startFinder, subject, (at) => {
      starts[at] = 1;
      return true;
    });
    for (let start = starts.indexOf(1); start >= 0; ) {
      const end = this.#endOfMatch(subject, start, true);
      yield [start, end];
      start = starts.indexOf(1, Math.max(end, start + 1));
      if (start === subject.length) return;
    }
  }

  #endOfMatch(subject: Bytes, from: number, longest: boolean): number {
    this.#forwards ??= new Automaton(this.#parts, this.#options, false);
    const automaton = this.#forwards;
    const { period, pathname } = this.#options;
    let end = -1;
    let nextSkip = from + STRETCH;
    for (let at = from, state = automaton.start; state !== automaton.dead; ) {
      if (at >= nextSkip && (longest || !state.accepts)) {
        const distance = subject.slice(at).search(automaton.exitsOf(state));
        at = distance < 0 ? subject.length : at + distance;
        nextSkip = at + STRETCH;
      }
      if (state.accepts) end = at;
      if (at === subject.length || (end >= 0 && !longest)) break;
      const code = codeAt(subject, at);
      const leading = period && code === 0x2e && (at === 0 || (pathname && subject[at - 1] === "/"));
      state = automaton.step(state, leading ? LEADING_PERIOD : code);
      at += widthOf(code);
    }
    return end;
  }
}

/** Tells `found` of each offset from which the rest matches, for as long as it gives true. */
function readBackwards(automaton: Automaton, subject: Bytes, found: (at: number) => boolean): void {
  let nextSkip = subject.length - STRETCH;
  for (let at = subject.length, state = automaton.start; state !== automaton.dead; ) {
    if (at <= nextSkip && !state.accepts) {
      while (at >= STRETCH && !automaton.exitsOf(state).test(subject.slice(at - STRETCH, at))) at -= STRETCH;
      nextSkip = at - STRETCH;
    }
    if ((state.accepts && !found(at)) || at === 0) return;
    const code = codeBefore(subject, at);
    state = automaton.step(state, code);
    at -= widthOf(code);
  }
}
