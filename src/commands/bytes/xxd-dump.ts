import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { inUnits } from "./blocks.ts";
import { isPrintable } from "./notation.ts";

export interface DumpLayout {
  readonly columns: number;
  /** The bytes in a group of digits. */
  readonly group: number;
  readonly bits: boolean;
  readonly littleEndian: boolean;
  readonly upper: boolean;
  readonly decimalOffsets: boolean;
  /** One `*` stands for a run of lines of NULs. */
  readonly skipsNuls: boolean;
}

const LINES_PER_TICK = 512;
const [NEWLINE, SPACE, DOT] = [0x0a, 0x20, 0x2e];

/** xxd's usual output. `start` is the offset to show for the first byte. */
export async function printDump(
  process: Process,
  data: AsyncIterable<Bytes>,
  output: Output,
  start: number,
  layout: DumpLayout,
): Promise<void> {
  const { columns } = layout;
  const out = new ByteBuffer();
  const addLine = lineWriter(out, layout);
  const nuls = "\0".repeat(columns);
  let offset = start;
  /** Lines of NULs just before `offset`. Only the first has been printed. */
  let run = 0;
  const addSkipped = (count: number): void => {
    if (count > 1) out.add("*\n");
    else if (count === 1) addLine(offset - (run - 1) * columns, nuls);
  };
  const addBlock = (block: Bytes): void => {
    const skips = layout.skipsNuls && block === nuls;
    if (!skips) addSkipped(run - 1);
    if (!skips || run === 0) addLine(offset, block);
    run = skips ? run + 1 : 0;
    offset += block.length;
  };
  for await (const chunk of inUnits(data, columns)) {
    for (let at = 0; at < chunk.length; ) {
      for (let line = 0; line < LINES_PER_TICK && at < chunk.length; line++, at += columns)
        addBlock(chunk.slice(at, at + columns));
      await output.write(out.take());
      await process.tick(LINES_PER_TICK);
    }
  }
  if (run < 2) return;
  addSkipped(run - 2);
  addLine(offset - columns, nuls);
  await output.write(out.take());
}

/** Gives a function that adds a line to `out`: the offset, the block's digits and its text. */
function lineWriter(out: ByteBuffer, layout: DumpLayout): (offset: number, block: Bytes) => void {
  const { columns, group, littleEndian } = layout;
  const alphabet = layout.upper ? "0123456789ABCDEF" : "0123456789abcdef";
  const digitBits = layout.bits ? 1 : 4;
  const perByte = 8 / digitBits;
  const groupWidth = group * perByte + 1;
  const places = Array.from({ length: columns }, (_, index) => {
    const inGroup = littleEndian ? group - 1 - (index % group) : index % group;
    return Math.floor(index / group) * groupWidth + inGroup * perByte;
  });
  const usualWidth = columns * perByte + Math.ceil(columns / group) - 1;
  return (offset, block) => {
    out.add(offset.toString(layout.decimalOffsets ? 10 : 16).padStart(8, "0"));
    out.add(": ");
    const digitsAt = out.length;
    // A little-endian group is filled from its right, so even a part of one takes all its room.
    const width = littleEndian ? Math.max(usualWidth, Math.ceil(block.length / group) * groupWidth - 1) : usualWidth;
    const textAt = digitsAt + width + 2;
    out.addRepeated(SPACE, width + 2 + block.length);
    const { bytes } = out;
    for (let index = 0; index < block.length; index++) {
      const byte = block.charCodeAt(index);
      for (let at = digitsAt + places[index], shift = 8 - digitBits; shift >= 0; shift -= digitBits)
        bytes[at++] = alphabet.charCodeAt((byte >> shift) & ((1 << digitBits) - 1));
      bytes[textAt + index] = isPrintable(byte) ? byte : DOT;
    }
    out.addByte(NEWLINE);
  };
}
