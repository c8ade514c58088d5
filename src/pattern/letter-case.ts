import { Buffer } from "#runtime/buffer";
import { type Bytes, encodeLossless, isAscii } from "../base/bytes.ts";
import { codeAt, widthOf } from "./chars.ts";

export type Case = "upper" | "lower";

/** By code point: the bytes that it becomes, the first in the lowest place, or 0 until it has been met. */
const known: Partial<Record<Case, Uint32Array>> = {};

/** As in C, each character changes by itself, and one whose other case is several characters stays: ß stays ß. */
export function toCase(text: Bytes, wanted: Case): Bytes {
  if (isAscii(text)) return change(text, wanted);
  known[wanted] ??= new Uint32Array(0x110000);
  const table = known[wanted];
  // Two bytes may become three.
  const result = Buffer.allocUnsafe(Math.ceil(text.length * 1.5));
  let length = 0;
  for (let at = 0; at < text.length; ) {
    const code = codeAt(text, at);
    table[code] ||= packedCase(code, wanted);
    let packed = table[code];
    do {
      result[length++] = packed & 0xff;
      packed >>>= 8;
    } while (packed > 0);
    at += widthOf(code);
  }
  return result.toString("latin1", 0, length);
}

function packedCase(code: number, wanted: Case): number {
  const char = String.fromCodePoint(code);
  const changed = change(char, wanted);
  const bytes = encodeLossless(changed.length === char.length ? changed : char);
  return [...bytes].reduceRight((packed, byte) => packed * 256 + byte.charCodeAt(0), 0);
}

function change(text: string, wanted: Case): string {
  return wanted === "upper" ? text.toUpperCase() : text.toLowerCase();
}
