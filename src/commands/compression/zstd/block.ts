import { ByteBuffer } from "../../../base/byte-buffer.ts";
import { type Bytes, fromBuffer } from "../../../base/bytes.ts";
import type { Steps } from "../../../base/steps.ts";
import { toLittleEndian } from "../little-endian.ts";
import type { MatchFinder } from "../match-finder.ts";

// Writes a compressed block as RFC 8878 lays it out, with raw literals and the predefined tables for its sequences.

const BYTES_PER_STEP = 4096;
const SHORTEST_LENGTH = 3;
/** Offsets up to this stand for recent distances, which this encoder does not use. */
const REPEAT_OFFSETS = 3;

const repeated = (count: number, value: number): number[] => new Array(count).fill(value);

/** One of the three values of a sequence: a code from a finite-state entropy table, and some plain bits. */
class Field {
  readonly accuracy: number;
  readonly #extraBits: readonly number[];
  readonly #bases: number[] = [0];
  /** For each code, and each state that the decoder must go to next, the state that it must be in. */
  readonly #states: { state: number; bits: number; base: number }[][];

  /** `counts` is the distribution, in which -1 means "less than one". */
  constructor(accuracy: number, counts: readonly number[], extraBits: readonly number[]) {
    this.accuracy = accuracy;
    this.#extraBits = extraBits;
    for (const [code, bits] of extraBits.entries()) this.#bases.push(this.#bases[code] + (1 << bits));
    this.#states = counts.map(() => []);
    const next = counts.map(Math.abs);
    for (const [state, code] of spread(1 << accuracy, counts).entries()) {
      const bits = accuracy - (31 - Math.clz32(next[code]));
      const base = (next[code]++ << bits) - (1 << accuracy);
      for (let target = base; target < base + (1 << bits); target++) this.#states[code][target] = { state, bits, base };
    }
  }

  codeOf(value: number): number {
    // Each base is below 2 to the power of its code, so the search can start at the value's logarithm.
    let code = 31 - Math.clz32(value + 1);
    while (this.#bases[code + 1] <= value) code++;
    return code;
  }

  writeExtra(writer: BitWriter, value: number, code: number): void {
    writer.write(value - this.#bases[code], this.#extraBits[code]);
  }

  /** Gives the state for `code`, and writes the bits that lead from it to `target`, unless it is the last. */
  writeState(writer: BitWriter, code: number, target: number | undefined): number {
    const { state, bits, base } = this.#states[code][target ?? 0];
    if (target !== undefined) writer.write(target - base, bits);
    return state;
  }
}

/** The code that each state stands for. */
function spread(size: number, counts: readonly number[]): number[] {
  const codes = repeated(size, 0);
  let free = size;
  for (const [code, count] of counts.entries()) if (count < 0) codes[--free] = code;
  let at = 0;
  for (const [code, count] of counts.entries()) {
    for (let left = count; left > 0; left--) {
      codes[at] = code;
      do at = (at + (size >> 1) + (size >> 3) + 3) % size;
      while (at >= free);
    }
  }
  return codes;
}

const LITERALS = new Field(
  6,
  [4, 3, ...repeated(11, 2), 1, 1, 1, ...repeated(9, 2), 3, 2, ...repeated(5, 1), ...repeated(4, -1)],
  [...repeated(16, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
);
const LENGTHS = new Field(
  6,
  [1, 4, 3, ...repeated(6, 2), ...repeated(37, 1), ...repeated(7, -1)],
  [...repeated(32, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
);
const OFFSETS = new Field(
  5,
  [...repeated(6, 1), 2, 2, 2, ...repeated(15, 1), ...repeated(5, -1)],
  Array.from({ length: 29 }, (_, code) => code),
);

class BitWriter {
  readonly #out = new ByteBuffer();
  #pending = 0;
  #count = 0;

  /** At most 24 bits at once. */
  write(value: number, bits: number): void {
    this.#pending |= value << this.#count;
    for (this.#count += bits; this.#count >= 8; this.#count -= 8) {
      this.#out.addByte(this.#pending & 0xff);
      this.#pending >>>= 8;
    }
  }

  /** A last set bit tells the decoder, which reads backwards, where to begin. */
  finish(): Bytes {
    this.#out.addByte(this.#pending | (1 << this.#count));
    return this.#out.take();
  }
}

/** Each value counts from the least that it can be. */
type Sequence = [literals: number, length: number, offset: number];

export function* compressBlock(finder: MatchFinder, data: Uint8Array, start: number, end: number): Steps<Bytes> {
  const literals = new Uint8Array(end - start);
  const sequences: Sequence[] = [];
  let [count, taken] = [0, 0];
  for (let at = start, paused = start; at < end; ) {
    const length = finder.find(at, end - at);
    if (length === 0) literals[count++] = data[at];
    else {
      sequences.push([count - taken, length - SHORTEST_LENGTH, finder.distance + REPEAT_OFFSETS - 1]);
      taken = count;
    }
    at += length || 1;
    if (at - paused < BYTES_PER_STEP) continue;
    yield (at - paused) >> 3;
    paused = at;
  }
  // The header of raw literals with a 20-bit size.
  return toLittleEndian(count * 16 + 0b1100, 3) + fromBuffer(literals.subarray(0, count)) + sequenceSection(sequences);
}

function sequenceSection(sequences: readonly Sequence[]): Bytes {
  const count = sequences.length;
  if (count === 0) return "\0";
  const fields = [LITERALS, LENGTHS, OFFSETS];
  const states: (number | undefined)[] = [];
  const codes = [0, 0, 0];
  const writer = new BitWriter();
  for (const values of sequences.toReversed()) {
    for (let at = 0; at <= 2; at++) codes[at] = fields[at].codeOf(values[at]);
    for (let at = 2; at >= 0; at--) states[at] = fields[at].writeState(writer, codes[at], states[at]);
    for (let at = 0; at <= 2; at++) fields[at].writeExtra(writer, values[at], codes[at]);
  }
  for (const at of [1, 2, 0]) writer.write(states[at] ?? 0, fields[at].accuracy);
  const header =
    count < 0x80
      ? String.fromCharCode(count)
      : count < 0x7f00
        ? String.fromCharCode(0x80 + (count >> 8), count & 0xff)
        : `\xff${toLittleEndian(count - 0x7f00, 2)}`;
  return `${header}\0${writer.finish()}`;
}
