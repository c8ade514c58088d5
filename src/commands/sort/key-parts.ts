import type { ByteBuffer } from "../../base/byte-buffer.ts";

// The parts of sort keys, whose plain byte order is the order wanted. No key is the start of another, so keys can
// follow each other, and inverting one reverses its order.

/** One byte for the usual small values, and five for the rest. */
export function addInteger(key: ByteBuffer, value: number): void {
  if (Math.abs(value) < 100) {
    key.addByte(0x80 + value);
    return;
  }
  key.addByte(value < 0 ? 0 : 0xff);
  key.reserve(4);
  key.length = key.bytes.writeInt32BE(Math.max(-(2 ** 31), Math.min(value, 2 ** 31 - 1)), key.length);
}

/** The bytes, then a 0. To keep that smallest, 0 and 1 are written as two bytes. */
export function addText(key: ByteBuffer, source: Uint8Array, start: number, end: number): void {
  key.reserve(2 * (end - start) + 1);
  const { bytes } = key;
  let { length } = key;
  for (let at = start; at < end; at++) {
    if (source[at] < 2) bytes[length++] = 1;
    bytes[length++] = source[at];
  }
  bytes[length] = 0;
  key.length = length + 1;
}

export function invertFrom({ words, length }: ByteBuffer, start: number): void {
  for (let at = start; at < length; at += 4) words.setInt32(at, ~words.getInt32(at, true), true);
}
