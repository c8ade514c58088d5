import type { ByteBuffer, Span } from "../../base/byte-buffer.ts";

/** A longer paragraph is set in parts. */
export const MOST_WORDS = 998;

export interface Shape {
  readonly width: number;
  readonly goal: number;
  readonly firstIndent: number;
  readonly otherIndent: number;
  /** The length of the line before, where a long paragraph is set in parts; otherwise 0. */
  readonly previousLength: number;
}

/** A word, and the best way to set the rest of the paragraph if a line starts with it. */
export class Word implements Span {
  readonly source: ByteBuffer;
  readonly start: number;
  readonly end: number;
  /** The columns between it and the next word. */
  space = 0;
  /** It ends in a full stop or the like, perhaps within brackets or quotes. */
  hasStop: boolean;
  endsSentence = false;
  /** The length of that line, and the index of the word that starts the next. */
  lineLength = 0;
  next = 0;

  constructor(source: ByteBuffer, start: number, end: number) {
    this.source = source;
    this.start = start;
    this.end = end;
    let last = end - 1;
    while (last > start && CLOSERS[source.bytes[last]]) last--;
    this.hasStop = STOPS[source.bytes[last]];
  }

  get length(): number {
    return this.end - this.start;
  }
}

const byteClass = (pattern: RegExp): boolean[] =>
  Array.from({ length: 256 }, (_, byte) => pattern.test(String.fromCharCode(byte)));
const STOPS = byteClass(/[.?!]/);
const OPENERS = byteClass(/[(['`"]/);
const CLOSERS = byteClass(/[)\]'"]/);
const PUNCTUATION = byteClass(/[!-/:-@[-`{-~]/);

// The weights are GNU fmt's, since they decide where it breaks.
const LINE = 70 ** 2;
const AFTER_SENTENCE = -(50 ** 2);
const AFTER_ABBREVIATION = 600 ** 2;
const AFTER_PUNCTUATION = -(40 ** 2);
const BEFORE_BRACKET = -(40 ** 2);
const WIDOW = 200 ** 2;
const ORPHAN = 150 ** 2;
const LATER_SPLIT_CREDIT = 3 ** 2;

const shortfall = (columns: number): number => 100 * columns * columns;
const raggedness = (columns: number): number => 50 * columns * columns;

// Scratch space for the search, by word: what the rest costs if a line starts there, how long that line is unless it is
// the paragraph's last, and where the word would end if all were on one line.
const costs = new Float64Array(MOST_WORDS + 1);
const lengths = new Int32Array(MOST_WORDS + 1);
const ends = new Float64Array(MOST_WORDS + 1);

/** Finds the breaks of least cost, working from the paragraph's end. */
export function planLines(words: readonly Word[], shape: Shape): void {
  const { width, goal } = shape;
  const count = words.length;
  for (let at = 0, column = 0; at < count; column = ends[at] + words[at++].space) ends[at] = column + words[at].length;
  for (let start = count - 1; start >= 0; start--) {
    const word = words[start];
    const origin = ends[start] - word.length - (start === 0 ? shape.firstIndent : shape.otherIndent);
    const previous = start === 0 ? shape.previousLength : 0;
    let least = Infinity;
    let best = start;
    for (let last = start; last < count && (last === start || ends[last] - origin < width); last++) {
      const length = ends[last] - origin;
      let cost = previous > 0 ? raggedness(length - previous) : 0;
      if (last + 1 < count) {
        cost += costs[last + 1] + shortfall(goal - length);
        if (lengths[last + 1] >= 0) cost += raggedness(length - lengths[last + 1]);
      }
      best += (last - best) * +(cost < least);
      least = Math.min(least, cost);
    }
    word.next = best + 1;
    word.lineLength = (ends[best] - origin) | 0;
    lengths[start] = word.next < count ? word.lineLength : -1;
    costs[start] = least + LINE + costAfter(words, start - 1) + costBefore(word);
  }
  costs[count] = 0;
}

function costAfter(words: readonly Word[], at: number): number {
  if (at < 0) return 0;
  const { source, end, length, hasStop, endsSentence } = words[at];
  if (hasStop) return endsSentence ? AFTER_SENTENCE : AFTER_ABBREVIATION;
  if (PUNCTUATION[source.bytes[end - 1]]) return AFTER_PUNCTUATION;
  return at > 0 && words[at - 1].endsSentence ? Math.floor(WIDOW / (length + 2)) : 0;
}

function costBefore({ source, start, length, endsSentence }: Word): number {
  if (OPENERS[source.bytes[start]]) return BEFORE_BRACKET;
  return endsSentence ? Math.floor(ORPHAN / (length + 2)) : 0;
}

/** Where to cut the part of a paragraph that was planned last: before a cheap line, and rather late than early. */
export function splitPoint(words: readonly Word[]): number {
  let [point, least] = [words.length, Infinity];
  for (let at = words[0].next; at < words.length; at = words[at].next) {
    const cost = costs[at] - costs[words[at].next];
    if (cost < least) [point, least] = [at, cost];
    least += LATER_SPLIT_CREDIT;
  }
  return point;
}
