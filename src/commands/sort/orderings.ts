import type { Buffer } from "#runtime/buffer";
import { toBuffer } from "../../base/bytes.ts";
import type { KeyWriter } from "./key-writer.ts";

/** Writes the key that puts `bytes[start..end)` in its place. It takes at most 8 bytes for each, and 32 more. */
export type Ordering = (key: KeyWriter, bytes: Buffer, start: number, end: number) => void;

const [MINUS, POINT, ZERO, TILDE] = toBuffer("-.0~");
const [NEGATIVE, NOUGHT, POSITIVE] = [3, 4, 5];
const [NOT_NUMERIC, NOT_A_NUMBER, MINUS_INFINITY, PLUS_INFINITY] = [0, 1, 2, 6];
const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");
const FLOAT =
  /^[\t-\r ]*([+-]?)(?:(nan)|(inf)|0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?|(\d+\.?\d*|\.\d+)(?:e([+-]?\d+))?)/i;

export function isBlank(byte: number): boolean {
  return byte === 0x20 || byte === 0x09 || byte === 0x0a;
}

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

export function isLetter(byte: number): boolean {
  return (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;
}

export function skipBlanks(bytes: Uint8Array, from: number, end: number): number {
  let at = from;
  while (at < end && isBlank(bytes[at])) at++;
  return at;
}

function skipDigits(bytes: Uint8Array, from: number, end: number): number {
  let at = from;
  while (at < end && isDigit(bytes[at])) at++;
  return at;
}

export const byText: Ordering = (key, bytes, start, end) => key.text(bytes, start, end);

/** The number at `start`, exactly: its sign, its magnitude, then its significant digits. With `units`, a suffix outranks both. */
function writeDecimal(
  key: KeyWriter,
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
  key.byte(first === last ? NOUGHT : negative ? NEGATIVE : POSITIVE);
  if (first === last) return;
  const mark = key.length;
  if (units) key.byte(after < end ? "KMGTPEZY".indexOf(String.fromCharCode(bytes[after]).replace("k", "K")) + 1 : 0);
  key.integer(exponent + (first < point ? point - first : point - first + 1));
  for (let at = first; at < last; at++) if (at !== point) key.byte(bytes[at]);
  key.byte(0);
  if (negative) key.invertFrom(mark);
}

export const byNumber: Ordering = (key, bytes, start, end) =>
  writeDecimal(key, bytes, skipBlanks(bytes, start, end), end, 0);

export const byHumanNumber: Ordering = (key, bytes, start, end) =>
  writeDecimal(key, bytes, skipBlanks(bytes, start, end), end, 0, true);

export const byFloat: Ordering = (key, bytes, start, end) => {
  const match = FLOAT.exec(bytes.toString("latin1", start, end));
  if (!match) return key.byte(NOT_NUMERIC);
  const [, sign, nan, infinity, hex, hexFraction, power = "0", decimal, exponent = "0"] = match;
  if (nan) return key.byte(NOT_A_NUMBER);
  const binary =
    hex === undefined ? 0 : Number(`0x${hex}${hexFraction}`) * 2 ** (Number(power) - 4 * hexFraction.length);
  if (infinity || !Number.isFinite(binary)) return key.byte(sign === "-" ? MINUS_INFINITY : PLUS_INFINITY);
  const [digits, scale] = hex === undefined ? [decimal, exponent] : binary.toExponential().split("e");
  const number = toBuffer(sign === "-" ? sign + digits : digits);
  writeDecimal(key, number, 0, number.length, Number(scale));
};

export const byMonth: Ordering = (key, bytes, start, end) => {
  const first = skipBlanks(bytes, start, end);
  key.byte(MONTHS.indexOf(bytes.toString("latin1", first, Math.min(end, first + 3)).toUpperCase()) + 1);
};

/** Equal texts stay together, in an order that depends on `salt`. */
export function byChance(salt: number): Ordering {
  return (key, bytes, start, end) => {
    let hash = salt;
    for (let at = start; at <= end; at++) {
      hash = Math.imul(hash ^ (at < end ? bytes[at] : salt), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    for (let shift = 24; shift >= 0; shift -= 8) key.byte(hash >>> shift);
    key.text(bytes, start, end);
  };
}

/** The empty name, `.`, `..` and hidden names come first. File suffixes count only between names otherwise equal. */
export const byVersion: Ordering = (key, bytes, start, end) => {
  const length = end - start;
  const hidden = length > 0 && bytes[start] === POINT;
  const onlyDots = hidden && length <= 2 && bytes[end - 1] === POINT;
  key.byte(length === 0 || onlyDots ? length : hidden ? 3 : 4);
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
function writeVersion(key: KeyWriter, bytes: Buffer, start: number, end: number): void {
  const endOfText = 2;
  let at = start;
  do {
    for (; at < end && !isDigit(bytes[at]); at++) {
      if (bytes[at] !== TILDE && !isLetter(bytes[at])) key.byte(0xff);
      key.byte(bytes[at] === TILDE ? 1 : bytes[at]);
    }
    key.byte(endOfText);
    while (at < end && bytes[at] === ZERO) at++;
    const last = skipDigits(bytes, at, end);
    key.integer(last - at);
    while (at < last) key.byte(bytes[at++]);
  } while (at < end);
  key.byte(endOfText);
}
