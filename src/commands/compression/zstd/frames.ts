import { Decompress } from "fzstd";
import { type Bytes, fromBuffer, toBuffer } from "../../../base/bytes.ts";
import { complete } from "../../../base/steps.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Input } from "../../../kernel/streams.ts";
import { Corrupt, type Writer } from "../deflate.ts";
import { fromLittleEndian, toLittleEndian } from "../little-endian.ts";
import { MatchFinder } from "../match-finder.ts";
import { readExactly, readWhole } from "../read-exactly.ts";
import { compressBlock } from "./block.ts";
import { Xxh64 } from "./xxh64.ts";

// fzstd expands the blocks. They are handed to it one by one, so that a deadline can stop it, and the frame's
// checksum, which it passes over, is verified here.

const MAGIC = "\x28\xb5\x2f\xfd";
const SKIPPABLE = /^[\x50-\x5f]\x2a\x4d\x18$/;
const TRUNCATED = "Read error (39) : premature end";
const CORRUPT = "Decoding error (36) : Data corruption detected";
const BLOCK_SIZE = 128 * 1024;
const FRAME_SIZE = 4 * 1024 * 1024;
/** As for the real zstd, unless it is told otherwise. */
const LARGEST_WINDOW = 128 * 1024 * 1024;
/** The frame's contents, and the match finder's table for them. */
const MEMORY_PER_BYTE = 6;
const [HAS_CHECKSUM, SINGLE_SEGMENT, FOUR_BYTE_SIZE] = [0x04, 0x20, 0x80];
const [RAW, RUN, COMPRESSED] = [0, 1, 2];

export async function compress(process: Process, input: Input, write: Writer, depth: number): Promise<void> {
  let contents = await readExactly(input, FRAME_SIZE);
  do {
    process.hold(MEMORY_PER_BYTE * contents.length);
    const data = toBuffer(contents);
    const finder = new MatchFinder(data, depth);
    const checksum = new Xxh64();
    await write(
      MAGIC + String.fromCharCode(FOUR_BYTE_SIZE | SINGLE_SEGMENT | HAS_CHECKSUM) + toLittleEndian(data.length, 4),
    );
    for (let start = 0; start === 0 || start < data.length; start += BLOCK_SIZE) {
      const plain = contents.slice(start, start + BLOCK_SIZE);
      const end = start + plain.length;
      const packed = await complete(process, compressBlock(finder, data, start, end));
      const [type, block] = packed.length < plain.length ? [COMPRESSED, packed] : [RAW, plain];
      await write(toLittleEndian(block.length * 8 + type * 2 + Number(end === data.length), 3) + block);
      checksum.add(plain);
    }
    await write(toLittleEndian(checksum.low32(), 4));
    process.hold(-MEMORY_PER_BYTE * contents.length);
    contents = await readExactly(input, FRAME_SIZE);
  } while (contents !== "");
}

/** Expands one frame after another. Gives false, and leaves it in the input, at data in another format. */
export async function expand(process: Process, input: Input, write: Writer): Promise<boolean> {
  const read = (size: number): Promise<Bytes> => readWhole(input, size, TRUNCATED);
  for (let isFirst = true; ; isFirst = false) {
    const magic = await readExactly(input, MAGIC.length);
    if (magic === "" && isFirst) throw new Corrupt("unexpected end of file");
    if (magic === MAGIC) await expandFrame(process, read, write);
    else if (SKIPPABLE.test(magic)) {
      for (let left = fromLittleEndian(await read(4)); left > 0; left -= BLOCK_SIZE)
        await read(Math.min(left, BLOCK_SIZE));
    } else {
      input.unread(magic);
      return magic === "";
    }
  }
}

async function expandFrame(process: Process, read: (size: number) => Promise<Bytes>, write: Writer): Promise<void> {
  const { windowSize, contentSize, hasChecksum } = await readHeader(read);
  if (windowSize > LARGEST_WINDOW)
    throw new Corrupt("Decoding error (36) : Frame requires too much memory for decoding");
  const windowLog = Math.max(17, Math.ceil(Math.log2(windowSize)));
  process.hold(2 ** windowLog);
  let output = "";
  const decoder = new Decompress((data) => {
    output += fromBuffer(data);
  });
  // fzstd is given a header of ours, with the window alone, so that it allocates just what has been counted.
  let pending = `${MAGIC}\0${String.fromCharCode((windowLog - 10) << 3)}`;
  const checksum = new Xxh64();
  let size = 0;
  for (let isLast = false; !isLast; ) {
    const header = await read(3);
    const fields = fromLittleEndian(header);
    isLast = (fields & 1) === 1;
    if (fields >> 3 > BLOCK_SIZE) throw new Corrupt(CORRUPT);
    const block = toBuffer(pending + header + (await read(((fields >> 1) & 3) === RUN ? 1 : fields >> 3)));
    try {
      decoder.push(block, isLast);
    } catch {
      throw new Corrupt(CORRUPT);
    }
    if (hasChecksum) checksum.add(output);
    size += output.length;
    await write(output);
    await process.tick(output.length >> 6);
    pending = output = "";
  }
  process.hold(-(2 ** windowLog));
  if (contentSize !== undefined && size !== contentSize) throw new Corrupt(CORRUPT);
  if (hasChecksum && fromLittleEndian(await read(4)) !== checksum.low32()) {
    throw new Corrupt("Decoding error (36) : Restored data doesn't match checksum");
  }
}

async function readHeader(
  read: (size: number) => Promise<Bytes>,
): Promise<{ windowSize: number; contentSize: number | undefined; hasChecksum: boolean }> {
  const readNumber = async (size: number): Promise<number> => fromLittleEndian(await read(size));
  const flags = await readNumber(1);
  const window = flags & SINGLE_SEGMENT ? undefined : await readNumber(1);
  if (await readNumber([0, 1, 2, 4][flags & 3])) throw new Corrupt("Decoding error (36) : Dictionary mismatch");
  const sizeBytes = [window === undefined ? 1 : 0, 2, 4, 8][flags >> 6];
  const size = (await readNumber(sizeBytes)) + (sizeBytes === 2 ? 256 : 0);
  return {
    windowSize: window === undefined ? size : 2 ** (10 + (window >> 3)) * (1 + (window & 7) / 8),
    contentSize: sizeBytes > 0 ? size : undefined,
    hasChecksum: (flags & HAS_CHECKSUM) !== 0,
  };
}
