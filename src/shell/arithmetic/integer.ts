import type { Bytes } from "../../base/bytes.ts";

/** A 64-bit integer: a number wherever that is exact, and a bigint only beyond. So `===` compares two. */
export type Int = number | bigint;

const SAFE = BigInt(Number.MAX_SAFE_INTEGER);
const DECIMAL = /^[ \t\n\v\f\r]*([+-]?\d+)[ \t]*$/;

/** Wraps around, as C does. */
export function narrow(value: bigint): Int {
  const wrapped = BigInt.asIntN(64, value);
  return wrapped >= -SAFE && wrapped <= SAFE ? Number(wrapped) : wrapped;
}

/** The value of a short run of digits with no leading zero, which is what most variables hold; else -1. */
export function smallNatural(text: Bytes): number {
  const { length } = text;
  if (length === 0 || length > 15 || (length > 1 && text.charCodeAt(0) === 0x30)) return -1;
  let value = 0;
  for (let at = 0; at < length; at++) {
    const digit = text.charCodeAt(at) - 0x30;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

const UP_TO_999: readonly Bytes[] = Array.from({ length: 1000 }, (_, value) => String(value));
const THREE_DIGITS = UP_TO_999.map((text) => text.padStart(3, "0"));

/** `String` puts each new number in one of V8's caches, which costs more than the sum that made it. */
export function formatInt(value: Int): Bytes {
  if (typeof value !== "number" || value < 0 || value >= 1e12) return String(value);
  if (value < 1000) return UP_TO_999[value];
  const thousands = Math.floor(value / 1000);
  return formatInt(thousands) + THREE_DIGITS[value - thousands * 1000];
}

/** Reads a builtin's numeric argument: decimal, with an optional sign and blanks around it. */
export function parseDecimal(text: Bytes): Int | undefined {
  const small = smallNatural(text);
  if (small >= 0) return small;
  const digits = text.length < 1000 ? DECIMAL.exec(text)?.[1] : undefined;
  if (digits === undefined) return undefined;
  const value = BigInt(digits);
  return BigInt.asIntN(64, value) === value ? narrow(value) : undefined;
}

export function add(a: Int, b: Int): Int {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  return narrow(BigInt(a) + BigInt(b));
}

export function subtract(a: Int, b: Int): Int {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a - b)) return a - b;
  return narrow(BigInt(a) - BigInt(b));
}

// Adding 0 turns -0 into 0.

export function multiply(a: Int, b: Int): Int {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)) return a * b + 0;
  return narrow(BigInt(a) * BigInt(b));
}

// The remainder of two doubles takes a call into C, and that of two 32-bit integers one instruction.

export function divide(a: Int, b: Int): Int {
  if (fits32(a) && fits32(b)) return Math.trunc(a / b) + 0;
  return typeof a === "number" && typeof b === "number" ? (a - (a % b)) / b + 0 : narrow(BigInt(a) / BigInt(b));
}

export function remainder(a: Int, b: Int): Int {
  if (fits32(a) && fits32(b)) return ((a | 0) % (b | 0)) | 0;
  return typeof a === "number" && typeof b === "number" ? (a % b) + 0 : narrow(BigInt(a) % BigInt(b));
}

export function power(base: Int, exponent: Int): Int {
  let result: Int = 1;
  for (let left = BigInt(exponent), factor = base; left > 0n; left >>= 1n, factor = multiply(factor, factor)) {
    if (left & 1n) result = multiply(result, factor);
  }
  return result;
}

function fits32(value: Int): value is number {
  return typeof value === "number" && (value | 0) === value;
}

export function and(a: Int, b: Int): Int {
  // Such a mask leaves only low bits, and `&` gets those right for any safe integer.
  if (typeof a === "number" && fits32(b) && (b >= 0 || fits32(a))) return a & b;
  return narrow(BigInt(a) & BigInt(b));
}

export function or(a: Int, b: Int): Int {
  return fits32(a) && fits32(b) ? a | b : narrow(BigInt(a) | BigInt(b));
}

export function xor(a: Int, b: Int): Int {
  return fits32(a) && fits32(b) ? a ^ b : narrow(BigInt(a) ^ BigInt(b));
}

// The processor uses only the low six bits of a shift count.

export function shiftLeft(a: Int, b: Int): Int {
  const count = Number(and(b, 63));
  return count < 32 ? multiply(a, 2 ** count) : narrow(BigInt(a) << BigInt(count));
}

export function shiftRight(a: Int, b: Int): Int {
  const count = Number(and(b, 63));
  return typeof a === "number" ? Math.floor(a / 2 ** count) : narrow(a >> BigInt(count));
}
