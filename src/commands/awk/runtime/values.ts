import type { Bytes } from "../../../base/bytes.ts";

/** A fatal error. It is reported with the place in the program and in the input. */
export class AwkError {
  readonly message: Bytes;

  constructor(message: Bytes) {
    this.message = message;
  }
}

/** Text that came from input, and so compares as a number if it looks like one. */
export class StrNum {
  readonly text: Bytes;

  constructor(text: Bytes) {
    this.text = text;
  }

  get numeric(): boolean {
    const { text } = this;
    return text !== "" && text.charCodeAt(0) <= NINE && (plainNumber(text) >= 0 || WHOLE_NUMBER.test(text));
  }
}

class Unset extends StrNum {
  override get numeric(): boolean {
    return true;
  }
}

/** The value of `@/…/`. It acts as its source, and `typeof` tells it apart. */
export class RegexValue extends StrNum {
  override get numeric(): boolean {
    return false;
  }
}

/** Like `parseNumber`, but it also reads hexadecimal and octal. */
export function fromAnyBase(text: Bytes): number {
  const [, hex, octal] = /^[ \t]*(?:0[xX]([\da-fA-F]+)|0([0-7]+)(?![\d.eE]))/.exec(text) ?? [];
  return hex ? Number.parseInt(hex, 16) : octal ? Number.parseInt(octal, 8) : parseNumber(text);
}

export type Value = number | Bytes | StrNum;

/** What a variable holds before it is assigned: both "" and 0. */
export const UNSET: Value = new Unset("");

/** A field past the last. Unlike an unset variable, it does not equal 0. */
export const NO_FIELD = new StrNum("");

const ZERO = 0x30;
const NINE = 0x39;
const POINT = 0x2e;
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS }, (_, power) => Number(`1e${power}`));
const DECIMAL = String.raw`^[ \t-\r]*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?`;
const NUMBER_PREFIX = new RegExp(DECIMAL, "i");
const WHOLE_NUMBER = new RegExp(String.raw`(?:${DECIMAL}|^[-+](?:inf|nan))[ \t-\r]*$`, "i");

export function toNumber(value: Value): number {
  return typeof value === "number" ? value : parseNumber(typeof value === "string" ? value : value.text);
}

/** The value of a text that is only a few digits, as most numbers are. Otherwise -1. */
export function plainInteger(text: Bytes): number {
  if (text.length > EXACT_DIGITS || text === "") return -1;
  let value = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < ZERO || code > NINE) return -1;
    value = value * 10 + code - ZERO;
  }
  return value;
}

/** The same for digits with a point among them. They and the power of ten are exact, so the quotient is rounded right. */
function plainNumber(text: Bytes): number {
  const end = text.length;
  if (end > EXACT_DIGITS || end === 0) return -1;
  let value = 0;
  let point = -1;
  for (let at = 0; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code <= NINE) value = value * 10 + code - ZERO;
    else if (code === POINT && point < 0 && end > 1) point = at;
    else return -1;
  }
  return point < 0 ? value : value / POWERS_OF_TEN[end - 1 - point];
}

/** The number that the text begins with, or 0. */
export function parseNumber(text: Bytes): number {
  const value = plainNumber(text);
  if (value >= 0) return value;
  if (text === "" || text.charCodeAt(0) > NINE) return 0;
  const prefix = NUMBER_PREFIX.exec(text);
  if (prefix) return Number(prefix[0]);
  if (!WHOLE_NUMBER.test(text)) return 0;
  return /nan/i.test(text) ? Number.NaN : text[0] === "-" ? -Infinity : Infinity;
}

/** The value of a number, or of input that is a plain one. For anything else it gives NaN. */
export function plainValue(value: Value): number {
  if (typeof value === "number") return value;
  const number = typeof value === "string" || value instanceof RegexValue ? -1 : plainNumber(value.text);
  return number < 0 ? Number.NaN : number;
}

export function isNumeric(value: Value): boolean {
  return typeof value === "number" || (typeof value !== "string" && value.numeric);
}

export function isTrue(value: Value): boolean {
  if (typeof value === "number") return value !== 0;
  if (typeof value === "string") return value !== "";
  return value.numeric ? parseNumber(value.text) !== 0 : value.text !== "";
}

/** An integer with all its digits, an infinity or NaN. Any other number needs a format. */
export function plainNumberText(value: number): Bytes | undefined {
  if (Number.isSafeInteger(value)) return String(value);
  if (Number.isInteger(value)) return BigInt(value).toString();
  if (Number.isFinite(value)) return undefined;
  return Number.isNaN(value) ? "-nan" : value < 0 ? "-inf" : "+inf";
}
