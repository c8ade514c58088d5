import { fromBuffer } from "../../../base/bytes.ts";
import { complete, type Steps } from "../../../base/steps.ts";
import { CHUNK_SIZE } from "../../../kernel/open-file.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Input } from "../../../kernel/streams.ts";
import { addToCrc } from "../../checksums/digests.ts";
import { inStrides } from "../../shared/strides.ts";
import type { Writer } from "../deflate.ts";
import { BitReader } from "./bits.ts";
import {
  BLOCK_MARK,
  combineCrc,
  damaged,
  END_MARK,
  FEWEST_CODES,
  GROUP_SIZE,
  identity,
  LEVEL_BYTES,
  LONGEST_CODE,
  MAGIC,
  MOST_CODES,
  moveToFront,
  RUN_START,
} from "./format.ts";
import { Decoder } from "./huffman.ts";

const HEADER_SIZE = MAGIC.length + 1;
/** No block is longer: a symbol for each byte, all with the longest code, and the tables. */
const LONGEST_BLOCK = (9 * LEVEL_BYTES * LONGEST_CODE) / 8 + 64 * 1024;
/** The memory that expanding takes for each byte of a block. */
const WORKING_BYTES = 5;

/** Expands one stream after another. Says what it stopped at. */
export async function expand(
  process: Process,
  input: Input,
  write: Writer,
): Promise<"end" | "garbage" | "other format"> {
  const bits = new BitReader(input);
  for (let first = true; ; first = false) {
    if ((await bits.prepare(HEADER_SIZE)) === 0 && !first) return "end";
    const level = readLevel(bits);
    if (level === undefined) return first ? "other format" : "garbage";
    process.system.memory.require(level * LEVEL_BYTES * WORKING_BYTES);
    await expandStream(process, bits, write, level * LEVEL_BYTES);
    bits.skipToByte();
  }
}

function readLevel(bits: BitReader): number | undefined {
  if (![...MAGIC].every((char) => bits.get(8) === char.charCodeAt(0))) return undefined;
  const digit = String.fromCharCode(bits.get(8));
  return /[1-9]/.test(digit) ? Number(digit) : undefined;
}

async function expandStream(process: Process, bits: BitReader, write: Writer, capacity: number): Promise<void> {
  for (let streamCrc = 0; ; ) {
    await bits.prepare(LONGEST_BLOCK);
    await process.tick();
    const mark = [bits.get(24), bits.get(24)].join();
    const expected = bits.getWord();
    if (mark === END_MARK.join() && expected === streamCrc) return;
    // The bit marks a kind of block that bzip2 has not written since 1999.
    if (mark !== BLOCK_MARK.join() || bits.get(1)) throw damaged();
    const origin = bits.get(24);
    const lasts = await complete(process, readLastBytes(bits, capacity));
    if (origin >= lasts.length) throw damaged();
    let crc = -1;
    for (const data of restore(await complete(process, successors(lasts)), origin)) {
      crc = addToCrc(crc, data);
      await write(fromBuffer(data));
      await process.tick(data.length >> 6);
    }
    if (~crc !== expected) throw damaged();
    streamCrc = combineCrc(streamCrc, expected);
  }
}

/** The last byte of each of the block's sorted rotations. */
function* readLastBytes(bits: BitReader, capacity: number): Steps<Uint8Array> {
  const rows = identity(16).filter(() => bits.get(1));
  const recent = identity(256).filter((byte) => rows.includes(byte >> 4) && bits.get(1));
  const endOfBlock = recent.length + 1;
  const count = bits.get(3);
  if (recent.length === 0 || count < FEWEST_CODES || count > MOST_CODES) throw damaged();
  const choices = readChoices(bits, count);
  const decoders = Array.from({ length: count }, () => new Decoder(readLengths(bits, endOfBlock + 1)));
  const lasts = new Uint8Array(capacity);
  let [size, weight] = [0, 1];
  yield capacity >> 10;
  for (const choice of choices) {
    for (let left = GROUP_SIZE; left > 0; left--) {
      const symbol = decoders[choice].read(bits);
      if (symbol === endOfBlock) return lasts.subarray(0, size);
      // Symbols 0 and 1 are the digits of a count of repeats, the lowest first.
      const end = size + (symbol < 2 ? weight * (symbol + 1) : 1);
      weight = symbol < 2 ? 2 * weight : 1;
      if (end > capacity) throw damaged();
      const byte = symbol < 2 ? recent[0] : moveToFront(recent, symbol - 1);
      while (size < end) lasts[size++] = byte;
    }
    yield 4;
  }
  throw damaged();
}

function readChoices(bits: BitReader, count: number): Uint8Array {
  const recent = identity(count);
  return new Uint8Array(bits.get(15)).map(() => {
    let place = 0;
    while (bits.get(1)) if (++place === count) throw damaged();
    return moveToFront(recent, place);
  });
}

function readLengths(bits: BitReader, alphabet: number): Uint8Array {
  let length = bits.get(5);
  return new Uint8Array(alphabet).map(() => {
    for (let steps = 0; bits.get(1); steps++) {
      if (steps === LONGEST_CODE) throw damaged();
      length += bits.get(1) ? -1 : 1;
    }
    if (length < 1 || length > LONGEST_CODE) throw damaged();
    return length;
  });
}

/** For each rotation, the one that starts a byte later, above that one's last byte: one look-up gives both. */
function* successors(lasts: Uint8Array): Steps<Int32Array> {
  const places = new Int32Array(257);
  yield* inStrides(lasts.length, (from, to) => {
    for (let at = from; at < to; at++) places[lasts[at] + 1]++;
  });
  for (let byte = 1; byte < 256; byte++) places[byte] += places[byte - 1];
  const next = new Int32Array(lasts.length);
  yield* inStrides(lasts.length, (from, to) => {
    for (let at = from; at < to; at++) next[places[lasts[at]]++] = (at << 8) | lasts[at];
  });
  return next;
}

/** The plain bytes, with their runs at full length. Each chunk is valid until the next is asked for. */
function* restore(next: Int32Array, origin: number): Generator<Uint8Array> {
  const chunk = new Uint8Array(CHUNK_SIZE + 256);
  let entry = origin << 8;
  for (let left = next.length, size = 0, last = -1, run = 0; left > 0; left--) {
    entry = next[entry >> 8];
    const byte = entry & 0xff;
    if (run === RUN_START) {
      chunk.fill(last, size, size + byte);
      size += byte;
      run = 0;
    } else {
      run = byte === last ? run + 1 : 1;
      chunk[size++] = last = byte;
    }
    if (size < CHUNK_SIZE && left > 1) continue;
    yield chunk.subarray(0, size);
    size = 0;
  }
}
