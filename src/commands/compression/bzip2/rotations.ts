import type { Steps } from "../../../base/steps.ts";
import { inStrides } from "../../shared/strides.ts";

// Induced sorting (SA-IS, by Nong, Zhang and Chan), on a text whose end joins its start. It takes linear time.
//
// A rotation rises if it sorts before the one that starts a place later, and otherwise falls. A valley is one that
// rises just after one that falls. Once the valleys are in order, two passes put all the others in order.
// The key of a place is twice its symbol, plus 1 if it rises.

const EMPTY = -1;

/** Where each rotation of the block starts, in sorted order. */
export function sortRotations(block: Uint8Array): Steps<Int32Array> {
  return sort(new Int32Array(block), 256);
}

/** Every symbol is below `alphabet`. They are overwritten with their keys. */
function* sort(keys: Int32Array, alphabet: number): Steps<Int32Array> {
  const order = new Int32Array(keys.length);
  const valleys = yield* findValleys(keys, order);
  if (valleys.length === 0) {
    yield* inStrides(order.length, (from, to) => {
      for (let at = from; at < to; at++) order[at] = at;
    });
    return order;
  }
  // From valleys in any order, the passes sort them by their text up to the next valley.
  yield* induce(keys, alphabet, valleys, order);
  const distinct = yield* rankValleys(keys, order, valleys.length);
  let sorted: Int32Array = order.slice(0, valleys.length);
  if (distinct < valleys.length) {
    // Ties are broken by sorting the shorter text that the valleys' ranks make.
    yield* inStrides(valleys.length, (from, to) => {
      for (let at = from; at < to; at++) sorted[at] = order[valleys.length + (valleys[at] >> 1)];
    });
    sorted = yield* sort(sorted, distinct);
    yield* inStrides(valleys.length, (from, to) => {
      for (let at = from; at < to; at++) sorted[at] = valleys[sorted[at]];
    });
  }
  yield* induce(keys, alphabet, sorted, order);
  return order;
}

function isValley(keys: Int32Array, at: number): boolean {
  return (keys[at] & ~keys[(at || keys.length) - 1] & 1) === 1;
}

/** Turns symbols into keys, and gives the valleys from left to right. Only a text of one repeated symbol has none. */
function* findValleys(keys: Int32Array, scratch: Int32Array): Steps<Int32Array> {
  const size = keys.length;
  let other = 0;
  while (other < size && keys[other] === keys[0]) other++;
  if (other === size) return new Int32Array(0);
  const firstKey = 2 * keys[0] + Number(keys[0] < keys[other]);
  let start = size;
  yield* inStrides(size, (from, to) => {
    let next = from === 0 ? firstKey : keys[size - from];
    for (let at = size - 1 - from; at >= size - to; at--) {
      const key = 2 * keys[at] + ((2 * keys[at] - next) >>> 31);
      if (next & ~key & 1 && at + 1 < size) scratch[--start] = at + 1;
      keys[at] = next = key;
    }
  });
  if (isValley(keys, 0)) scratch[--start] = 0;
  return scratch.slice(start);
}

/** Fills `order` from the valleys: the falling rotations in a pass forwards, and the rising ones in a pass backwards. */
function* induce(keys: Int32Array, alphabet: number, valleys: Int32Array, order: Int32Array): Steps {
  const size = keys.length;
  // For each key, the next free place in its part of the order. It starts at the part's start.
  const places = new Int32Array(2 * alphabet + 1);
  yield* inStrides(size, (from, to) => {
    for (let at = from; at < to; at++) places[keys[at] + 1]++;
  });
  for (let key = 1; key < places.length; key++) places[key] += places[key - 1];
  const ends = places.slice(1);
  order.fill(EMPTY);
  yield* inStrides(valleys.length, (from, to) => {
    for (let at = from; at < to; at++) order[places[keys[valleys[at]]]++] = valleys[at];
  });
  yield* inStrides(size, (from, to) => placeFalling(keys, order, places, from, to));
  yield* inStrides(size, (from, to) => placeRising(keys, order, ends, size - to, size - from));
}

function placeFalling(keys: Int32Array, order: Int32Array, places: Int32Array, from: number, to: number): void {
  for (let at = from; at < to; at++) {
    if (order[at] === EMPTY) continue;
    const before = (order[at] || keys.length) - 1;
    const key = keys[before];
    if ((key & 1) === 0) order[places[key]++] = before;
  }
}

function placeRising(keys: Int32Array, order: Int32Array, ends: Int32Array, from: number, to: number): void {
  for (let at = to - 1; at >= from; at--) {
    const before = (order[at] || keys.length) - 1;
    const key = keys[before];
    if ((key & 1) === 1) order[--ends[key]] = before;
  }
}

/**
 * Moves the `count` valleys to the front of `order`, and puts the rank of each behind them, at half its place: no two
 * valleys are neighbours. Gives the number of different ranks.
 */
function* rankValleys(keys: Int32Array, order: Int32Array, count: number): Steps<number> {
  let found = 0;
  yield* inStrides(order.length, (from, to) => {
    for (let at = from; at < to; at++) if (isValley(keys, order[at])) order[found++] = order[at];
  });
  let distinct = 0;
  yield* inStrides(count, (from, to) => {
    for (let at = from; at < to; at++) {
      if (at === 0 || !agreeToNextValley(keys, order[at - 1], order[at])) distinct++;
      order[count + (order[at] >> 1)] = distinct - 1;
    }
  });
  return distinct;
}

function agreeToNextValley(keys: Int32Array, first: number, second: number): boolean {
  for (let x = first, y = second, hasFallen = false; keys[x] === keys[y]; ) {
    if ((keys[x] & 1) === 0) hasFallen = true;
    else if (hasFallen) return true;
    if (++x === keys.length) x = 0;
    if (++y === keys.length) y = 0;
  }
  return false;
}
