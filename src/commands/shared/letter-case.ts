import type { Span } from "../../base/byte-buffer.ts";
import { type Bytes, isAscii, toBuffer } from "../../base/bytes.ts";

/** Only ASCII letters change: other bytes are parts of characters. */
export function upperCase(text: Bytes): Bytes {
  if (isAscii(text)) return text.toUpperCase();
  const bytes = toBuffer(text);
  for (let at = 0; at < bytes.length; at++) if (bytes[at] >= 0x61 && bytes[at] <= 0x7a) bytes[at] -= 0x20;
  return bytes.toString("latin1");
}

/** Byte order, with the ASCII letters in upper case. */
export function compareIgnoringCase(a: Span, b: Span): number {
  const shared = Math.min(a.end - a.start, b.end - b.start);
  for (let at = 0; at < shared; at++) {
    const difference = upperByte(a.source.bytes[a.start + at]) - upperByte(b.source.bytes[b.start + at]);
    if (difference !== 0) return difference;
  }
  return a.end - a.start - (b.end - b.start);
}

function upperByte(byte: number): number {
  return byte >= 0x61 && byte <= 0x7a ? byte - 0x20 : byte;
}
