import type { Bytes } from "../base/bytes.ts";

/** One `%` conversion of C's printf. */
export interface Conversion {
  /** Any of `-+ #0'`. */
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

/** A conversion as it is written, where `*` leaves the width or the precision to an argument. */
export interface WrittenConversion extends Omit<Conversion, "width" | "precision"> {
  readonly width: number | "*";
  readonly precision: number | "*" | undefined;
  /** Just past the letter, which is "" if the format ends first. */
  readonly end: number;
}

const CONVERSION = /([-+ #0']*)(\*|\d*)(?:\.(\*|-?\d*))?[hjlLtz]*(.?)/sy;

/** Reads the conversion whose flags begin at `at`, just past the `%`. */
export function scanConversion(format: Bytes, at: number): WrittenConversion {
  CONVERSION.lastIndex = at;
  const [whole, flags, width, precision, letter] = CONVERSION.exec(format) as RegExpExecArray;
  return {
    flags,
    width: width === "*" ? width : Number(width),
    precision: precision === "*" || precision === undefined ? precision : Number(precision),
    letter,
    end: at + whole.length,
  };
}

/** Fills in each `*` from `next`. A negative width aligns left, and a negative precision is none. */
export function resolveConversion(written: WrittenConversion, next: () => number): Conversion {
  const width = written.width === "*" ? next() : written.width;
  const precision = written.precision === "*" ? next() : written.precision;
  return {
    flags: width < 0 ? `${written.flags}-` : written.flags,
    width: Math.abs(width),
    precision: precision !== undefined && precision >= 0 ? precision : undefined,
    letter: written.letter,
  };
}

/** Pads with spaces to the width. `length` is how wide the text counts as. */
export function pad({ flags, width }: Conversion, text: Bytes, length = text.length): Bytes {
  if (length >= width) return text;
  const spaces = " ".repeat(width - length);
  return flags.includes("-") ? text + spaces : spaces + text;
}

/** `%s`, counted in bytes. */
export function formatString(conversion: Conversion, text: Bytes): Bytes {
  return pad(conversion, text.slice(0, conversion.precision));
}

export function signOf({ flags }: Conversion, negative: boolean): string {
  return negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

/** Pads a number: the zeros that the `0` flag asks for go between its prefix and its digits. */
export function padNumber(conversion: Conversion, prefix: string, digits: string): Bytes {
  const { flags, width } = conversion;
  if (flags.includes("0") && !flags.includes("-")) return prefix + digits.padStart(width - prefix.length, "0");
  return pad(conversion, prefix + digits);
}

/** `%d %i %u %o %x %X`. The unsigned ones take a negative value modulo 2⁶⁴. A `number` must be a safe integer. */
export function formatInteger(conversion: Conversion, value: bigint | number): Bytes {
  const { flags, precision, letter } = conversion;
  if (letter === "d" && flags === "" && precision === undefined) return pad(conversion, String(value));
  const signed = letter === "d" || letter === "i";
  const hex = letter === "x" || letter === "X";
  const magnitude = value >= 0 ? value : signed ? -value : BigInt.asUintN(64, BigInt(value));
  let digits = magnitude.toString(hex ? 16 : letter === "o" ? 8 : 10);
  const zero = digits === "0";
  if (precision !== undefined) digits = (zero ? "" : digits).padStart(precision, "0");
  let prefix = signed ? signOf(conversion, value < 0) : "";
  if (flags.includes("#")) {
    if (letter === "o" && digits[0] !== "0") digits = `0${digits}`;
    if (hex && !zero) prefix = `0${letter}`;
  }
  if (letter === "X") digits = digits.toUpperCase();
  return precision === undefined ? padNumber(conversion, prefix, digits) : pad(conversion, prefix + digits);
}
