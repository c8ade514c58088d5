import type { Bytes } from "../../base/bytes.ts";

export interface Word {
  readonly text: Bytes;
  /** The columns between it and the next word. */
  readonly space: number;
  /** It ends in a full stop or the like, perhaps within brackets or quotes. */
  hasStop: boolean;
  endsSentence: boolean;
}

export interface Shape {
  readonly width: number;
  readonly goal: number;
  readonly firstIndent: number;
  readonly otherIndent: number;
  /** The length of the line before, where a long paragraph is set in parts; otherwise 0. */
  readonly previousLength: number;
}

/** For each word: the best way to set the rest of the paragraph, if a line starts there. */
export interface Plan {
  readonly cost: number;
  readonly length: number;
  /** The word that starts the next line. */
  readonly next: number;
}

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

/** Finds the breaks of least cost for the whole paragraph, working from its end. */
export function planLines(words: readonly Word[], shape: Shape): Plan[] {
  const count = words.length;
  const plans: Plan[] = Array(count + 1);
  plans[count] = { cost: 0, length: 0, next: count };
  for (let start = count - 1; start >= 0; start--) {
    let best = { cost: Infinity, length: 0, next: count };
    let length = (start === 0 ? shape.firstIndent : shape.otherIndent) + words[start].text.length;
    for (let next = start + 1; ; next++) {
      const rest = plans[next];
      let cost = rest.cost;
      if (next < count)
        cost += shortfall(shape.goal - length) + (rest.next < count ? raggedness(length - rest.length) : 0);
      if (start === 0 && shape.previousLength > 0) cost += raggedness(length - shape.previousLength);
      if (cost < best.cost) best = { cost, length, next };
      if (next === count) break;
      length += words[next - 1].space + words[next].text.length;
      if (length >= shape.width) break;
    }
    best.cost += LINE + costAfter(words, start - 1) + costBefore(words[start]);
    plans[start] = best;
  }
  return plans;
}

function costAfter(words: readonly Word[], at: number): number {
  if (at < 0) return 0;
  const { text, hasStop, endsSentence } = words[at];
  if (hasStop) return endsSentence ? AFTER_SENTENCE : AFTER_ABBREVIATION;
  if (/[!-/:-@[-`{-~]/.test(text[text.length - 1])) return AFTER_PUNCTUATION;
  return at > 0 && words[at - 1].endsSentence ? Math.floor(WIDOW / (text.length + 2)) : 0;
}

function costBefore({ text, endsSentence }: Word): number {
  if ("(['`\"".includes(text[0])) return BEFORE_BRACKET;
  return endsSentence ? Math.floor(ORPHAN / (text.length + 2)) : 0;
}

/** Where to cut a paragraph that is too long to plan whole: before a cheap line, and rather late than early. */
export function splitPoint(plans: readonly Plan[]): number {
  const count = plans.length - 1;
  let [point, least] = [count, Infinity];
  for (let at = plans[0].next; at < count; at = plans[at].next) {
    const cost = plans[at].cost - plans[plans[at].next].cost;
    if (cost < least) [point, least] = [at, cost];
    least += LATER_SPLIT_CREDIT;
  }
  return point;
}
