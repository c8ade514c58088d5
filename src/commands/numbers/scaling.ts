import type { Bytes } from "../../base/bytes.ts";
import { formatFloat } from "../../format/float.ts";
import { divideScaled, nearest, tenTo } from "../../format/long-double.ts";
import { quoteValue } from "../shared/options.ts";
import { Decimal } from "./decimal.ts";

export const SCALES = ["none", "si", "iec", "iec-i"] as const;
export const ROUNDINGS = ["up", "down", "from-zero", "towards-zero", "nearest"] as const;

export interface Scaling {
  readonly from: (typeof SCALES)[number] | "auto";
  readonly to: (typeof SCALES)[number];
  readonly fromUnit: bigint;
  readonly toUnit: bigint;
  readonly rounding: (typeof ROUNDINGS)[number];
  readonly precision: number | undefined;
}

/** A number that cannot be converted. `--invalid` says what follows from that. */
export class Unconvertible {
  readonly message: Bytes;

  constructor(message: Bytes) {
    this.message = message;
  }
}

const LETTERS = "KMGTPEZY";
const MOST_DIGITS = 27;
const MOST_UNSCALED_DIGITS = 19;

export function convert(text: Bytes, scaling: Scaling): Bytes {
  const { number, places } = read(text, scaling.from);
  const top = number.units * scaling.fromUnit;
  const bottom = tenTo(number.scale) * scaling.toUnit;
  const precision = scaling.precision ?? places;
  const digits = (new Decimal(top).magnitude / bottom).toString().length;
  if (scaling.to === "none" ? digits + precision > MOST_UNSCALED_DIGITS : digits > MOST_DIGITS) {
    const value = nearest(top < 0n, new Decimal(top).magnitude, bottom, 0);
    throw tooLarge(formatFloat({ flags: "", width: 0, precision: undefined, letter: "g" }, value), scaling, precision);
  }
  return scaling.to === "none" ? round(top, bottom, precision, scaling).toFixed() : abbreviate(top, bottom, scaling);
}

function tooLarge(shown: Bytes, { to }: Scaling, precision: number): Unconvertible {
  if (to !== "none")
    return new Unconvertible(`value too large to be printed: '${shown}' (cannot handle values > 999Y)`);
  const [what, value] = precision > 0 ? ["value/precision", `${shown}/${precision}`] : ["value", shown];
  return new Unconvertible(`${what} too large to be printed: '${value}' (consider using --to)`);
}

function read(text: Bytes, from: Scaling["from"]): { number: Decimal; places: number } {
  const fail = (problem: Bytes, detail = ""): never => {
    throw new Unconvertible(`${problem}: ${quoteValue(text)}${detail}`);
  };
  const [, whole, fraction = "", rest] =
    /^(-?(?:\d+(?![\d.])|\d*(?=\.\d)))(?:\.(\d+))?[ \t]*(.*)$/s.exec(text) ?? fail("invalid number");
  if (whole.replace(/^-?0*/, "").length > MOST_DIGITS || fraction.length > MOST_DIGITS)
    fail("value too large to be converted");
  const number = new Decimal(BigInt(whole + fraction), fraction.length);
  const power = rest === "" ? 0 : LETTERS.indexOf(rest[0]) + 1 || fail("invalid suffix in input");
  if (power > 0 && from === "none") fail("rejecting suffix in input", " (consider using --from)");
  const marked = rest[1] === "i" && (from === "auto" || from === "iec-i");
  if (from === "iec-i" && !marked) fail("missing 'i' suffix in input", " (e.g Ki/Mi/Gi)");
  const extra = rest.slice(marked ? 2 : 1);
  if (extra !== "") throw new Unconvertible(`invalid suffix in input ${quoteValue(text)}: ${quoteValue(extra)}`);
  const base = marked || from === "iec" ? 1024n : 1000n;
  return { number: number.times(new Decimal(base ** BigInt(power))), places: power > 0 ? 0 : number.scale };
}

function round(top: bigint, bottom: bigint, places: number, { rounding }: Scaling): Decimal {
  const negative = top < 0n;
  const size = (negative ? -top : top) * tenTo(places);
  const outwards = rounding === "from-zero" || rounding === (negative ? "down" : "up");
  const units = (size + (rounding === "nearest" ? bottom / 2n : outwards ? bottom - 1n : 0n)) / bottom;
  return new Decimal(negative ? -units : units, places);
}

function abbreviate(top: bigint, bottom: bigint, scaling: Scaling): Bytes {
  const { to, precision } = scaling;
  const base = to === "si" ? 1000n : 1024n;
  const size = new Decimal(top).magnitude;
  let power = 0;
  let unit = bottom;
  for (; size >= unit * base; unit *= base) power++;
  const number = round(
    top,
    unit,
    precision === undefined ? Number(size < 10n * unit) : Math.min(3 * power, precision),
    scaling,
  );
  let one = tenTo(number.scale);
  if (number.magnitude >= base * one) {
    one *= base;
    power++;
  }
  const places = precision ?? Number(power > 0 && number.magnitude < 10n * one);
  const digits = new Decimal(divideScaled(number.magnitude * tenTo(places), one, 0), places).toFixed();
  return (number.negative ? "-" : "") + digits + (power > 0 ? LETTERS[power - 1] + (to === "iec-i" ? "i" : "") : "");
}
