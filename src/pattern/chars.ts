import { type Bytes, charLength, encodeLossless } from "../base/bytes.ts";

// Characters as code points. A byte that is not UTF-8 has the code that `decodeLossless` gives it.

const INVALID_BASE = 0xdc00;

export function codeAt(data: Bytes, at: number): number {
  const lead = data.charCodeAt(at);
  if (lead < 0x80) return lead;
  const length = charLength(data, at);
  if (length === 1) return INVALID_BASE + lead;
  let code = lead & (0xff >> (length + 1));
  for (let i = 1; i < length; i++) code = (code << 6) | (data.charCodeAt(at + i) & 0x3f);
  return code;
}

/** How many bytes a character takes. */
export function widthOf(code: number): number {
  if (code < 0x800) return code < 0x80 ? 1 : 2;
  return code >= 0x10000 ? 4 : code >> 8 === INVALID_BASE >> 8 ? 1 : 3;
}

/** The character that ends at `end`. */
export function codeBefore(data: Bytes, end: number): number {
  const last = data.charCodeAt(end - 1);
  if (last < 0x80) return last;
  for (let back = 2; back <= 4; back++) if (charLength(data, end - back) === back) return codeAt(data, end - back);
  return INVALID_BASE + last;
}

/** How bytes make characters. */
export interface Encoding {
  codeAt(data: Bytes, at: number): number;
  codeBefore(data: Bytes, end: number): number;
}

export const UTF8: Encoding = { codeAt, codeBefore };

/** The C locale, where a byte past ASCII is a character of its own and belongs to no class. */
export const SINGLE_BYTES: Encoding = {
  codeAt: (data, at) => codeOfByte(data.charCodeAt(at)),
  codeBefore: (data, end) => codeOfByte(data.charCodeAt(end - 1)),
};

export function codeOfByte(byte: number): number {
  return byte < 0x80 ? byte : INVALID_BASE + byte;
}

export function bytesOf(code: number): Bytes {
  return code < 0x80 ? String.fromCharCode(code) : encodeLossless(String.fromCodePoint(code));
}

/** A character in both cases, where those are single characters. */
export function casesOf(code: number): number[] {
  const char = String.fromCodePoint(code);
  const cases = [char, char.toLowerCase(), char.toUpperCase()].filter((other) => other.length === char.length);
  return [...new Set(cases)].map((other) => other.codePointAt(0) ?? code);
}
