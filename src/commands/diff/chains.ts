import type { Steps } from "../../base/steps.ts";
import { inStrides } from "../shared/strides.ts";
import { lowerBound, type Occurrences } from "./numbering.ts";

// Where few lines match, Myers's search spends nearly all its time on diagonals that have none. How far it gets in so
// many edits follows from the matches alone, as in Hunt and Szymanski's algorithm, so it can skip ahead.

/** A part of the edit graph: `x` counts lines of the old file, and `y` of the new. */
export interface Area {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

const WORK_PER_STEP = 4096;

/** The matches of an area, seen from one corner: coordinates count away from it. */
export class Chains {
  /** The most matches on one path. */
  longest = 0;
  /** For each match: its diagonal, the fewest edits that lead to it, and the matches on that path, itself included. */
  readonly #matches: number[] = [];
  /** For each length, the least `y` at which a path has one match more than that. */
  readonly #ends: Int32Array;
  readonly #area: Area;
  readonly #forwards: boolean;

  constructor(area: Area, forwards: boolean) {
    this.#area = area;
    this.#forwards = forwards;
    this.#ends = new Int32Array(Math.min(area.right - area.left, area.bottom - area.top));
  }

  /** Finds the matches that lie within `mostEdits`. Gives false once it has looked at more than `budget` of them. */
  *find(old: Int32Array, { starts, places }: Occurrences, mostEdits: number, budget: number): Steps<boolean> {
    const { left, right, top, bottom } = this.#area;
    const forwards = this.#forwards;
    let work = 0;
    let pauseAt = WORK_PER_STEP;
    for (let x = 0; x < right - left && x - this.longest <= mostEdits; x++) {
      const line = old[forwards ? left + x : right - 1 - x];
      const near = Math.max(0, x - mostEdits);
      const far = Math.min(bottom - top, x + mostEdits + 1);
      const first = lowerBound(places, starts[line], starts[line + 1], forwards ? top + near : bottom - far);
      const end = lowerBound(places, first, starts[line + 1], forwards ? top + far : bottom - near);
      work += 1 + end - first;
      if (work > budget) return false;
      // The furthest comes first, so that no path takes two matches of one line.
      for (let at = 0; at < end - first; at++) {
        this.#add(x, forwards ? places[end - 1 - at] - top : bottom - 1 - places[first + at], mostEdits);
      }
      if (work < pauseAt) continue;
      pauseAt = work + WORK_PER_STEP;
      yield WORK_PER_STEP >> 4;
    }
    return true;
  }

  #add(x: number, y: number, mostEdits: number): void {
    const before = lowerBound(this.#ends, 0, this.longest, y);
    const edits = x + y - 2 * before;
    if (edits > mostEdits || (before < this.longest && this.#ends[before] === y)) return;
    this.#ends[before] = y;
    if (before === this.longest) this.longest++;
    this.#matches.push(x - y, edits, before + 1);
  }

  /** The most matches on a path of so many edits: to the diagonal `-edits`, and to every other one up to `edits`. */
  *matchesAfter(edits: number): Steps<Int32Array> {
    const size = edits + 1;
    // A segment tree: a count holds for all the diagonals below its node.
    const tree = new Int32Array(2 * size);
    const matches = this.#matches;
    yield* inStrides(matches.length / 3, (from, to) => {
      for (let at = 3 * from; at < 3 * to; at += 3) {
        const spare = edits - matches[at + 1];
        let low = size + ((matches[at] + edits - spare) >> 1);
        for (let high = low + spare + 1; low < high; low = (low + 1) >> 1, high >>= 1) {
          if (low & 1) tree[low] = Math.max(tree[low], matches[at + 2]);
          if (high & 1) tree[high - 1] = Math.max(tree[high - 1], matches[at + 2]);
        }
      }
    });
    for (let node = 2; node < tree.length; node++) tree[node] = Math.max(tree[node], tree[node >> 1]);
    return tree.subarray(size);
  }
}
