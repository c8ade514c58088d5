import type { Bytes } from "../base/bytes.ts";

/** A binary floating-point number, held exactly: ± mantissa × 2^exponent. */
export interface LongDouble {
  readonly negative: boolean;
  readonly mantissa: bigint;
  readonly exponent: number;
  readonly special?: "inf" | "nan";
}

export interface ScannedLongDouble {
  readonly value: LongDouble;
  /** How much of the text was used; 0 if it does not begin with a number. */
  readonly length: number;
  readonly outOfRange: boolean;
}

// The 80-bit format of x86.
const MANTISSA_BITS = 64;
const LOWEST_EXPONENT = -16445;
const HIGHEST_EXPONENT = 16320;
/** Past these, a written exponent is out of range and further digits cannot change the rounding. */
const DECIMAL_RANGE = 5000;
const DECISIVE_DIGITS = 12000;

const NUMBER =
  /^[ \t-\r]*([-+]?)(?:0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([-+]?\d+))?|(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d+))?|(inf)(?:inity)?|nan(?:\(\w*\))?)/i;

/** C's strtold. */
export function scanLongDouble(text: Bytes): ScannedLongDouble {
  const match = NUMBER.exec(text);
  if (!match) return { value: fromDouble(0), length: 0, outOfRange: false };
  const [{ length }, sign, hex, hexFraction, power = "0", whole, fraction, tens = "0", infinite] = match;
  const negative = sign === "-";
  if (hex === undefined && whole === undefined) {
    const special = infinite ? "inf" : "nan";
    return { value: { negative, mantissa: 0n, exponent: 0, special }, length, outOfRange: false };
  }
  const digits = (hex === undefined ? whole + fraction : hex + hexFraction).replace(/^0+/, "");
  const kept = digits.slice(0, DECISIVE_DIGITS) || "0";
  const dropped = Math.max(0, digits.length - DECISIVE_DIGITS);
  const value =
    hex === undefined
      ? fromDecimal(negative, kept, Number(tens) - fraction.length + dropped)
      : nearest(negative, BigInt(`0x${kept}`), 1n, Number(power) + 4 * (dropped - hexFraction.length));
  return { value, length, outOfRange: digits !== "" && bitLength(value.mantissa) < MANTISSA_BITS };
}

function fromDecimal(negative: boolean, digits: string, tens: number): LongDouble {
  const scale = Math.max(-DECIMAL_RANGE - digits.length, Math.min(DECIMAL_RANGE, tens));
  const power = tenTo(Math.abs(scale));
  return scale < 0 ? nearest(negative, BigInt(digits), power, 0) : nearest(negative, BigInt(digits) * power, 1n, 0);
}

/** The long double nearest to ± numerator / denominator × 2^shift. */
export function nearest(negative: boolean, numerator: bigint, denominator: bigint, shift: number): LongDouble {
  const size = bitLength(numerator) - bitLength(denominator) + shift;
  if (numerator === 0n || size < LOWEST_EXPONENT - 2) return { negative, mantissa: 0n, exponent: 0 };
  for (let exponent = Math.max(LOWEST_EXPONENT, size - MANTISSA_BITS); exponent <= HIGHEST_EXPONENT; exponent++) {
    const mantissa = divideScaled(numerator, denominator, shift - exponent);
    if (bitLength(mantissa) <= MANTISSA_BITS) return { negative, mantissa, exponent };
  }
  return { negative, mantissa: 0n, exponent: 0, special: "inf" };
}

/** numerator / denominator × 2^shift, rounded half to even. */
export function divideScaled(numerator: bigint, denominator: bigint, shift: number): bigint {
  const top = shift > 0 ? numerator << BigInt(shift) : numerator;
  const bottom = shift < 0 ? denominator << BigInt(-shift) : denominator;
  if (bottom === 1n) return top;
  const quotient = top / bottom;
  const twiceLeft = (top - quotient * bottom) * 2n;
  return twiceLeft > bottom || (twiceLeft === bottom && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

export function bitLength(value: bigint): number {
  const rough = Number(value);
  if (rough < 2 ** 32) return 32 - Math.clz32(rough);
  // An estimate tells how many low bits can go, and the rest are counted exactly.
  const dropped = Math.floor(rough < Infinity ? Math.log2(rough) : value.toString(16).length * 4) - 16;
  return dropped + bitLength(value >> BigInt(dropped));
}

const POWERS_OF_TEN = Array.from({ length: 32 }, (_, power) => 10n ** BigInt(power));

export function tenTo(power: number): bigint {
  return POWERS_OF_TEN[power] ?? 10n ** BigInt(power);
}

export function fromDouble(value: number): LongDouble {
  const negative = value < 0 || Object.is(value, -0);
  if (!Number.isFinite(value)) {
    return { negative, mantissa: 0n, exponent: 0, special: Number.isNaN(value) ? "nan" : "inf" };
  }
  const [bits] = new BigUint64Array(Float64Array.of(Math.abs(value)).buffer);
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  return { negative, mantissa: biased === 0 ? fraction : fraction | (1n << 52n), exponent: Math.max(biased, 1) - 1075 };
}

function rounded(signedMantissa: bigint, exponent: number): LongDouble {
  return nearest(signedMantissa < 0n, signedMantissa < 0n ? -signedMantissa : signedMantissa, 1n, exponent);
}

function signed({ negative, mantissa }: LongDouble): bigint {
  return negative ? -mantissa : mantissa;
}

export function fromInteger(value: bigint): LongDouble {
  return rounded(value, 0);
}

/** Of finite numbers, as is `multiply`. */
export function add(a: LongDouble, b: LongDouble): LongDouble {
  const exponent = Math.min(a.exponent, b.exponent);
  return rounded((signed(a) << BigInt(a.exponent - exponent)) + (signed(b) << BigInt(b.exponent - exponent)), exponent);
}

export function multiply(a: LongDouble, b: LongDouble): LongDouble {
  return rounded(signed(a) * signed(b), a.exponent + b.exponent);
}
