import type { Steps } from "../../../base/steps.ts";
import { inStrides } from "../../shared/strides.ts";

/**
 * Where each rotation of the block starts, in sorted order. Each round sorts by twice as many bytes as the one
 * before, with the ranks that it left, so no input takes more than twenty rounds.
 */
export function* sortRotations(block: Uint8Array): Steps<Int32Array> {
  const size = block.length;
  let state: Ranking = { order: new Int32Array(size), ranks: new Int32Array(size), distinct: 0 };
  let next: Ranking = { order: new Int32Array(size), ranks: new Int32Array(size), distinct: 0 };
  const places = new Int32Array(size);
  yield* rankBytes(block, state);
  for (let known = 1; known < size && state.distinct < size; known *= 2) {
    next.distinct = 0;
    yield* inStrides(size, (from, to) => {
      for (let at = from; at < to; at++) places[at] = at;
    });
    yield* inStrides(size, (from, to) => distribute(state, next.order, places, known, from, to));
    yield* inStrides(size, (from, to) => rerank(state.ranks, next, known, from, to));
    [state, next] = [next, state];
  }
  return state.order;
}

interface Ranking {
  readonly order: Int32Array;
  /** For each rotation, the first place in the order of those that are equal to it so far. */
  readonly ranks: Int32Array;
  distinct: number;
}

function* rankBytes(block: Uint8Array, { order, ranks }: Ranking): Steps {
  const firsts = new Int32Array(257);
  yield* inStrides(block.length, (from, to) => {
    for (let at = from; at < to; at++) firsts[block[at] + 1]++;
  });
  for (let byte = 1; byte < 256; byte++) firsts[byte] += firsts[byte - 1];
  const places = firsts.slice();
  yield* inStrides(block.length, (from, to) => {
    for (let at = from; at < to; at++) {
      ranks[at] = firsts[block[at]];
      order[places[block[at]]++] = at;
    }
  });
}

/** The old order is that of the second halves. A stable pass by the first halves completes it. */
function distribute(
  { order, ranks }: Ranking,
  target: Int32Array,
  places: Int32Array,
  known: number,
  from: number,
  to: number,
): void {
  for (let at = from; at < to; at++) {
    const start = order[at] - known + (order[at] < known ? order.length : 0);
    target[places[ranks[start]]++] = start;
  }
}

function rerank(old: Int32Array, next: Ranking, known: number, from: number, to: number): void {
  const { order, ranks } = next;
  const size = order.length;
  for (let at = from; at < to; at++) {
    const start = order[at];
    const before = order[Math.max(0, at - 1)];
    const same = at > 0 && old[start] === old[before] && old[(start + known) % size] === old[(before + known) % size];
    ranks[start] = same ? ranks[before] : at;
    if (!same) next.distinct++;
  }
}
