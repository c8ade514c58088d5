import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { resolveConversion, scanConversion } from "../../format/conversion.ts";
import { formatFloat } from "../../format/float.ts";
import { add, fromInteger, type LongDouble, multiply, scanLongDouble } from "../../format/long-double.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { Decimal } from "./decimal.ts";

interface Operand {
  /** Undefined for an infinity. */
  readonly exact: Decimal | undefined;
  readonly binary: LongDouble;
  /** How wide it was written, up to the point. */
  readonly wholeWidth: number;
}

/** Gives the term at an index: its text, or a safe integer. */
type Terms = (index: number) => Bytes | number;
type Render = (term: LongDouble | number) => Bytes;

const BATCH_TERMS = 1024;
const DECIMAL = /^\s*\+?(-?\d*)\.?(\d*)(?:e([-+]?\d+))?$/i;
const MOST_PLACES = 5000;

export const seq = utility({
  usage: "[OPTION]... [FIRST [STEP]] LAST",
  summary: "Print the numbers from FIRST to LAST, STEP apart. FIRST and STEP are 1 unless given.",
  options: {
    format: value("-f, --format=FORMAT", "print each with a floating-point printf FORMAT"),
    separator: value("-s, --separator=STRING", "put STRING between the numbers, in place of a newline"),
    equalWidth: flag("-w, --equal-width", "pad with zeros to one width"),
  },
  notes: "Differences:\n- Without -f the arithmetic is exact at any size.\n- -0 is printed as 0.",
  stopAtOperand: true,
  rewrite(args) {
    const takesValue = /^(?:-w*[fs]|--[fs][a-z]*)$/;
    const first = args.findIndex((arg, at) => !takesValue.test(args[at - 1]) && /^(?:-[\d.]|--$|[^-])/.test(arg));
    return first < 0 || args[first] === "--" ? args : args.toSpliced(first, 0, "--");
  },
  async run(process, { options, operands }) {
    if (operands.length === 0) throw new UsageError("missing operand");
    if (operands.length > 3) throw new UsageError(`extra operand ${quoteValue(operands[3])}`);
    const render = options.format === undefined ? undefined : parseFormat(process, options.format);
    if (render && options.equalWidth) {
      throw new UsageError("format string may not be specified when printing equal width strings");
    }
    const words = [operands.length > 1 ? operands[0] : "1", operands.length > 2 ? operands[1] : "1"];
    const [first, step, last] = [...words, operands[operands.length - 1]].map(parseOperand);
    if (step.exact?.isZero) throw new UsageError(`invalid Zero increment value: ${quoteValue(operands[1])}`);
    if (!first.exact || !step.exact) throw new Failure("only the last number may be infinite");
    const endless = last.binary.negative === step.binary.negative ? Infinity : 0;
    const count = last.exact ? countTerms(first.exact, step.exact, last.exact) : endless;
    const plain = decimalTerms(first.exact, step.exact, count);
    const formatted = render && formattedTerms(render, plain, first.binary, step.binary);
    const terms = formatted ?? (options.equalWidth ? padded(plain, first, step, last) : plain);
    await print(process, terms, count, options.separator ?? "\n");
    return 0;
  },
});

function parseOperand(text: Bytes): Operand {
  const { value: binary, length, outOfRange } = scanLongDouble(text);
  if (length === 0 || length < text.length || outOfRange) {
    throw new UsageError(`invalid floating point argument: ${quoteValue(text)}`);
  }
  if (binary.special === "nan")
    throw new UsageError(`invalid ${quoteValue("not-a-number")} argument: ${quoteValue(text)}`);
  if (binary.special) return { exact: undefined, binary, wholeWidth: 0 };
  const match = DECIMAL.exec(text);
  if (!match) return parseOperand(formatFloat({ flags: "", width: 0, precision: 40, letter: "g" }, binary));
  const [, whole, fraction, power] = match;
  const scale = Math.max(-MOST_PLACES, Math.min(MOST_PLACES, fraction.length - Number(power ?? 0)));
  const exact = new Decimal(BigInt(whole + fraction), scale).rescale(Math.max(0, scale));
  return { exact, binary, wholeWidth: Math.max(power ? 0 : whole.length, exact.toFixed().split(".")[0].length) };
}

function countTerms(first: Decimal, step: Decimal, last: Decimal): number {
  const distance = last.minus(first);
  return !distance.isZero && distance.negative !== step.negative ? 0 : Number(distance.dividedBy(step, 0).units) + 1;
}

function decimalTerms(first: Decimal, step: Decimal, count: number): Terms {
  const scale = Math.max(first.scale, step.scale);
  const [start, stride] = [first, step].map((number) => number.rescale(scale).units);
  const [from, by] = [Number(start), Number(stride)];
  // No run lasts for 2^40 terms.
  if (scale === 0 && Number.isSafeInteger(Math.abs(from) + Math.abs(by) * Math.min(count, 2 ** 40))) {
    return (index) => from + by * index;
  }
  return (index) => new Decimal(start + stride * BigInt(index), scale).toFixed();
}

/** GNU seq computes in long doubles. A safe integer has the same value as its long double, and is quicker to print. */
function formattedTerms(render: Render, plain: Terms, first: LongDouble, step: LongDouble): Terms {
  if (typeof plain(0) === "number") return (index) => render(Number(plain(index)));
  return (index) => render(add(first, multiply(step, fromInteger(BigInt(index)))));
}

function padded(terms: Terms, first: Operand, step: Operand, last: Operand): Terms {
  const places = Math.max(first.exact?.scale ?? 0, step.exact?.scale ?? 0);
  const width = Math.max(first.wholeWidth, last.wholeWidth) + (places > 0 ? places + 1 : 0);
  return (index) => {
    const text = String(terms(index));
    return text[0] === "-" ? `-${text.slice(1).padStart(width - 1, "0")}` : text.padStart(width, "0");
  };
}

function parseFormat(process: Process, format: Bytes): Render {
  const fail = (problem: Bytes): never => {
    throw new Failure(`format ${quoteValue(format)} ${problem}`);
  };
  const literal = (text: Bytes): Bytes => /^(?:[^%]|%%)*/.exec(text)?.[0] ?? "";
  const before = literal(format);
  if (before === format) fail("has no % directive");
  const written = scanConversion(format, before.length + 1);
  if (written.letter === "") fail("ends in %");
  if (!"aAeEfFgG".includes(written.letter)) fail(`has unknown %${written.letter} directive`);
  const after = format.slice(written.end);
  if (literal(after) !== after) fail("has too many % directives");
  const conversion = resolveConversion(written, () => fail("has unknown %* directive"));
  process.system.memory.require(conversion.width + (conversion.precision ?? 0));
  const [prefix, suffix] = [before, after].map((text) => text.replaceAll("%%", "%"));
  // Only %a tells a double from a long double of the same value.
  const showsBits = /a/i.test(written.letter);
  return (term) => {
    const number = showsBits && typeof term === "number" ? fromInteger(BigInt(term)) : term;
    return prefix + formatFloat(conversion, number) + suffix;
  };
}

async function print(process: Process, terms: Terms, count: number, separator: Bytes): Promise<void> {
  const out = new ByteBuffer();
  for (let index = 0; index < count; ) {
    index = addTerms(out, terms, index, Math.min(count, index + BATCH_TERMS), separator);
    if (index === count) out.add("\n");
    await (process.stdout.write(out.take()) ?? process.tick(BATCH_TERMS));
  }
}

/** Gives the index at which it stopped. */
function addTerms(out: ByteBuffer, terms: Terms, first: number, end: number, separator: Bytes): number {
  let index = first;
  for (; index < end && out.length < CHUNK_SIZE; index++) {
    const term = terms(index);
    if (index > 0) out.add(separator);
    if (typeof term === "number") out.addInteger(term);
    else out.add(term);
  }
  return index;
}
