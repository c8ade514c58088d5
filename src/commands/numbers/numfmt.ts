import { type Bytes, countChars } from "../../base/bytes.ts";
import { pad, padNumber } from "../../format/conversion.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { lineChunks, splitLines } from "../shared/inputs.ts";
import { choose, flag, type OptionValues, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { convert, ROUNDINGS, SCALES, type Scaling, Unconvertible } from "./scaling.ts";

const OPTIONS = {
  delimiter: value("-d, --delimiter=CHAR", "fields are separated by CHAR, not by blanks"),
  field: value("--field=LIST", "convert these fields (N, N-M, N-, -M or -), not the first"),
  format: value("--format=FORMAT", "lay out each number by a printf FORMAT with one %f"),
  from: value("--from=SCALE", "read suffixes: none, auto, si (K is 1000), iec (1024) or iec-i (Ki)"),
  fromUnit: value("--from-unit=SIZE", "the input counts units of SIZE"),
  grouping: flag("--grouping", "group digits as the locale does, which is not at all"),
  header: value("--header[=LINES]", "pass on the first line, or LINES of them, as they are"),
  invalid: value("--invalid=MODE", "at a bad number: abort, fail, warn or ignore"),
  padding: value("--padding=WIDTH", "pad to WIDTH; if it is negative, on the right"),
  round: value("--round=METHOD", "up, down, from-zero (the default), towards-zero or nearest"),
  suffix: value("--suffix=TEXT", "add TEXT to each number, and allow it in the input"),
  to: value("--to=SCALE", "write suffixes: none, si, iec or iec-i"),
  toUnit: value("--to-unit=SIZE", "the output counts units of SIZE"),
  zero: flag("-z, --zero-terminated", "lines end with NUL, not newline"),
};

type Options = OptionValues<typeof OPTIONS>;

interface Layout {
  readonly before: Bytes;
  readonly after: Bytes;
  readonly zeroWidth: number;
  /** Negative to align left. */
  readonly width: number;
  readonly precision: number | undefined;
}

const INVALID_STATUS = 2;

export const numfmt = utility({
  usage: "[OPTION]... [NUMBER]...",
  summary: "Convert numbers to and from forms such as 1.5K. Without a NUMBER, convert those in the input.",
  options: OPTIONS,
  notes: "Differences:\n- There is no --debug.",
  async run(process, { options, operands }) {
    const converter = new LineConverter(process, options);
    const end = options.zero ? "\0" : "\n";
    for (const operand of operands) await converter.print(operand, end);
    let headers = options.header === undefined ? 0 : requireHeader(options.header || "1");
    for await (const chunk of operands.length > 0 ? [] : lineChunks(process.stdin, end)) {
      const lines = splitLines(chunk, end);
      for (const [index, line] of lines.entries()) {
        const terminator = index < lines.length - 1 || chunk.endsWith(end) ? end : "";
        await (headers-- > 0 ? process.stdout.write(line + terminator) : converter.print(line, terminator));
      }
    }
    return converter.status;
  },
});

class LineConverter {
  status = 0;
  readonly #process: Process;
  readonly #options: Options;
  readonly #layout: Layout;
  readonly #scaling: Scaling;
  readonly #ranges: readonly number[][];
  readonly #onInvalid: string;

  constructor(process: Process, options: Options) {
    if ((options.delimiter ?? "").length > 1) throw new Failure("the delimiter must be a single character");
    if (options.grouping && options.format !== undefined)
      throw new Failure("--grouping cannot be combined with --format");
    this.#process = process;
    this.#options = options;
    this.#layout = parseLayout(options.format ?? "%f", options.padding);
    this.#ranges = parseRanges(options.field ?? "1");
    this.#onInvalid = choose("--invalid", options.invalid ?? "abort", ["abort", "fail", "warn", "ignore"]);
    this.#scaling = {
      from: choose("--from", options.from ?? "none", ["none", "auto", "si", "iec", "iec-i"]),
      to: choose("--to", options.to ?? "none", SCALES),
      fromUnit: parseUnit(options.fromUnit ?? "1"),
      toUnit: parseUnit(options.toUnit ?? "1"),
      rounding: choose("--round", options.round ?? "from-zero", ROUNDINGS),
      precision: this.#layout.precision,
    };
    if (options.grouping && this.#scaling.to !== "none") throw new Failure("grouping cannot be combined with --to");
    process.system.memory.require(Math.abs(this.#layout.width) + this.#layout.zeroWidth);
  }

  async print(line: Bytes, terminator: Bytes): Promise<void> {
    const process = this.#process;
    const delimiter = this.#options.delimiter === "" ? "\0" : this.#options.delimiter;
    for (let index = 0, start = 0; start <= line.length; index++) {
      const end = fieldEnd(line, start, delimiter);
      const field = line.slice(start, end);
      start = end + 1;
      const chosen = this.#ranges.some(([from, to]) => index + 1 >= from && index + 1 <= to);
      const text = chosen ? await this.#convert(field, index) : field;
      await process.stdout.write(text + (end < line.length ? (delimiter ?? " ") : terminator));
      await process.tick(4);
    }
  }

  async #convert(field: Bytes, index: number): Promise<Bytes> {
    const { suffix = "", delimiter } = this.#options;
    const { before, after, width, zeroWidth } = this.#layout;
    const bare =
      field.length > suffix.length && field.endsWith(suffix) ? field.slice(0, field.length - suffix.length) : field;
    const trimmed = bare.replace(/^[ \t]+/, "");
    try {
      const [, sign, digits, unit] = /^(-?)([\d.]*)(.*)$/.exec(convert(trimmed, this.#scaling)) ?? [];
      const conversion = { flags: "0", width: zeroWidth, precision: undefined, letter: "f" };
      const text = padNumber(conversion, sign, digits) + unit + suffix;
      const keepsWidth = delimiter === undefined && (index > 0 || trimmed !== bare);
      const room = {
        ...conversion,
        flags: width < 0 ? "-" : "",
        width: Math.abs(width) || (keepsWidth ? bare.length : 0),
      };
      return before + pad(room, text, countChars(text)) + after;
    } catch (error) {
      if (!(error instanceof Unconvertible)) throw error;
      if (this.#onInvalid === "abort") throw new Failure(error.message, INVALID_STATUS);
      if (this.#onInvalid !== "ignore") await this.#process.warn(error.message);
      if (this.#onInvalid === "fail") this.status = INVALID_STATUS;
      return bare;
    }
  }
}

/** With no delimiter, a field is blanks and then anything else, and one blank ends it. */
function fieldEnd(line: Bytes, start: number, delimiter: Bytes | undefined): number {
  const rest = line.slice(start);
  const length = delimiter ? rest.indexOf(delimiter) : (/^[ \t\n]*[^ \t\n]*/.exec(rest)?.[0].length ?? 0);
  return length < 0 ? line.length : start + length;
}

function requireHeader(text: Bytes): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new Failure(`invalid header value ${quoteValue(text)}`);
  return Number(text);
}

function parseUnit(text: Bytes): bigint {
  const [, digits, letter = "", binary] = /^(?=.)(0*[1-9]\d{0,18})?(?:([KMGTPEZY])(i)?)?$/.exec(text) ?? [];
  if (!digits && !letter) throw new Failure(`invalid unit size: ${quoteValue(text)}`);
  return BigInt(digits ?? 1) * (binary ? 1024n : 1000n) ** BigInt(" KMGTPEZY".indexOf(letter));
}

function parseRanges(list: Bytes): number[][] {
  return list.split(/[, \t]/).map((item) => {
    const [whole, from, dash, to] = /^(\d*)(-?)(\d*)$/.exec(item) ?? [];
    if (whole === undefined) throw new UsageError(`invalid field value ${quoteValue(item)}`);
    const range = dash ? [Number(from || 1), Number(to || Infinity)] : [Number(from), Number(from)];
    if (range[0] === 0) throw new UsageError("fields are numbered from 1");
    if (range[0] > range[1]) throw new UsageError("invalid decreasing range");
    return range;
  });
}

function parseLayout(format: Bytes, padding: Bytes | undefined): Layout {
  if (padding !== undefined && !/^[-+]?0*[1-9]\d*$/.test(padding))
    throw new Failure(`invalid padding value ${quoteValue(padding)}`);
  const shown = quoteValue(format);
  const match = /^((?:[^%]|%%)*)%(?!%)([ '0]*)(-?\d+)?(?:\.(\d{0,4}))?(.?)(.*)$/s.exec(format);
  if (!match) throw new Failure(`format ${shown} has no % directive`);
  const [, before, flags, size = "0", places, letter, after] = match;
  if (letter === "") throw new Failure(`format ${shown} ends in %`);
  if (letter !== "f") throw new Failure(`invalid format ${shown}, directive must be %[0]['][-][N][.][N]f`);
  if (after.replaceAll("%%", "").includes("%")) throw new Failure(`format ${shown} has too many % directives`);
  const zeroWidth = flags.includes("0") ? Math.max(0, Number(size)) : 0;
  const width = (zeroWidth === 0 && Number(size)) || Number(padding ?? 0);
  return { before, after, zeroWidth, width, precision: places === undefined ? undefined : Number(places) };
}
