import { type Bytes, toBuffer } from "../../../base/bytes.ts";

const [P1, P2, P3, P4, P5] = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];
const STRIPE = 32;

/** XXH64 with seed 0, of which a zstd frame keeps the low 32 bits. */
export class Xxh64 {
  readonly #lanes = BigUint64Array.of(P1 + P2, P2, 0n, -P1);
  #rest: Bytes = "";
  #length = 0;

  add(data: Bytes): void {
    const all = this.#rest + data;
    const whole = all.length - (all.length % STRIPE);
    const words = viewOf(all);
    for (let lane = 0; lane < 4; lane++) this.#lanes[lane] = rounds(this.#lanes[lane], words, 8 * lane, whole);
    this.#rest = all.slice(whole);
    this.#length += data.length;
  }

  low32(): number {
    const lanes = [...this.#lanes];
    let hash =
      this.#length < STRIPE ? P5 : wrap([1n, 7n, 12n, 18n].reduce((sum, by, at) => sum + rotate(lanes[at], by), 0n));
    if (this.#length >= STRIPE) for (const lane of lanes) hash = wrap((hash ^ round(0n, lane)) * P1 + P4);
    hash = wrap(hash + BigInt(this.#length));
    const rest = viewOf(this.#rest);
    let at = 0;
    for (; at + 8 <= rest.byteLength; at += 8)
      hash = wrap(rotate(hash ^ round(0n, rest.getBigUint64(at, true)), 27n) * P1 + P4);
    for (; at + 4 <= rest.byteLength; at += 4)
      hash = wrap(rotate(hash ^ wrap(BigInt(rest.getUint32(at, true)) * P1), 23n) * P2 + P3);
    for (; at < rest.byteLength; at++) hash = wrap(rotate(hash ^ wrap(BigInt(rest.getUint8(at)) * P5), 11n) * P1);
    hash = wrap((hash ^ (hash >> 33n)) * P2);
    hash = wrap((hash ^ (hash >> 29n)) * P3);
    return Number((hash ^ (hash >> 32n)) & 0xffffffffn);
  }
}

function round(lane: bigint, word: bigint): bigint {
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, word, true);
  return rounds(lane, view, 0, 8);
}

const lowHalf = (value: bigint): number => Number(BigInt.asIntN(32, value));
const [P1_LOW, P1_HIGH, P2_LOW, P2_HIGH] = [P1, P1 >> 32n, P2, P2 >> 32n].map(lowHalf);

/** Takes one word of each stripe into a lane. It works on halves, since bigints take five times as long. */
function rounds(lane: bigint, words: DataView, first: number, end: number): bigint {
  let low = lowHalf(lane) | 0;
  let high = lowHalf(lane >> 32n) | 0;
  for (let at = first; at < end; at += STRIPE) {
    const word = words.getInt32(at, true);
    const sum = (low + Math.imul(word, P2_LOW)) | 0;
    const carry = +(sum >>> 0 < low >>> 0);
    const sumHigh = (high + carry + productHigh(word, words.getInt32(at + 4, true), P2_LOW, P2_HIGH)) | 0;
    const rotated = (sum << 31) | (sumHigh >>> 1);
    low = Math.imul(rotated, P1_LOW);
    high = productHigh(rotated, (sumHigh << 31) | (sum >>> 1), P1_LOW, P1_HIGH);
  }
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** The high half of a product of 64 bits. The error of the double is far too small to survive the rounding. */
function productHigh(aLow: number, aHigh: number, bLow: number, bHigh: number): number {
  const overflow = ((aLow >>> 0) * (bLow >>> 0) - (Math.imul(aLow, bLow) >>> 0)) / 2 ** 32 + 0.5;
  return ((overflow | 0) + Math.imul(aLow, bHigh) + Math.imul(aHigh, bLow)) | 0;
}

function rotate(value: bigint, by: bigint): bigint {
  return wrap((value << by) | (value >> (64n - by)));
}

function wrap(value: bigint): bigint {
  return BigInt.asUintN(64, value);
}

function viewOf(data: Bytes): DataView {
  const { buffer, byteOffset, length } = toBuffer(data);
  return new DataView(buffer, byteOffset, length);
}
