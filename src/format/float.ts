import type { Bytes } from "../base/bytes.ts";
import { type Conversion, pad, padNumber, signOf } from "./conversion.ts";
import { bitLength, divideScaled, fromDouble, type LongDouble, tenTo } from "./long-double.ts";

type Float = number | LongDouble;

/** The most digits that V8's own `toFixed` and `toExponential` give. */
const NATIVE_DIGITS = 100;
/** Every long double ends within this many decimal places. */
const EXACT_PLACES = 16500;

/** `%e %f %g %a` and their capitals, correctly rounded, of a double or a long double. */
export function formatFloat(conversion: Conversion, value: Float): Bytes {
  const { letter, precision } = conversion;
  const style = letter < "a" ? letter.toLowerCase() : letter;
  if (typeof value === "number" && !Number.isFinite(value)) return formatFloat(conversion, fromDouble(value));
  const sign = signOf(conversion, typeof value === "number" ? value < 0 || Object.is(value, -0) : value.negative);
  if (typeof value !== "number" && value.special) return pad(conversion, sign + cased(letter, value.special));
  const magnitude = typeof value === "number" ? Math.abs(value) : value;
  const keepPoint = conversion.flags.includes("#");
  if (style === "a")
    return padNumber(conversion, sign + cased(letter, "0x"), cased(letter, hexadecimal(value, precision, keepPoint)));
  const places = precision ?? 6;
  let digits: string;
  if (style === "f") digits = fixed(magnitude, places) + (keepPoint && places === 0 ? "." : "");
  else if (style === "e") digits = scientific(...significant(magnitude, places + 1), keepPoint);
  else digits = general(magnitude, places || 1, keepPoint);
  return padNumber(conversion, sign, cased(letter, digits));
}

function cased(letter: string, text: string): string {
  return letter < "a" ? text.toUpperCase() : text;
}

/** V8 rounds a value that lies exactly halfway upwards, where C rounds it to even. */
function mayBeHalfway(value: number, places: number): boolean {
  if (places < 0) return value % 5 === 0;
  const halves = value * (places < 30 ? 2 << places : 2 ** (places + 1));
  return Number.isInteger(halves) && !Number.isInteger(halves / 2);
}

/** The digits of value × 10^places, rounded to an integer. */
function scaledDigits(value: Float, places: number): string {
  const { mantissa, exponent } = typeof value === "number" ? fromDouble(value) : value;
  const exact = Math.min(places, EXACT_PLACES);
  const power = tenTo(Math.abs(exact));
  const scaled = exact < 0 ? divideScaled(mantissa, power, exponent) : divideScaled(mantissa * power, 1n, exponent);
  return scaled.toString() + "0".repeat(places - exact);
}

function fixed(value: Float, places: number): string {
  if (typeof value === "number" && value < 1e21 && places <= NATIVE_DIGITS && !mayBeHalfway(value, places)) {
    return value.toFixed(places);
  }
  const digits = scaledDigits(value, places).padStart(places + 1, "0");
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

/** The first `count` digits, and the power of ten of the first. */
function significant(value: Float, count: number): [string, number] {
  if (typeof value === "number" && count <= NATIVE_DIGITS) {
    const text = value.toExponential(count - 1);
    const mark = text.indexOf("e");
    const power = Number(text.slice(mark + 1));
    if (!mayBeHalfway(value, count - 1 - power)) return [text[0] + text.slice(2, mark), power];
  }
  const exact = typeof value === "number" ? fromDouble(value) : value;
  if (exact.mantissa === 0n) return ["0".repeat(count), 0];
  for (let power = Math.floor((bitLength(exact.mantissa) + exact.exponent - 1) * Math.log10(2)); ; power++) {
    const digits = scaledDigits(exact, count - 1 - power);
    if (digits.length <= count) return [digits, power];
  }
}

function withPoint(whole: string, fraction: string, keepPoint: boolean): string {
  return fraction !== "" || keepPoint ? `${whole}.${fraction}` : whole;
}

function scientific(digits: string, power: number, keepPoint: boolean): string {
  const exponent = String(Math.abs(power)).padStart(2, "0");
  return `${withPoint(digits[0], digits.slice(1), keepPoint)}e${power < 0 ? "-" : "+"}${exponent}`;
}

function general(value: Float, count: number, keepZeros: boolean): string {
  const [all, power] = significant(value, keepZeros ? count : Math.min(count, EXACT_PLACES));
  const digits = keepZeros ? all : trimZeros(all) || "0";
  if (power < -4 || power >= count) return scientific(digits, power, keepZeros);
  if (power < 0) return `0.${"0".repeat(-power - 1)}${digits}`;
  return withPoint(all.slice(0, power + 1), digits.slice(power + 1), keepZeros);
}

function trimZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return digits.slice(0, end);
}

/** As glibc has it: a double has one bit before the point, and a long double four. */
function hexadecimal(value: Float, precision: number | undefined, keepPoint: boolean): string {
  const { mantissa, exponent } = typeof value === "number" ? fromDouble(value) : value;
  const available = typeof value === "number" ? 13 : 15;
  const places = Math.min(precision ?? available, available);
  const rounded = divideScaled(mantissa, 1n, 4 * (places - available));
  const digits = rounded.toString(16).padStart(places + 1, "0");
  const power = mantissa === 0n ? 0 : exponent + 4 * (available + digits.length - places - 1);
  const fraction = digits.slice(1, places + 1);
  const shown = precision === undefined ? trimZeros(fraction) : fraction.padEnd(precision, "0");
  return `${withPoint(digits[0], shown, keepPoint)}p${power < 0 ? "" : "+"}${power}`;
}
