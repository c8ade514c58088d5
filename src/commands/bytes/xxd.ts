import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { OVERWRITE } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { commit, openDraft } from "../shared/draft.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { flag, type OptionValues, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { blocksOf, chunksUpTo, inUnits, skipBytes } from "./blocks.ts";
import { inDecimal } from "./notation.ts";
import { type DumpLayout, printDump } from "./xxd-dump.ts";
import { revert, revertPlain } from "./xxd-revert.ts";

const OPTIONS = {
  autoskip: flag("-a", "put one * for lines of NULs"),
  bits: flag("-b", "show binary digits"),
  capitals: flag("-C", "with -i: put the variable names in capitals"),
  columns: value("-c COLS", "bytes to a line: 16, or 12 with -i, 30 with -p, 6 with -b"),
  decimal: flag("-d", "show offsets in decimal"),
  littleEndian: flag("-e", "show each group as a little-endian word"),
  group: value("-g BYTES", "bytes to a group: 2, or 4 with -e, 1 with -b"),
  include: flag("-i", "print a C array"),
  length: value("-l LENGTH", "stop after LENGTH bytes"),
  name: value("-n NAME", "with -i: the name of the variable"),
  offset: value("-o OFFSET", "add OFFSET to the offsets shown"),
  plain: flag("-p", "print bare digits (also -ps)"),
  revert: flag("-r", "turn a dump back into bytes, patching OUTPUT in place"),
  seek: value("-s [-]OFFSET", "start at OFFSET, or so far before the end; with -r, add it to the offsets"),
  upper: flag("-u", "use capital digits"),
};
type Options = OptionValues<typeof OPTIONS>;

const USUAL_COLUMNS = { hex: 16, littleEndian: 16, bits: 6, include: 12, plain: 30 };
const MOST_COLUMNS = 256;
const LONG_NAMES = /^-(cols|groupsize|group|len|name|offset|seek|skip)$/;

export const xxd = utility({
  usage: "[OPTION]... [INPUT [OUTPUT]]",
  summary: "Make a hex dump, or turn one back into bytes.",
  follows: "xxd 2022-01-14",
  errorStatus: 3,
  options: OPTIONS,
  notes: "Differences:\n- There is no -E (EBCDIC).",
  rewrite: shortenOptions,
  stopAtOperand: true,
  async run(process, args) {
    const { options, operands } = args;
    requireOperands(operands, 0, 2);
    const [source = "-", target = "-"] = operands;
    const style = args.last("bits", "littleEndian", "include", "plain") ?? "hex";
    const columns = number(options.columns) || USUAL_COLUMNS[style];
    if (columns < 0 || (columns > MOST_COLUMNS && style !== "plain" && style !== "include")) {
      throw new Failure(`invalid number of columns (max. ${MOST_COLUMNS}).`);
    }
    const input = await explain(openOperand(process, source), source, 2);
    if (input.file.kind === "directory") throw new Failure("Is a directory", 2);
    const flags = { ...OVERWRITE, truncate: !options.revert };
    const output = target === "-" ? process.stdout : await explain(openDraft(process, target, flags), target, 3);
    if (options.revert) {
      if (style !== "hex" && style !== "plain") throw new Failure("Sorry, cannot revert this type of hexdump", 255);
      const base = number(options.seek);
      await (style === "plain" ? revertPlain(input, output, base) : revert(input, output, base, columns));
      return 0;
    }
    const start = await seek(input, number(options.seek));
    const length = options.length === undefined || number(options.length) < 0 ? Infinity : number(options.length);
    const data = chunksUpTo(input, length);
    if (style === "include") {
      const name = options.name ?? (source === "-" ? undefined : source);
      await printArray(blocksOf(process, data, columns), output, name, options);
    } else if (style === "plain") await printPlain(process, data, output, columns, options);
    else await printDump(process, data, output, start + number(options.offset), layoutOf(style, columns, options));
    await commit(output);
    return 0;
  },
});

/** xxd takes one option to a word, and knows it by its first letter: `-ps`, `-revert`, `-cols 8`. */
function shortenOptions(args: readonly Bytes[]): Bytes[] {
  let isValue = false;
  return args.map((arg) => {
    const word = arg.replace(/^--(?!help$|version$)(?=.)/, "-");
    const wasValue = isValue;
    isValue = !wasValue && (/^-[cglnos]$/.test(word) || LONG_NAMES.test(word));
    if (wasValue) return arg;
    if (word === "-capitalize") return "-C";
    if (word === "-h") return "--help";
    if (word === "-v") return "--version";
    return isValue || /^-[abCdeipru]/.test(word) ? word.slice(0, 2) : word;
  });
}

/** As C's strtol reads it: 0 if there is no number. */
function number(text: Bytes | undefined): number {
  const [, minus, rest] = /^\+?(-?)(.*)/s.exec(text ?? "") ?? [];
  return (minus ? -1 : 1) * Number.parseInt(inDecimal(rest), 10) || 0;
}

/** Gives the offset reached. */
async function seek(input: Input, offset: number): Promise<number> {
  const { file } = input;
  const target = offset < 0 && file.kind === "file" ? (await file.stat()).size + offset : offset;
  if (target >= 0 && ((await skipBytes(input, target)) === target || file.kind === "file")) return target;
  throw new Failure("Sorry, cannot seek.", 4);
}

function hexOf(block: Bytes, options: Options): Bytes {
  const hex = toBuffer(block).toString("hex");
  return options.upper ? hex.toUpperCase() : hex;
}

async function printPlain(
  process: Process,
  data: AsyncIterable<Bytes>,
  output: Output,
  columns: number,
  options: Options,
): Promise<void> {
  const oneLine = options.columns !== undefined && number(options.columns) === 0;
  process.system.memory.require(columns * 64);
  for await (const chunk of inUnits(data, columns)) {
    const digits = hexOf(chunk, options);
    let lines = "";
    for (let at = 0; at < digits.length; at += 2 * columns) lines += `${digits.slice(at, at + 2 * columns)}\n`;
    await output.write(oneLine ? digits : lines);
    await process.tick(chunk.length / columns);
  }
  if (oneLine) await output.write("\n");
}

async function printArray(
  blocks: AsyncIterable<Bytes>,
  output: Output,
  name: Bytes | undefined,
  options: Options,
): Promise<void> {
  const identifier = name?.replace(/\W/g, "_").replace(/^\d/, "__$&");
  const variable = (suffix: string): Bytes =>
    options.capitals ? (identifier + suffix).toUpperCase() : identifier + suffix;
  if (name !== undefined) await output.write(`unsigned char ${variable("")}[] = {\n`);
  let size = 0;
  for await (const block of blocks) {
    const items = hexOf(block, options).replace(/../g, options.upper ? ", 0X$&" : ", 0x$&");
    await output.write(`${size > 0 ? ",\n" : ""} ${items.slice(1)}`);
    size += block.length;
  }
  if (size > 0) await output.write("\n");
  if (name !== undefined) await output.write(`};\nunsigned int ${variable("_len")} = ${size};\n`);
}

function layoutOf(style: keyof typeof USUAL_COLUMNS, columns: number, options: Options): DumpLayout {
  const [bits, littleEndian] = [style === "bits", style === "littleEndian"];
  const usual = bits ? 1 : littleEndian ? 4 : 2;
  const group = Math.min(columns, options.group === undefined ? usual : Math.max(0, number(options.group)) || columns);
  if (littleEndian && group & (group - 1)) {
    throw new Failure("number of octets per group must be a power of 2 with -e.");
  }
  const { upper, decimal, autoskip } = options;
  return { columns, group, bits, littleEndian, upper, decimalOffsets: decimal, skipsNuls: autoskip };
}
