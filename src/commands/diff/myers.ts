import type { Steps } from "../../base/steps.ts";
import { type Area, Chains } from "./chains.ts";
import { type Occurrences, occurrencesIn } from "./numbering.ts";

interface Box extends Area {
  /** Its script must be the shortest, whatever that costs. */
  readonly minimal: boolean;
}

/** Where to cut a box in two, and whether each half is known to be cheap enough to solve exactly. */
type Cut = readonly [x: number, y: number, firstMinimal: boolean, secondMinimal: boolean];

const LEAST_PATIENCE = 4096;
/** It tries to skip ahead after this many edits, and again at each doubling. */
const FIRST_SKIP = 64;
const FAR = 0x7fffffff;

/**
 * Myers's algorithm in linear space: it searches from both corners until the paths meet, and cuts there.
 * Where several scripts are equally short it takes the one that GNU diff takes.
 */
export class Myers {
  readonly #old: Int32Array;
  readonly #new: Int32Array;
  /** The furthest `x` reached on each diagonal `x - y + shift`, from either corner. */
  readonly #forward: Int32Array;
  readonly #backward: Int32Array;
  readonly #shift: number;
  /** After this many edits, a good cut will do. */
  readonly #patience: number;
  readonly #kinds: number;
  #occurrences: Occurrences | undefined;

  /** Lines are numbers below `kinds`. */
  constructor(old: Int32Array, next: Int32Array, kinds: number) {
    const diagonals = old.length + next.length + 3;
    this.#kinds = kinds;
    this.#old = old;
    this.#new = next;
    this.#forward = new Int32Array(diagonals);
    this.#backward = new Int32Array(diagonals);
    this.#shift = next.length + 1;
    this.#patience = Math.max(LEAST_PATIENCE, 2 ** diagonals.toString(4).length);
  }

  /** Tells `mark` of each line that is removed (side 0) or added (side 1). */
  *compare(minimal: boolean, mark: (side: number, line: number) => void): Steps {
    const old = this.#old;
    const next = this.#new;
    const boxes: Box[] = [{ left: 0, right: old.length, top: 0, bottom: next.length, minimal }];
    for (let box = boxes.pop(); box; box = boxes.pop()) {
      let { left, right, top, bottom } = box;
      for (; left < right && top < bottom && old[left] === next[top]; top++) left++;
      for (; left < right && top < bottom && old[right - 1] === next[bottom - 1]; bottom--) right--;
      if (left < right && top < bottom) {
        const [x, y, first, second] = yield* this.#cut({ left, right, top, bottom, minimal: box.minimal });
        boxes.push(
          { left: x, right, top: y, bottom, minimal: second },
          { left, right: x, top, bottom: y, minimal: first },
        );
      } else {
        const [side, first, end] = left < right ? [0, left, right] : [1, top, bottom];
        for (let line = first; line < end; line++) {
          mark(side, line);
          if (line % 1024 === 0) yield 16;
        }
      }
    }
  }

  *#cut(box: Box): Steps<Cut> {
    const start = box.left - box.top + this.#shift;
    const end = box.right - box.bottom + this.#shift;
    const ahead: Front = { low: start, high: start };
    const behind: Front = { low: end, high: end };
    const odd = (start - end) % 2 !== 0;
    this.#forward[start] = box.left;
    this.#backward[end] = box.right;
    for (let edits = 1, nextSkip = FIRST_SKIP; ; edits++) {
      const met =
        this.#advance(box, ahead, odd ? behind : NOWHERE) ?? this.#retreat(box, behind, odd ? NOWHERE : ahead);
      if (met) return met;
      if (!box.minimal && edits >= this.#patience) return this.#bestSoFar(box, ahead, behind);
      yield 1 + ((edits + box.right - box.left) >> 8);
      if (edits !== nextSkip) continue;
      const reached = yield* this.#skipAhead(box, ahead, behind, edits);
      nextSkip = reached === undefined ? 2 * edits : 0;
      edits = reached ?? edits;
    }
  }

  /**
   * Moves both fronts to where they would be one edit before the search ends, and gives that number of edits. It gives
   * up if that would cost more than the search has so far.
   */
  *#skipAhead(box: Box, ahead: Front, behind: Front, edits: number): Steps<number | undefined> {
    const size = box.right - box.left + box.bottom - box.top;
    const mostEdits = box.minimal ? size : 2 * this.#patience;
    const budget = Math.min(edits ** 2 / 32, 2 * this.#forward.length);
    if (Math.min(box.right - box.left, mostEdits) > budget) return undefined;
    this.#occurrences ??= yield* occurrencesIn(this.#new, this.#kinds);
    const [forwards, backwards] = [new Chains(box, true), new Chains(box, false)];
    if (!(yield* forwards.find(this.#old, this.#occurrences, mostEdits, budget))) return undefined;
    const goal = Math.ceil(Math.min(size - 2 * forwards.longest, mostEdits) / 2) - 1;
    if (!(yield* backwards.find(this.#old, this.#occurrences, goal, budget))) return undefined;
    this.#place(box, ahead, 1, yield* forwards.matchesAfter(goal));
    this.#place(box, behind, -1, yield* backwards.matchesAfter(goal));
    return goal;
  }

  /** Sets a front from the number of matches on the way to each of its diagonals. */
  #place(box: Box, front: Front, direction: 1 | -1, matches: Int32Array): void {
    const [reach, x, y] = direction > 0 ? [this.#forward, box.left, box.top] : [this.#backward, box.right, box.bottom];
    const edits = matches.length - 1;
    front.low = this.#forward.length;
    front.high = 0;
    for (let at = 0; at <= edits; at++) {
      const diagonal = x - y + direction * (2 * at - edits);
      if (diagonal < box.left - box.bottom || diagonal > box.right - box.top) continue;
      reach[diagonal + this.#shift] = x + direction * (at + matches[at]);
      front.low = Math.min(front.low, diagonal + this.#shift);
      front.high = Math.max(front.high, diagonal + this.#shift);
    }
  }

  /** Takes in one more diagonal on each side, as far as the box has them. */
  #widen(box: Box, front: Front, reach: Int32Array, unreached: number): void {
    if (front.low > box.left - box.bottom + this.#shift) reach[--front.low - 1] = unreached;
    else front.low++;
    if (front.high < box.right - box.top + this.#shift) reach[++front.high + 1] = unreached;
    else front.high--;
  }

  #advance(box: Box, front: Front, other: Front): Cut | undefined {
    const reach = this.#forward;
    this.#widen(box, front, reach, -1);
    const old = this.#old;
    const next = this.#new;
    const shift = this.#shift;
    const { right, bottom } = box;
    const { low, high } = other;
    for (let diagonal = front.high, last = front.low; diagonal >= last; diagonal -= 2) {
      let x = Math.max(reach[diagonal - 1] + 1, reach[diagonal + 1]);
      let y = x - diagonal + shift;
      for (; x < right && y < bottom && old[x] === next[y]; y++) x++;
      reach[diagonal] = x;
      if (diagonal >= low && diagonal <= high && this.#backward[diagonal] <= x) return [x, y, true, true];
    }
  }

  #retreat(box: Box, front: Front, other: Front): Cut | undefined {
    const reach = this.#backward;
    this.#widen(box, front, reach, FAR);
    const old = this.#old;
    const next = this.#new;
    const shift = this.#shift;
    const { left, top } = box;
    const { low, high } = other;
    for (let diagonal = front.high, last = front.low; diagonal >= last; diagonal -= 2) {
      let x = Math.min(reach[diagonal - 1], reach[diagonal + 1] - 1);
      let y = x - diagonal + shift;
      for (; x > left && y > top && old[x - 1] === next[y - 1]; y--) x--;
      reach[diagonal] = x;
      if (diagonal >= low && diagonal <= high && x <= this.#forward[diagonal]) return [x, y, true, true];
    }
  }

  /** The point, on either front, that has come furthest from its corner. */
  #bestSoFar({ left, right, top, bottom }: Box, ahead: Front, behind: Front): Cut {
    let best: Cut = [left, top, true, false];
    let furthest = -1;
    for (const front of [behind, ahead]) {
      const forwards = front === ahead;
      for (let diagonal = front.high; diagonal >= front.low; diagonal -= 2) {
        const slope = diagonal - this.#shift;
        const x = forwards
          ? Math.min(this.#forward[diagonal], right, bottom + slope)
          : Math.max(this.#backward[diagonal], left, top + slope);
        const distance = forwards ? 2 * x - slope - left - top : right + bottom - 2 * x + slope;
        if (distance <= furthest) continue;
        furthest = distance;
        best = [x, x - slope, forwards, !forwards];
      }
    }
    return best;
  }
}

/** The diagonals that a search from one corner has reached. */
interface Front {
  low: number;
  high: number;
}

const NOWHERE: Readonly<Front> = { low: 0, high: -1 };
