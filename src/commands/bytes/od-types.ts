import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import { formatFloat } from "../../format/float.ts";
import { Failure } from "../../kernel/unwind.ts";
import { quoteValue } from "../shared/options.ts";
import { controlName, dotted, escapedByte, integerAt } from "./notation.ts";

/** One way of showing the bytes: one line of output for each block. */
export interface FieldType {
  readonly size: number;
  readonly width: number;
  readonly showsText: boolean;
  show(bytes: Buffer, at: number): Bytes;
}

const NAMED_SIZES: Readonly<Record<string, number>> = { C: 1, S: 2, I: 4, L: 8, F: 4, D: 8 };
const RADIXES: Readonly<Record<string, number>> = { d: 10, u: 10, o: 8, x: 16 };

export function parseTypes(text: Bytes): FieldType[] {
  return Array.from(text.matchAll(/(?:([ac])|([doux])([CSIL]|\d*)|f([FDL]|\d*))(z?)|(.)/gs), (match) => {
    const [, character, integer, integerSize, floatSize, z, stray] = match;
    if (stray !== undefined) throw new Failure(`invalid character '${stray}' in type string ${quoteValue(text)}`);
    const showsText = z !== "";
    if (character) {
      const show = character === "c" ? escapedByte : namedByte;
      return { size: 1, width: 3, showsText, show: (bytes, at) => show(bytes[at]) };
    }
    const written = integer ? integerSize || "I" : floatSize.replace("L", "16") || "D";
    const size = NAMED_SIZES[written] ?? Number(written);
    if (!(integer ? [1, 2, 4, 8] : [4, 8]).includes(size)) {
      const lacking = `${size}-byte ${integer ? "integral" : "floating point"} type`;
      throw new Failure(`invalid type string ${quoteValue(text)};\nthis system doesn't provide a ${lacking}`);
    }
    return { size, showsText, ...(integer ? integerType(integer, size) : floatType(size)) };
  });
}

function namedByte(byte: number): Bytes {
  const low = byte & 0x7f;
  return low === 0x20 ? "sp" : (controlName(low) ?? String.fromCharCode(low));
}

function integerType(letter: string, size: number): Pick<FieldType, "width" | "show"> {
  const radix = RADIXES[letter];
  const signed = letter === "d";
  const width = (signed ? -(1n << BigInt(8 * size - 1)) : (1n << BigInt(8 * size)) - 1n).toString(radix).length;
  const digits = radix === 10 ? 0 : width;
  return { width, show: (bytes, at) => integerAt(bytes, at, size, signed).toString(radix).padStart(digits, "0") };
}

/** With the fewest digits that read back as the same number. */
function floatType(size: number): Pick<FieldType, "width" | "show"> {
  const [width, usualDigits, smallestNormal] = size === 4 ? [15, 6, 2 ** -126] : [24, 15, 2 ** -1022];
  const round = size === 4 ? Math.fround : Number;
  return {
    width,
    show(bytes, at) {
      const number = size === 4 ? bytes.readFloatLE(at) : bytes.readDoubleLE(at);
      if (Number.isNaN(number)) return bytes[at + size - 1] & 0x80 ? "-nan" : "nan";
      let precision = Math.abs(number) < smallestNormal ? 1 : usualDigits;
      while (round(Number(number.toPrecision(precision))) !== number) precision++;
      return formatFloat({ flags: "", width: 0, precision, letter: "g" }, number);
    },
  };
}

/** Gives the lines for a block, one for each type, with their fields aligned to each other. */
export function blockFormatter(
  types: readonly FieldType[],
  size: number,
  bigEndian: boolean,
): (block: Bytes) => Bytes[] {
  const lineWidth = types.reduce((widest, type) => Math.max(widest, ((type.width + 1) * size) / type.size), 0);
  const bytes = Buffer.alloc(size);
  const line = (type: FieldType, block: Bytes): Bytes => {
    bytes.fill(0, bytes.write(block, "latin1"));
    const fields = size / type.size;
    const used = Math.ceil(block.length / type.size);
    const slack = lineWidth - type.width * fields;
    const slackAfter = (field: number): number => Math.floor((slack * (fields - field)) / fields);
    let text = "";
    for (let field = 0; field < used; field++) {
      const at = field * type.size;
      if (bigEndian) bytes.subarray(at, at + type.size).reverse();
      text += type.show(bytes, at).padStart(type.width + slackAfter(field) - slackAfter(field + 1));
    }
    return type.showsText ? `${text.padEnd(lineWidth)}  >${dotted(block)}<` : text;
  };
  return (block) => types.map((type) => line(type, block));
}
