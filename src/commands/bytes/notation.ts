import type { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";

// How dumps show bytes, and read their numeric arguments.

const CONTROL_NAMES =
  "nul soh stx etx eot enq ack bel bs ht nl vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us".split(
    " ",
  );

export function isPrintable(byte: number): boolean {
  return byte >= 0x20 && byte < 0x7f;
}

/** With a dot for each byte that is not printable. */
export function dotted(data: Bytes): Bytes {
  return data.replace(/[^ -~]/g, ".");
}

/** As in a C string, or as three octal digits. */
export function escapedByte(byte: number): Bytes {
  if (isPrintable(byte)) return String.fromCharCode(byte);
  if (byte >= 7 && byte <= 13) return `\\${"abtnvfr"[byte - 7]}`;
  return byte === 0 ? "\\0" : byte.toString(8).padStart(3, "0");
}

export function controlName(byte: number): string | undefined {
  return byte === 0x7f ? "del" : CONTROL_NAMES[byte];
}

/** A little-endian integer of 1, 2, 4 or 8 bytes. */
export function integerAt(bytes: Buffer, at: number, size: number, signed: boolean): number | bigint {
  if (size === 8) return signed ? bytes.readBigInt64LE(at) : bytes.readBigUInt64LE(at);
  return signed ? bytes.readIntLE(at, size) : bytes.readUIntLE(at, size);
}

/** Rewrites a leading hexadecimal or octal number in decimal, and leaves its suffix. */
export function inDecimal(text: Bytes): Bytes {
  return text.replace(/^0[xX][\da-fA-F]+|^0[0-7]+/, (digits) =>
    String(Number.parseInt(digits, /x/i.test(digits) ? 16 : 8)),
  );
}
