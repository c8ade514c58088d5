import type { Bytes } from "../../base/bytes.ts";
import { bitLength, tenTo } from "../../format/long-double.ts";
import { Decimal } from "../numbers/decimal.ts";

/** Abandons the line that is running. */
export class RuntimeError {
  readonly message: Bytes;

  constructor(message: Bytes) {
    this.message = message;
  }
}

export const ZERO = new Decimal(0n);
export const ONE = new Decimal(1n);

/** One step of arithmetic cannot be interrupted, so this bounds how long it holds the event loop. */
export const MOST_DIGITS = 100_000;
const TOO_LARGE = 1n << BigInt(Math.ceil(MOST_DIGITS * Math.log2(10)));

function tooLong(): never {
  throw new RuntimeError(`Number has more than ${MOST_DIGITS} digits`);
}

export function bounded(number: Decimal): Decimal {
  return number.scale > MOST_DIGITS || number.magnitude >= TOO_LARGE ? tooLong() : number;
}

export function toInteger(number: Decimal): number {
  return Number(number.rescale(0).units);
}

export function truth(holds: boolean): Decimal {
  return holds ? ONE : ZERO;
}

export type Operation = (a: Decimal, b: Decimal, scale: number) => Decimal;

const relation =
  (holds: (difference: bigint) => boolean): Operation =>
  (a, b) =>
    truth(holds(a.minus(b).units));

export const OPERATIONS: Readonly<Record<string, Operation>> = {
  "+": (a, b) => a.plus(b),
  "-": (a, b) => a.minus(b),
  "*": (a, b, scale) => a.times(b).rescale(Math.min(a.scale + b.scale, Math.max(scale, a.scale, b.scale))),
  "/": (a, b, scale) => divide(a, b, scale, "Divide"),
  "%": (a, b, scale) => a.minus(divide(a, b, scale, "Modulo").times(b)),
  "^": power,
  "<": relation((difference) => difference < 0n),
  "<=": relation((difference) => difference <= 0n),
  "==": relation((difference) => difference === 0n),
  "!=": relation((difference) => difference !== 0n),
  ">=": relation((difference) => difference >= 0n),
  ">": relation((difference) => difference > 0n),
};

function divide(a: Decimal, b: Decimal, scale: number, verb: string): Decimal {
  if (b.isZero) throw new RuntimeError(`${verb} by zero`);
  return scale > MOST_DIGITS ? tooLong() : a.dividedBy(b, scale);
}

function power(base: Decimal, exponent: Decimal, scale: number): Decimal {
  const signed = toInteger(exponent);
  const count = Math.abs(signed);
  if (count >= 2 ** 63) throw new RuntimeError("exponent too large in raise");
  // The exact power is cut down afterwards, so it may be longer than a result.
  if (Math.max((bitLength(base.magnitude) - 1) * Math.log10(2), base.scale) * count > 4 * MOST_DIGITS) tooLong();
  const exact = new Decimal(base.units ** exponent.rescale(0).magnitude, base.scale * count);
  if (signed < 0) return divide(ONE, exact, scale, "Divide");
  return exact.rescale(Math.min(exact.scale, Math.max(scale, base.scale)));
}

export function squareRoot(number: Decimal, scale: number): Decimal {
  if (number.negative) throw new RuntimeError("Square root of a negative number");
  if (number.isZero || number.minus(ONE).isZero) return truth(!number.isZero);
  const places = Math.max(scale, number.scale);
  return places > MOST_DIGITS ? tooLong() : new Decimal(integerRoot(number.rescale(2 * places).units), places);
}

/** The root of the upper half of the bits is a guess so good that a step or two of Newton's method ends it. */
function integerRoot(value: bigint): bigint {
  const shift = BigInt(bitLength(value) >> 2);
  let root =
    shift < 8n ? BigInt(Math.ceil(Math.sqrt(Number(value)))) : (integerRoot(value >> (2n * shift)) + 1n) << shift;
  while (root * root > value) root = (root + value / root) >> 1n;
  return root;
}

export function digitCount(number: Decimal): number {
  return Math.max(number.scale, number.magnitude.toString().length);
}

/** A lone digit keeps its value in any base. Among others, one that is too great counts as the greatest. */
export function parseConstant(text: Bytes, base: number): Decimal {
  if (text.length > MOST_DIGITS) tooLong();
  const [written, fraction = ""] = text.split(".");
  if (base === 10 && !/[A-Z]/.test(text)) return new Decimal(BigInt(written + fraction), fraction.length);
  const whole = written.replace(/^0+/, "");
  const integer = (digits: string, greatest: number): bigint => {
    if (digits.length < 2) return BigInt(Math.min(Number.parseInt(digits || "0", 36), greatest));
    const half = digits.length >> 1;
    return (
      integer(digits.slice(0, -half), greatest) * BigInt(base) ** BigInt(half) + integer(digits.slice(-half), greatest)
    );
  };
  const part = new Decimal(integer(fraction, base - 1)).dividedBy(
    new Decimal(BigInt(base) ** BigInt(fraction.length)),
    fraction.length,
  );
  return new Decimal(integer(whole, whole.length === 1 && fraction === "" ? 35 : base - 1)).plus(part);
}

export function formatNumber(number: Decimal, base: number): Bytes {
  if (number.isZero) return "0";
  if (base === 10) return number.toFixed().replace(/^(-?)0/, "$1");
  const one = tenTo(number.scale);
  const whole = number.magnitude / one;
  const wholePlaces = Math.ceil(bitLength(whole) / Math.log2(base));
  const text = (number.negative ? "-" : "") + digitsOf(whole, base, wholePlaces).replace(/^(?:0| 0+\b)+/, "");
  if (number.scale === 0) return text;
  const places = Math.ceil(number.scale / Math.log10(base) - 1e-9);
  return `${text}.${digitsOf(((number.magnitude % one) * BigInt(base) ** BigInt(places)) / one, base, places).trimStart()}`;
}

/** Exactly `count` digits. Above base 16, each is a space and a decimal number. */
function digitsOf(value: bigint, base: number, count: number): string {
  if (count === 0) return "";
  if (base <= 16) return value.toString(base).toUpperCase().padStart(count, "0");
  if (count === 1) return ` ${value.toString().padStart(String(base - 1).length, "0")}`;
  const lower = count >> 1;
  const unit = BigInt(base) ** BigInt(lower);
  return digitsOf(value / unit, base, count - lower) + digitsOf(value % unit, base, lower);
}
