import type { Buffer } from "#runtime/buffer";
import type { ByteBuffer } from "../../base/byte-buffer.ts";
import { toBuffer } from "../../base/bytes.ts";
import { skipBlanks } from "../shared/blanks.ts";
import { addInteger, addText, invertFrom } from "./key-parts.ts";

/** Writes the key that puts `bytes[start..end)` in its place. */
export type Ordering = (key: ByteBuffer, bytes: Buffer, start: number, end: number) => void;

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const TILDE = 0x7e;
const [NEGATIVE, NOUGHT, POSITIVE] = [3, 4, 5];
const [NOT_NUMERIC, NOT_A_NUMBER, MINUS_INFINITY, PLUS_INFINITY] = [0, 1, 2, 6];
const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");
const FLOAT =
  /^[\t-\r ]*([+-]?)(?:(nan)|(inf)|0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?|(\d+\.?\d*|\.\d+)(?:e([+-]?\d+))?)/i;

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

export function isLetter(byte: number): boolean {
  return (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;
}

function skipDigits(bytes: Uint8Array, from: number, end: number): number {
  let at = from;
  while (at < end && isDigit(bytes[at])) at++;
  return at;
}

export const byText: Ordering = addText;

/** The number at `start`, exactly: its sign, its magnitude, then its significant digits. With `units`, a suffix outranks both. */
function writeDecimal(
  key: ByteBuffer,
  bytes: Buffer,
  start: number,
  end: number,
  exponent: number,
  units = false,
): void {
  const negative = start < end && bytes[start] === MINUS;
  let first = negative ? start + 1 : start;
  const point = skipDigits(bytes, first, end);
  const after = point < end && bytes[point] === POINT ? skipDigits(bytes, point + 1, end) : point;
  let last = after;
  while (first < last && bytes[first] <= ZERO) first++;
  while (first < last && bytes[last - 1] <= ZERO) last--;
  key.addByte(first === last ? NOUGHT : negative ? NEGATIVE : POSITIVE);
  if (first === last) return;
  const mark = key.length;
  if (units) key.addByte(after < end ? "KMGTPEZY".indexOf(String.fromCharCode(bytes[after]).replace("k", "K")) + 1 : 0);
  addInteger(key, exponent + (first < point ? point - first : point - first + 1));
  for (let at = first; at < last; at++) if (at !== point) key.addByte(bytes[at]);
  key.addByte(0);
  if (negative) invertFrom(key, mark);
}

export const byNumber: Ordering = (key, bytes, start, end) =>
  writeDecimal(key, bytes, skipBlanks(bytes, start, end), end, 0);

export const byHumanNumber: Ordering = (key, bytes, start, end) =>
  writeDecimal(key, bytes, skipBlanks(bytes, start, end), end, 0, true);

export const byFloat: Ordering = (key, bytes, start, end) => {
  const match = FLOAT.exec(bytes.toString("latin1", start, end));
  if (!match) return key.addByte(NOT_NUMERIC);
  const [, sign, nan, infinity, hex, hexFraction, power = "0", decimal, exponent = "0"] = match;
  if (nan) return key.addByte(NOT_A_NUMBER);
  const binary =
    hex === undefined ? 0 : Number(`0x${hex}${hexFraction}`) * 2 ** (Number(power) - 4 * hexFraction.length);
  if (infinity || !Number.isFinite(binary)) return key.addByte(sign === "-" ? MINUS_INFINITY : PLUS_INFINITY);
  const [digits, scale] = hex === undefined ? [decimal, exponent] : binary.toExponential().split("e");
  const number = toBuffer(sign === "-" ? sign + digits : digits);
  writeDecimal(key, number, 0, number.length, Number(scale));
};

export const byMonth: Ordering = (key, bytes, start, end) => {
  const first = skipBlanks(bytes, start, end);
  key.addByte(MONTHS.indexOf(bytes.toString("latin1", first, Math.min(end, first + 3)).toUpperCase()) + 1);
};

/** Equal texts stay together, in an order that depends on `salt`. */
export function byChance(salt: number): Ordering {
  return (key, bytes, start, end) => {
    let hash = salt;
    for (let at = start; at <= end; at++) {
      hash = Math.imul(hash ^ (at < end ? bytes[at] : salt), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    for (let shift = 24; shift >= 0; shift -= 8) key.addByte(hash >>> shift);
    addText(key, bytes, start, end);
  };
}

/** The empty name, `.`, `..` and hidden names come first. File suffixes count only between names otherwise equal. */
export const byVersion: Ordering = (key, bytes, start, end) => {
  const length = end - start;
  const hidden = length > 0 && bytes[start] === POINT;
  const onlyDots = hidden && length <= 2 && bytes[end - 1] === POINT;
  key.addByte(length === 0 || onlyDots ? length : hidden ? 3 : 4);
  writeVersion(key, bytes, start, suffixStart(bytes, start, end));
  writeVersion(key, bytes, start, end);
};

/** Where the trailing parts such as `.tar.gz` begin. */
function suffixStart(bytes: Buffer, start: number, end: number): number {
  let suffix = end;
  for (let at = end - 1; at >= start; at--) {
    if (bytes[at] === POINT && at + 1 < suffix && !isDigit(bytes[at + 1])) suffix = at;
    else if (!isLetter(bytes[at]) && !isDigit(bytes[at]) && bytes[at] !== TILDE) break;
  }
  return suffix;
}

/** Text and numbers in turn. In text, `~` comes before the end, which comes before letters, and they before the rest. */
function writeVersion(key: ByteBuffer, bytes: Buffer, start: number, end: number): void {
  const endOfText = 2;
  let at = start;
  do {
    for (; at < end && !isDigit(bytes[at]); at++) {
      if (bytes[at] !== TILDE && !isLetter(bytes[at])) key.addByte(0xff);
      key.addByte(bytes[at] === TILDE ? 1 : bytes[at]);
    }
    key.addByte(endOfText);
    while (at < end && bytes[at] === ZERO) at++;
    const last = skipDigits(bytes, at, end);
    addInteger(key, last - at);
    while (at < last) key.addByte(bytes[at++]);
  } while (at < end);
  key.addByte(endOfText);
}
