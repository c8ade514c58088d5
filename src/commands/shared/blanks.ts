import type { ByteBuffer } from "../../base/byte-buffer.ts";

// Blanks separate the fields of a line. A newline is one too, since it can lie within a line that NUL ends.

export function isBlank(byte: number): boolean {
  return byte === 0x20 || byte === 0x09 || byte === 0x0a;
}

export function skipBlanks(bytes: Uint8Array, from: number, end: number): number {
  let at = from;
  while (at < end && isBlank(bytes[at])) at++;
  return at;
}

/** The first blank from `from` on, or `end`. */
export function findBlank(data: ByteBuffer, from: number, end: number): number {
  let at = data.findBelow(from, end, 0x21);
  while (at < end && !isBlank(data.bytes[at])) at = data.findBelow(at + 1, end, 0x21);
  return at;
}
