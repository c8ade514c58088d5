import type { Steps } from "../../base/steps.ts";

/** A part of the edit graph: `x` counts lines of the old file, and `y` of the new. */
interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
  /** Its script must be the shortest, whatever that costs. */
  readonly minimal: boolean;
}

/** Where to cut a box in two, and whether each half is known to be cheap enough to solve exactly. */
type Cut = readonly [x: number, y: number, firstMinimal: boolean, secondMinimal: boolean];

const LEAST_PATIENCE = 4096;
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

  constructor(old: Int32Array, next: Int32Array) {
    const diagonals = old.length + next.length + 3;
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
      const open = ({ left, right, top, bottom }: Box): boolean => left < right && top < bottom;
      for (; open(box) && old[box.left] === next[box.top]; box.top++) box.left++;
      for (; open(box) && old[box.right - 1] === next[box.bottom - 1]; box.bottom--) box.right--;
      if (open(box)) {
        const [x, y, first, second] = yield* this.#cut(box);
        boxes.push({ ...box, left: x, top: y, minimal: second }, { ...box, right: x, bottom: y, minimal: first });
      } else {
        for (let x = box.left; x < box.right; x++) mark(0, x);
        for (let y = box.top; y < box.bottom; y++) mark(1, y);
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
    for (let edits = 1; ; edits++) {
      const met =
        this.#advance(box, ahead, odd ? behind : NOWHERE) ?? this.#retreat(box, behind, odd ? NOWHERE : ahead);
      if (met) return met;
      if (!box.minimal && edits >= this.#patience) return this.#bestSoFar(box, ahead, behind);
      yield 1 + ((edits + box.right - box.left) >> 8);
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
    for (let diagonal = front.high; diagonal >= front.low; diagonal -= 2) {
      let x = Math.max(reach[diagonal - 1] + 1, reach[diagonal + 1]);
      let y = x - diagonal + this.#shift;
      for (; x < box.right && y < box.bottom && this.#old[x] === this.#new[y]; y++) x++;
      reach[diagonal] = x;
      if (diagonal >= other.low && diagonal <= other.high && this.#backward[diagonal] <= x) return [x, y, true, true];
    }
  }

  #retreat(box: Box, front: Front, other: Front): Cut | undefined {
    const reach = this.#backward;
    this.#widen(box, front, reach, FAR);
    for (let diagonal = front.high; diagonal >= front.low; diagonal -= 2) {
      let x = Math.min(reach[diagonal - 1], reach[diagonal + 1] - 1);
      let y = x - diagonal + this.#shift;
      for (; x > box.left && y > box.top && this.#old[x - 1] === this.#new[y - 1]; y--) x--;
      reach[diagonal] = x;
      if (diagonal >= other.low && diagonal <= other.high && x <= this.#forward[diagonal]) return [x, y, true, true];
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
