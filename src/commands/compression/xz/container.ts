import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Input } from "../../../kernel/streams.ts";
import { Corrupt, type Writer } from "../deflate.ts";
import { toLittleEndian } from "../little-endian.ts";
import { readExactly, readWhole } from "../read-exactly.ts";
import { crc32Of, startCheck } from "./checks.ts";
import { CORRUPT } from "./lzma-decoder.ts";
import { compressLzma2, expandLzma2 } from "./lzma2.ts";

// The .xz format: a stream is a header, blocks, an index of their sizes, and a footer.

const MAGIC = "\xfd7zXZ\0";
const TRUNCATED = "Unexpected end of input";
const BLOCK_SIZE = 4 * 1024 * 1024;
/** A block's header with no sizes in it: one filter, LZMA2, whose dictionary takes 4 MiB. */
const BLOCK_HEADER = sealed("\x02\0\x21\x01\x14\0\0\0");
/** The block, and the match finder's table for it. */
const MEMORY_PER_BYTE = 6;

type BlockSizes = [unpadded: number, plain: number];

export async function compress(
  process: Process,
  input: Input,
  write: Writer,
  depth: number,
  checkId: number,
): Promise<void> {
  const flags = `\0${String.fromCharCode(checkId)}`;
  const blocks: BlockSizes[] = [];
  await write(MAGIC + sealed(flags));
  for (let data = await readExactly(input, BLOCK_SIZE); data !== ""; data = await readExactly(input, BLOCK_SIZE)) {
    let size = 0;
    const counted: Writer = (part) => {
      size += part.length;
      return write(part);
    };
    process.hold(MEMORY_PER_BYTE * data.length);
    await counted(BLOCK_HEADER);
    await compressLzma2(process, toBuffer(data), depth, counted);
    await counted("\0");
    process.hold(-MEMORY_PER_BYTE * data.length);
    const check = startCheck(checkId);
    check?.add(data);
    const sum = check?.bytes() ?? "";
    await write(padding(size) + sum);
    blocks.push([size + sum.length, data.length]);
  }
  await write(trailer(blocks, flags));
}

/** Expands one stream after another. Gives false, and takes nothing, if the input is in another format. */
export async function expand(process: Process, input: Input, write: Writer): Promise<boolean> {
  for (let isFirst = true; ; isFirst = false) {
    let start = await readExactly(input, 4);
    while (!isFirst && start === "\0\0\0\0") start = await readExactly(input, 4);
    if (start === "" && !isFirst) return true;
    const header = start + (await readExactly(input, 8));
    if (isFirst && !header.startsWith(MAGIC)) {
      input.unread(header);
      return false;
    }
    const flags = header.slice(MAGIC.length, MAGIC.length + 2);
    if (header.length < 12) throw new Corrupt(TRUNCATED);
    if (header !== MAGIC + sealed(flags)) throw new Corrupt(CORRUPT);
    const blocks: BlockSizes[] = [];
    for (;;) {
      const first = await readWhole(input, 1, TRUNCATED);
      input.unread(first);
      if (first === "\0") break;
      blocks.push(await expandBlock(process, input, flags.charCodeAt(1), write));
    }
    await expect(input, trailer(blocks, flags));
  }
}

async function expandBlock(process: Process, input: Input, checkId: number, write: Writer): Promise<BlockSizes> {
  let [size, plain] = [0, 0];
  const read = (length: number): Promise<Bytes> => {
    size += length;
    return readWhole(input, length, TRUNCATED);
  };
  const first = await read(1);
  const header = first + (await read(4 * first.charCodeAt(0) + 3));
  if (header !== sealed(header.slice(0, -4))) throw new Corrupt(CORRUPT);
  const check = startCheck(checkId);
  if (!check) throw new Corrupt("Unsupported type of integrity check");
  await expandLzma2(process, read, dictionarySize(header), (data) => {
    plain += data.length;
    check.add(data);
    return write(data);
  });
  const sum = check.bytes();
  await expect(input, padding(size) + sum);
  return [size + sum.length, plain];
}

/** The header may give two sizes before its filters. They are passed over, since the index repeats them. */
function dictionarySize(header: Bytes): number {
  const flags = header.charCodeAt(1);
  const sizeCount = (flags >> 7) + ((flags >> 6) & 1);
  const filter = new RegExp(`^..(?:[\\x80-\\xff]*[\\0-\\x7f]){${sizeCount}}\\x21\\x01(.)`, "s").exec(header);
  if (!filter || (flags & 0x3f) !== 0) throw new Corrupt("Unsupported options: only the filter LZMA2 is built in");
  const code = filter[1].charCodeAt(0);
  return (2 | (code & 1)) * 2 ** ((code >> 1) + 11);
}

/** The index and the footer. They follow from the blocks, so a reader only has to compare them. */
function trailer(blocks: readonly BlockSizes[], flags: Bytes): Bytes {
  const list = `\0${[blocks.length, ...blocks.flat()].map(variableLength).join("")}`;
  const index = sealed(list + padding(list.length));
  const footer = toLittleEndian(index.length / 4 - 1, 4) + flags;
  return `${index}${crc32Of(footer)}${footer}YZ`;
}

async function expect(input: Input, expected: Bytes): Promise<void> {
  if ((await readWhole(input, expected.length, TRUNCATED)) !== expected) throw new Corrupt(CORRUPT);
}

function sealed(data: Bytes): Bytes {
  return data + crc32Of(data);
}

function padding(size: number): Bytes {
  return "\0".repeat((4 - (size % 4)) % 4);
}

function variableLength(value: number): Bytes {
  if (value < 0x80) return String.fromCharCode(value);
  return String.fromCharCode((value % 0x80) | 0x80) + variableLength(Math.floor(value / 0x80));
}
