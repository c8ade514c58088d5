// The adaptive model of LZMA, as the LZMA SDK's specification describes it. The encoder and the decoder share it.

export const PROBABILITY_BITS = 11;
const ADAPTATION_SHIFT = 5;
/** The range coder moves a byte whenever its range falls below this. */
export const RANGE_FLOOR = 2 ** 24;
export const MIN_LENGTH = 2;
export const MAX_LENGTH = 273;
/** Distance slots from this one on have bits that are not modelled. */
export const FIRST_DIRECT_SLOT = 14;
export const ALIGN_BITS = 4;

// Where each table lies in the one array of probabilities.
export const IS_MATCH = 0;
export const IS_REPEAT = 192;
export const IS_OLDER_THAN_0 = 204;
export const IS_OLDER_THAN_1 = 216;
export const IS_OLDER_THAN_2 = 228;
export const IS_LONG_REPEAT = 240;
export const DISTANCE_SLOT = 432;
export const DISTANCE_BITS = 688;
export const ALIGN = 816;
export const MATCH_LENGTH = 832;
export const REPEAT_LENGTH = 1346;
const LITERAL = 1860;
// Within a table of lengths, after its two choices.
export const SHORT_LENGTHS = 2;
export const MEDIUM_LENGTHS = 130;
export const LONG_LENGTHS = 258;

export class Model {
  readonly probabilities: Uint16Array;
  readonly positionMask: number;
  /** What kinds of symbols came last, from 0 to 11. */
  state = 0;
  /** The last four distances, the latest first. */
  readonly distances = [1, 1, 1, 1];
  readonly #contextBits: number;
  readonly #literalPositionMask: number;

  /** `properties` is the byte that packs lc, lp and pb. */
  constructor(properties: number) {
    const [lc, lp, pb] = unpack(properties);
    this.#contextBits = lc;
    this.#literalPositionMask = (1 << lp) - 1;
    this.positionMask = (1 << pb) - 1;
    this.probabilities = new Uint16Array(LITERAL + (0x300 << (lc + lp))).fill(1 << (PROBABILITY_BITS - 1));
  }

  static isValid(properties: number): boolean {
    const [lc, lp, pb] = unpack(properties);
    return lc + lp <= 4 && pb <= 4;
  }

  /** After a match, a literal is coded against the byte that would have continued it. */
  get followsMatch(): boolean {
    return this.state >= 7;
  }

  literalTable(position: number, previous: number): number {
    const bits = this.#contextBits;
    return LITERAL + 0x300 * (((position & this.#literalPositionMask) << bits) + (previous >> (8 - bits)));
  }

  slotTable(length: number): number {
    return DISTANCE_SLOT + 64 * Math.min(length - MIN_LENGTH, 3);
  }

  sawLiteral(): void {
    this.state = this.state < 4 ? 0 : this.state < 10 ? this.state - 3 : this.state - 6;
  }

  sawMatch(distance: number): void {
    this.state = this.followsMatch ? 10 : 7;
    this.#promote(3, distance);
  }

  sawRepeat(index: number): void {
    this.state = this.followsMatch ? 11 : 8;
    this.#promote(index, this.distances[index]);
  }

  sawRepeatedByte(): void {
    this.state = this.followsMatch ? 11 : 9;
  }

  #promote(index: number, distance: number): void {
    for (let at = index; at > 0; at--) this.distances[at] = this.distances[at - 1];
    this.distances[0] = distance;
  }
}

/** The chance of a 0 after `bit` has been seen. It moves part of the way to a goal, with no branch. */
export function adapted(probability: number, bit: number): number {
  const goal = (1 << PROBABILITY_BITS) - (((1 << PROBABILITY_BITS) - (1 << ADAPTATION_SHIFT) + 1) & (0 - bit));
  return probability + ((goal - probability) >> ADAPTATION_SHIFT);
}

function unpack(properties: number): [lc: number, lp: number, pb: number] {
  return [properties % 9, Math.floor(properties / 9) % 5, Math.floor(properties / 45)];
}
