import { Corrupt } from "../deflate.ts";

/** The digit that follows is the level: the size of a block in units of `LEVEL_BYTES`. */
export const MAGIC = "BZh";
export const LEVEL_BYTES = 100_000;
/** Each in two fields of 24 bits. */
export const BLOCK_MARK = [0x314159, 0x265359];
export const END_MARK = [0x177245, 0x385090];
/** So many equal bytes are followed by a count of more. */
export const RUN_START = 4;
/** So many symbols share a choice of code. */
export const GROUP_SIZE = 50;
export const [FEWEST_CODES, MOST_CODES] = [2, 6];
export const LONGEST_CODE = 20;

export function damaged(): Corrupt {
  return new Corrupt("data integrity error");
}

/** The checksum of a stream takes in that of each block. */
export function combineCrc(stream: number, block: number): number {
  return ((stream << 1) | (stream >>> 31)) ^ block;
}

/** Moves the item at `place` to the start of the list, and gives it. */
export function moveToFront(list: Uint8Array, place: number): number {
  const item = list[place];
  for (let at = place; at > 0; at--) list[at] = list[at - 1];
  list[0] = item;
  return item;
}

export function identity(length: number): Uint8Array {
  return Uint8Array.from({ length }, (_, i) => i);
}
