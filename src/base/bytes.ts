import { Buffer, isUtf8 as isValidBuffer } from "#runtime/buffer";

/**
 * Raw bytes, one to a character (latin1). Arguments, variables, paths and pipes all carry these.
 * The brand is optional, so literals and slices need no cast, yet `Bytes` and `Text` do not mix.
 */
export type Bytes = string & { readonly encoding?: "latin1" };

/** An ordinary JavaScript string: met at the edges, and where characters matter. */
export type Text = string & { readonly encoding?: "utf16" };

const NON_ASCII = /[^\0-\x7f]/;
const ESCAPED_BYTES = /([\udc80-\udcff])/u;
const ESCAPE_BASE = 0xdc00;
/**
 * U+FFFD. Written as a literal, it would make V8 hold the bundle's source at two bytes a character, and load it
 * slower.
 */
const REPLACEMENT = String.fromCharCode(0xfffd);

export function isAscii(data: string): boolean {
  // `byteLength` scans four times as fast as the regex, but costs more to call, so short texts use the regex.
  return data.length > 128 ? Buffer.byteLength(data) === data.length : !NON_ASCII.test(data);
}

export function encode(text: Text): Bytes {
  return isAscii(text) ? (text as string) : Buffer.from(text, "utf8").toString("latin1");
}

/** Bytes that are not UTF-8 become U+FFFD. */
export function decode(data: Bytes): Text {
  return isAscii(data) ? (data as string) : toBuffer(data).toString("utf8");
}

/** Bytes that are not UTF-8 become lone surrogates, which `encodeLossless` turns back. */
export function decodeLossless(data: Bytes): Text {
  const text = decode(data);
  if (!text.includes(REPLACEMENT)) return text;
  let result = "";
  let validFrom = 0;
  for (let at = 0; at < data.length; ) {
    const code = data.charCodeAt(at);
    const length = charLength(data, at);
    if (code >= 0x80 && length === 1) {
      result += decode(data.slice(validFrom, at)) + String.fromCharCode(ESCAPE_BASE + code);
      validFrom = at + 1;
    }
    at += length;
  }
  return result + decode(data.slice(validFrom));
}

export function encodeLossless(text: Text): Bytes {
  if (isAscii(text)) return text as string;
  return text
    .split(ESCAPED_BYTES)
    .map((part, index) => (index % 2 ? String.fromCharCode(part.charCodeAt(0) - ESCAPE_BASE) : encode(part)))
    .join("");
}

export function isUtf8(data: Bytes): boolean {
  return isAscii(data) || isValidBuffer(toBuffer(data));
}

/** How many bytes the UTF-8 character at `at` takes; 1 where the bytes are not valid. */
export function charLength(data: Bytes, at: number): number {
  const lead = data.charCodeAt(at);
  if (!(lead >= 0xc2 && lead <= 0xf4)) return 1;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const second = data.charCodeAt(at + 1);
  const lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (!(second >= lowest && second <= highest)) return 1;
  for (let i = 2; i < length; i++) if ((data.charCodeAt(at + i) & 0xc0) !== 0x80) return 1;
  return length;
}

/** Counts UTF-8 characters; each invalid byte counts as one. */
export function countChars(data: Bytes): number {
  if (isAscii(data)) return data.length;
  let count = 0;
  for (let at = 0; at < data.length; at += charLength(data, at)) count++;
  return count;
}

/** Splits into UTF-8 characters, each still as bytes. */
export function splitChars(data: Bytes): Bytes[] {
  const chars: Bytes[] = [];
  for (let at = 0; at < data.length; ) {
    const end = at + charLength(data, at);
    chars.push(data.slice(at, end));
    at = end;
  }
  return chars;
}

/** How many bytes at the end of `data` begin a character that is not complete yet. */
export function incompleteTail(data: Bytes): number {
  for (let back = 1; back <= 3 && back <= data.length; back++) {
    const code = data.charCodeAt(data.length - back);
    if (code < 0x80) return 0;
    if (code >= 0xc0) return back < (code < 0xe0 ? 2 : code < 0xf0 ? 3 : 4) ? back : 0;
  }
  return 0;
}

export function toBuffer(data: Bytes): Buffer<ArrayBuffer> {
  return Buffer.from(data, "latin1");
}

export function fromBuffer(data: Uint8Array): Bytes {
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("latin1");
}

/** Accepts what an app hands in: text, which is encoded as UTF-8, or raw bytes. */
export function toBytes(data: Text | Uint8Array): Bytes {
  return typeof data === "string" ? encode(data) : fromBuffer(data);
}

/** Below this length V8 copies a slice or a concatenation, so the result cannot keep a larger string alive. */
export const SHORTEST_SLICE = 13;

/** A slice pins the whole string that it was cut from. Copy one that will be kept for long. */
export function detach(data: Bytes): Bytes {
  return data.length < SHORTEST_SLICE ? data : ` ${data}`.slice(1);
}

/** As C reads a string. */
export function beforeNul(data: Bytes): Bytes {
  const nul = data.indexOf("\0");
  return nul < 0 ? data : data.slice(0, nul);
}

/** Byte order, which is the collation of C.UTF-8. */
export function compareBytes(a: Bytes, b: Bytes): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function countOccurrences(data: string, char: string): number {
  let count = 0;
  let at = data.indexOf(char);
  // A search pays only where it passes over some text, so short lines are counted one character at a time.
  for (; at >= 0 && (count < 64 || at > count * 8); at = data.indexOf(char, at + 1)) count++;
  if (at >= 0) for (const code = char.charCodeAt(0); at < data.length; at++) if (data.charCodeAt(at) === code) count++;
  return count;
}
