import type { Bytes } from "../../base/bytes.ts";
import type { Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type Arguments, choose, flag, list, value } from "../shared/options.ts";
import { parseSize } from "../shared/sizes.ts";
import { utility } from "../shared/utility.ts";
import { blocksOf, repeatMarker, Stretch } from "./blocks.ts";
import { inDecimal } from "./notation.ts";
import { blockFormatter, parseTypes } from "./od-types.ts";

/** Each is named by the type that it stands for. */
const SHORTHANDS = {
  a: flag("-a", "named characters: -t a"),
  o1: flag("-b", "octal bytes: -t o1"),
  c: flag("-c", "characters and escapes: -t c"),
  u2: flag("-d", "unsigned shorts: -t u2"),
  u4: flag("-D", "unsigned ints: -t u4"),
  f4: flag("-f", "floats: -t fF"),
  f8: flag("-F, -e", "doubles: -t fD"),
  d4: flag("-i", "ints: -t dI"),
  d8: flag("-l, -I, -L", "longs: -t dL"),
  o2: flag("-o, -B", "octal shorts: -t o2"),
  o4: flag("-O", "octal ints: -t o4"),
  d2: flag("-s", "shorts: -t d2"),
  x2: flag("-x, -h", "hexadecimal shorts: -t x2"),
  x4: flag("-X, -H", "hexadecimal ints: -t x4"),
};
const OPTIONS = {
  radix: value("-A, --address-radix=RADIX", "show offsets as d, o or x, or n for not at all"),
  endian: value("--endian=ORDER", "big or little"),
  skip: value("-j, --skip-bytes=BYTES", "start after BYTES bytes"),
  length: value("-N, --read-bytes=BYTES", "dump at most BYTES bytes"),
  strings: value("-S BYTES, --strings[=BYTES]", "print the NUL-ended strings of at least BYTES (3) characters"),
  types: list("-t, --format=TYPE", "a, c, or d, f, o, u or x with a size; z adds the text"),
  verbose: flag("-v, --output-duplicates", "do not put * for repeated lines"),
  width: value("-w[BYTES], --width[=BYTES]", "BYTES (32) bytes to a line, not 16"),
  ...SHORTHANDS,
};
const ADDRESS_FORMS: Readonly<Record<string, [radix: number, digits: number]>> = { d: [10, 7], o: [8, 7], x: [16, 6] };

export const od = utility({
  usage: "[OPTION]... [FILE]... [[+]OFFSET[.][b]]",
  summary: "Dump files in octal and other forms.",
  options: OPTIONS,
  notes: "Differences:\n- There is no long double type, and no --traditional.",
  async run(process, args) {
    const { options, given } = args;
    const { names, skip } = operandsOf(args);
    const address = addressFormatter(options.radix ?? "o");
    const stretch = new Stretch(process, names, skip, amount("-N", options.length) ?? Infinity);
    const { stdout } = process;
    if (options.strings !== undefined) {
      await printStrings(stretch, stdout, amount("-S", options.strings || "3") ?? 0, address);
      return Number(stretch.failed);
    }
    const written = given.map(({ key, value: text }) => (key === "types" ? text : key in SHORTHANDS ? key : ""));
    const types = parseTypes(written.join("") || "o2");
    const unit = types.reduce((largest, type) => Math.max(largest, type.size), 1);
    let width = amount("-w", options.width === "" ? "32" : options.width) ?? 16;
    if (width === 0 || width % unit !== 0) {
      await process.warn(`warning: invalid width ${width}; using ${unit} instead`);
      width = unit;
    }
    process.system.memory.require(width * 64);
    const format = blockFormatter(
      types,
      width,
      choose("--endian", options.endian ?? "little", ["big", "little"]) === "big",
    );
    const mark = repeatMarker();
    const newLine = `\n${" ".repeat(address(0).length)}`;
    let offset = skip;
    for await (const block of blocksOf(process, stretch.chunks(), width)) {
      const kind = options.verbose ? "new" : mark(block);
      if (kind === "new") await stdout.write(`${address(offset)}${format(block).join(newLine)}\n`);
      else if (kind === "first repeat") await stdout.write("*\n");
      offset += block.length;
    }
    if (stretch.opened === 0) return 1;
    if (stretch.offset < skip) throw new Failure("cannot skip past end of combined input");
    if (address(offset) !== "") await stdout.write(`${address(offset)}\n`);
    return Number(stretch.failed);
  },
});

function amount(option: string, text: Bytes | undefined): number | undefined {
  if (text === undefined) return undefined;
  const size = parseSize(inDecimal(text));
  if (size === undefined)
    throw new Failure(`invalid ${/^\d/.test(text) ? "suffix in " : ""}${option} argument '${text}'`);
  return size;
}

/** Where only the old options are used, a last operand may be an offset: octal, or decimal with a dot. */
function operandsOf({ options, operands, given }: Arguments<typeof OPTIONS>): { names: Bytes[]; skip: number } {
  const [, plus, digits, dot, blocks] = /^(\+?)(0[xX][\da-fA-F]+|\d+)(\.?)(b?)$/.exec(operands.at(-1) ?? "") ?? [];
  const traditional =
    given.every(({ key }) => key in SHORTHANDS) && (operands.length === 2 || (operands.length === 1 && plus));
  if (digits === undefined || !traditional) return { names: operands, skip: amount("-j", options.skip) ?? 0 };
  const offset = Number.parseInt(digits, /x/i.test(digits) ? 16 : dot ? 10 : 8);
  return { names: operands.slice(0, -1), skip: offset * (blocks ? 512 : 1) };
}

function addressFormatter(letter: Bytes): (offset: number) => Bytes {
  if (letter[0] === "n") return () => "";
  const form = ADDRESS_FORMS[letter[0]];
  if (!form) throw new Failure(`invalid output address radix '${letter[0]}'; it must be one character from [doxn]`);
  return (offset) => offset.toString(form[0]).padStart(form[1], "0");
}

async function printStrings(
  stretch: Stretch,
  output: Output,
  least: number,
  address: (offset: number) => Bytes,
): Promise<void> {
  let run = "";
  for await (const chunk of stretch.chunks()) {
    let found = "";
    for (const { 1: text, 2: ending, index } of chunk.matchAll(/([ -~]*)([^ -~]?)/g)) {
      run += text;
      if (ending === "\0" && run.length >= least) {
        const label = address(stretch.offset - chunk.length + index + text.length - run.length);
        found += `${label}${label && " "}${run}\n`;
      }
      if (ending !== "") run = "";
    }
    await output.write(found);
  }
}
