import { toBuffer } from "../../../base/bytes.ts";
import { complete, type Steps } from "../../../base/steps.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Input } from "../../../kernel/streams.ts";
import { addToCrc } from "../../checksums/digests.ts";
import { chunks } from "../../shared/inputs.ts";
import { inStrides } from "../../shared/strides.ts";
import type { Writer } from "../deflate.ts";
import { BitWriter } from "./bits.ts";
import {
  BLOCK_MARK,
  combineCrc,
  END_MARK,
  FEWEST_CODES,
  GROUP_SIZE,
  identity,
  LEVEL_BYTES,
  MAGIC,
  MOST_CODES,
  moveToFront,
  RUN_START,
} from "./format.ts";
import { codeLengths, codesFor } from "./huffman.ts";
import { sortRotations } from "./rotations.ts";

const LONGEST_RUN = 255;
const REFINEMENTS = 4;
const SYMBOLS_PER_CODE = 500;
/** Enough for a whole group of the longest codes. */
const COST_BITS = 10;
/** The memory that sorting takes for each byte of a block. */
const WORKING_BYTES = 32;

export async function compress(process: Process, input: Input, write: Writer, level: number): Promise<void> {
  const bits = new BitWriter();
  const block = new Block(level * LEVEL_BYTES);
  let crc = 0;
  const endBlock = async (): Promise<void> => {
    process.system.memory.require(block.size * WORKING_BYTES);
    crc = combineCrc(crc, ~block.crc);
    await complete(process, writeBlock(bits, block.bytes.subarray(0, block.size), ~block.crc));
    await write(bits.take());
    block.clear();
  };
  await write(MAGIC + level);
  for await (const chunk of chunks(input)) {
    for (let rest = block.add(toBuffer(chunk)); rest.length > 0; rest = block.add(rest)) await endBlock();
  }
  if (block.size > 0) await endBlock();
  for (const half of END_MARK) bits.put(24, half);
  bits.putWord(crc);
  bits.put(7, 0);
  await write(bits.take());
}

/** Gathers the input, with its runs shortened. */
class Block {
  readonly bytes: Uint8Array;
  size = 0;
  crc = -1;
  #last = -1;
  #run = 0;

  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity);
  }

  /** Gives what did not fit. */
  add(data: Uint8Array): Uint8Array {
    const { bytes } = this;
    let at = 0;
    for (; at < data.length && this.size + 2 <= bytes.length; at++) {
      this.#run = data[at] === this.#last && this.#run < LONGEST_RUN ? this.#run + 1 : 1;
      this.#last = data[at];
      if (this.#run > RUN_START) bytes[this.size - 1]++;
      else bytes[this.size++] = data[at];
      if (this.#run === RUN_START) bytes[this.size++] = 0;
    }
    this.crc = addToCrc(this.crc, data.subarray(0, at));
    return data.subarray(at);
  }

  clear(): void {
    this.size = 0;
    this.crc = this.#last = -1;
  }
}

function* writeBlock(bits: BitWriter, block: Uint8Array, crc: number): Steps {
  const order = yield* sortRotations(block);
  const used = yield* distinctBytes(block);
  const symbols = yield* toSymbols(block, order, used);
  const { codes, choices } = yield* chooseCodes(symbols, used.length + 2);
  for (const half of BLOCK_MARK) bits.put(24, half);
  bits.putWord(crc);
  bits.put(1, 0);
  bits.put(24, order.indexOf(0));
  writeUsed(bits, used);
  bits.put(3, codes.length);
  bits.put(15, choices.length);
  const recent = identity(codes.length);
  for (const choice of choices) {
    const place = recent.indexOf(choice);
    moveToFront(recent, place);
    bits.put(place + 1, (2 << place) - 2);
  }
  for (const lengths of codes) writeLengths(bits, lengths);
  const values = codes.map(codesFor);
  yield* inStrides(symbols.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const choice = choices[Math.floor(at / GROUP_SIZE)];
      bits.put(codes[choice][symbols[at]], values[choice][symbols[at]]);
    }
  });
}

function* distinctBytes(block: Uint8Array): Steps<Uint8Array> {
  const seen = new Uint8Array(256);
  yield* inStrides(block.length, (from, to) => {
    for (let at = from; at < to; at++) seen[block[at]] = 1;
  });
  return identity(256).filter((byte) => seen[byte]);
}

/** The last byte of each rotation becomes its place among the bytes last seen, plus 1. Symbols 0 and 1 count repeats. */
function* toSymbols(block: Uint8Array, order: Int32Array, used: Uint8Array): Steps<Uint16Array> {
  const symbols = new Uint16Array(block.length + 1);
  const recent = used.slice();
  const progress = { length: 0, repeats: 0 };
  yield* inStrides(block.length, (from, to) => addSymbols(symbols, progress, recent, block, order.subarray(from, to)));
  const length = addRepeats(symbols, progress.length, progress.repeats);
  symbols[length] = used.length + 1;
  return symbols.subarray(0, length + 1);
}

function addSymbols(
  symbols: Uint16Array,
  progress: { length: number; repeats: number },
  recent: Uint8Array,
  block: Uint8Array,
  starts: Int32Array,
): void {
  let { length, repeats } = progress;
  // The bytes lie far apart. Fetched in a loop of their own, they do not wait for each other.
  const lastBytes = new Uint8Array(starts.length);
  for (let at = 0; at < starts.length; at++) lastBytes[at] = block[(starts[at] || block.length) - 1];
  for (let at = 0; at < lastBytes.length; at++) {
    let place = 0;
    while (recent[place] !== lastBytes[at]) place++;
    if (place === 0) repeats++;
    else {
      length = addRepeats(symbols, length, repeats);
      repeats = 0;
      moveToFront(recent, place);
      symbols[length++] = place + 1;
    }
  }
  progress.length = length;
  progress.repeats = repeats;
}

/** Gives the new length. */
function addRepeats(symbols: Uint16Array, length: number, repeats: number): number {
  let end = length;
  for (let left = repeats; left > 0; left = (left - 1) >> 1) symbols[end++] = (left - 1) & 1;
  return end;
}

/** Each code starts as the one for a part of the block. Then, in turn, the groups choose codes and the codes fit their groups. */
function* chooseCodes(symbols: Uint16Array, alphabet: number): Steps<{ codes: Uint8Array[]; choices: Uint8Array }> {
  const count = Math.min(MOST_CODES, FEWEST_CODES + Math.floor(symbols.length / SYMBOLS_PER_CODE));
  const choices = new Uint8Array(Math.ceil(symbols.length / GROUP_SIZE));
  let codes: Uint8Array[] = [];
  for (let round = 0; round <= REFINEMENTS; round++) {
    const counts = Array.from({ length: count }, () => new Uint32Array(alphabet));
    const costs = packLengths(codes, alphabet);
    for (let group = 0; group < choices.length; group++) {
      const from = group * GROUP_SIZE;
      const to = Math.min(symbols.length, from + GROUP_SIZE);
      choices[group] = round === 0 ? (group * count) / choices.length : cheapest(costs, count, symbols, from, to);
      tally(counts[choices[group]], symbols, from, to);
      if (group % 64 === 0) yield 128;
    }
    codes = counts.map(codeLengths);
  }
  return { codes, choices };
}

/** Each symbol's lengths in all six codes, three to a word, so that two additions price it in all of them. */
function packLengths(codes: readonly Uint8Array[], alphabet: number): Int32Array {
  const costs = new Int32Array(2 * alphabet);
  for (const [code, lengths] of codes.entries())
    for (const [symbol, length] of lengths.entries())
      costs[2 * symbol + (code & 1)] |= length << (COST_BITS * (code >> 1));
  return costs;
}

function cheapest(costs: Int32Array, count: number, symbols: Uint16Array, from: number, to: number): number {
  let even = 0;
  let odd = 0;
  for (let at = from; at < to; at++) {
    even += costs[2 * symbols[at]];
    odd += costs[2 * symbols[at] + 1];
  }
  let best = 0;
  for (let code = 0, least = 1 << COST_BITS; code < count; code++) {
    const cost = ((code & 1 ? odd : even) >> (COST_BITS * (code >> 1))) & ((1 << COST_BITS) - 1);
    if (cost >= least) continue;
    best = code;
    least = cost;
  }
  return best;
}

function tally(counts: Uint32Array, symbols: Uint16Array, from: number, to: number): void {
  for (let at = from; at < to; at++) counts[symbols[at]]++;
}

/** A bit for each sixteen bytes, and then one for each byte of those that are used. */
function writeUsed(bits: BitWriter, used: Uint8Array): void {
  const rows = new Uint16Array(16);
  for (const byte of used) rows[byte >> 4] |= 0x8000 >> (byte & 15);
  for (const row of rows) bits.put(1, Number(row !== 0));
  for (const row of rows) if (row !== 0) bits.put(16, row);
}

/** Each length is reached from the one before, in steps of one. */
function writeLengths(bits: BitWriter, lengths: Uint8Array): void {
  let current = lengths[0];
  bits.put(5, current);
  for (const length of lengths) {
    for (; current !== length; current += Math.sign(length - current)) bits.put(2, current < length ? 0b10 : 0b11);
    bits.put(1, 0);
  }
}
