const DIGITS = 20;
/** Numbers are fixed-point here, with this many bits after the point. */
const POINT = 200n;
const ONE = 1n << POINT;
const MANTISSA_BITS = 64;

/** Rounds as x86's long double does. */
function rounded(value: bigint): bigint {
  const excess = BigInt(value.toString(2).length - MANTISSA_BITS);
  if (excess <= 0n) return value;
  const isOdd = (value >> excess) & 1n;
  return ((value + (1n << (excess - 1n)) - 1n + isOdd) >> excess) << excess;
}

/**
 * A real as Debian's shell writes it in JSON and in SQL: with 20 digits, worked out in long doubles. It reads back as
 * the same number.
 */
export function exactReal(number: number): string {
  if (number < 0) return `-${exactReal(-number)}`;
  if (!Number.isFinite(number)) return "1e999";
  if (Number.isInteger(number) || number < 1e-4) return String(number).replace(/^\d+$/, "$&.0");
  let value = BigInt(number * 2 ** Number(POINT));
  let exponent = Math.max(0, String(value >> POINT).length - 1);
  value = rounded(value / 10n ** BigInt(exponent));
  for (; value < ONE; exponent--) value = rounded(value * 10n);
  value = rounded(value + (5n * ONE) / 10n ** BigInt(DIGITS));
  let digits = "0".repeat(Math.max(0, -exponent));
  for (let count = 0; count < DIGITS; count++) {
    digits += value >> POINT;
    value = rounded((value % ONE) * 10n);
  }
  const whole = Math.max(0, exponent) + 1;
  return `${digits.slice(0, whole)}.${digits.slice(whole).replace(/(?<=.)0+$/, "")}`;
}
