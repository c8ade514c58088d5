import type { Bytes } from "../../../base/bytes.ts";
import {
  type Conversion,
  formatInteger,
  pad,
  resolveConversion,
  scanConversion,
  type WrittenConversion,
} from "../../../format/conversion.ts";
import { formatFloat } from "../../../format/float.ts";
import type { Runtime } from "./runtime.ts";
import { AwkError, isNumeric, plainNumberText, toNumber, type Value } from "./values.ts";

interface Field extends WrittenConversion {
  /** The N of `%N$s`. */
  readonly position: number | undefined;
  /** The conversion, unless a `*` leaves it open. */
  readonly plain: Conversion | undefined;
}

export interface Format {
  readonly source: Bytes;
  readonly parts: readonly (Bytes | Field)[];
}

const POSITION = /[1-9]\d*(?=\$)/y;

export function parseFormat(source: Bytes): Format {
  const parts: (Bytes | Field)[] = [];
  let from = 0;
  for (let at = source.indexOf("%"); at >= 0; at = source.indexOf("%", from)) {
    if (at > from) parts.push(source.slice(from, at));
    POSITION.lastIndex = at + 1;
    const position = POSITION.exec(source)?.[0];
    const written = scanConversion(source, at + 1 + (position ? position.length + 1 : 0));
    from = written.end;
    if (/[cdiouxXeEfFgGaAs]/.test(written.letter)) parts.push(field(written, position));
    else parts.push(written.letter === "%" ? "%" : source.slice(at, from));
  }
  const styles = new Set(parts.flatMap((part) => (typeof part === "string" ? [] : part.position === undefined)));
  if (styles.size > 1) throw new AwkError("must use `count$' on all formats or none");
  return { source, parts: [...parts, source.slice(from)] };
}

function field(written: WrittenConversion, position: string | undefined): Field {
  const plain = written.width === "*" || written.precision === "*" ? undefined : resolveConversion(written, () => 0);
  return { ...written, plain, position: position ? Number(position) : undefined };
}

/** The arguments begin at `values[first]`. */
export function sprintf(runtime: Runtime, format: Format, values: readonly Value[], first: number): Bytes {
  let used = first;
  let text = "";
  const next = (field: Field): Value =>
    values[field.position ? first + field.position - 1 : used++] ?? runOut(format, field);
  for (const part of format.parts) {
    if (typeof part === "string") text += part;
    else {
      const conversion = part.plain ?? resolveConversion(part, () => Math.trunc(toNumber(next(part))));
      runtime.reserve(text.length + conversion.width + (conversion.precision ?? 0));
      text += convert(runtime, conversion, next(part));
    }
  }
  return text;
}

function runOut({ source }: Format, { end }: Field): never {
  const caret = `${" ".repeat(end - 1)}^ ran out for this one`;
  throw new AwkError(`not enough arguments to satisfy format string\n\t\`${source}'\n\t${caret}`);
}

function convert(runtime: Runtime, conversion: Conversion, value: Value): Bytes {
  const { letter, width, precision } = conversion;
  if (letter === "s") {
    const whole = runtime.text(value);
    const text = precision === undefined ? whole : whole.slice(0, runtime.characters.skip(whole, 0, precision));
    return width === 0 ? text : pad(conversion, text, runtime.characters.count(text));
  }
  if (letter === "c") return pad(conversion, character(runtime, value), 1);
  const number = runtime.number(value);
  if (!Number.isFinite(number)) return pad(conversion, plainNumberText(number) ?? "");
  if (!"diouxX".includes(letter)) return formatFloat(conversion, number);
  const integer = Math.trunc(number);
  if (Number.isSafeInteger(integer)) return formatInteger(conversion, integer);
  const fits = "di".includes(letter) || (integer >= -(2 ** 63) && integer < 2 ** 64);
  return fits ? formatInteger(conversion, BigInt(integer)) : formatFloat({ ...conversion, letter: "g" }, number);
}

function character(runtime: Runtime, value: Value): Bytes {
  if (isNumeric(value)) return runtime.characters.fromCode(Math.trunc(toNumber(value)));
  const text = runtime.text(value);
  return text.slice(0, runtime.characters.skip(text, 0, 1)) || "\0";
}
