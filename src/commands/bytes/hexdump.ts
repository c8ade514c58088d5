import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain } from "../shared/failures.ts";
import { type Arguments, flag, list, value } from "../shared/options.ts";
import { parseSize } from "../shared/sizes.ts";
import { type Utility, utility } from "../shared/utility.ts";
import { blocksOf, repeatMarker, Stretch } from "./blocks.ts";
import { formatSize, parseFormat, render, stretched } from "./hexdump-format.ts";
import { inDecimal } from "./notation.ts";

const OPTIONS = {
  octalBytes: flag("-b, --one-byte-octal", "bytes in octal"),
  characters: flag("-c, --one-byte-char", "bytes as characters"),
  canonical: flag("-C, --canonical", "bytes in hexadecimal, with the text beside them"),
  decimal: flag("-d, --two-bytes-decimal", "pairs of bytes in decimal"),
  octal: flag("-o, --two-bytes-octal", "pairs of bytes in octal"),
  hexadecimal: flag("-x, --two-bytes-hex", "pairs of bytes in hexadecimal"),
  formats: list("-e, --format=FORMAT", 'units of the form COUNT/SIZE "TEXT", where TEXT is as for printf'),
  files: list("-f, --format-file=FILE", "formats, one to a line"),
  length: value("-n, --length=BYTES", "dump at most BYTES bytes"),
  skip: value("-s, --skip=BYTES", "start after BYTES bytes"),
  verbose: flag("-v, --no-squeezing", "do not put * for repeated lines"),
};

const rows = (fields: string): Bytes[] => ['"%07.7_Ax\\n"', `"%07.7_ax " ${fields} "\\n"`];
const BUILT_IN: Partial<Record<keyof typeof OPTIONS, Bytes[]>> = {
  octalBytes: rows('16/1 "%03o "'),
  characters: rows('16/1 "%3_c "'),
  canonical: ['"%08.8_Ax\\n"', '"%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x "', '"  |" 16/1 "%_p" "|\\n"'],
  decimal: rows('8/2 "  %05u "'),
  octal: rows('8/2 " %06o "'),
  hexadecimal: rows('8/2 "   %04x "'),
};
/** One block is formatted in one step, so its size is bounded. */
const LARGEST_COUNT = 65536;

const HEXDUMP: Utility<typeof OPTIONS> = {
  usage: "[OPTION]... [FILE]...",
  summary: "Dump files in hexadecimal and other forms.",
  follows: "util-linux 2.38",
  options: OPTIONS,
  notes: `Beyond printf's conversions there are %_a[dox] and %_A[dox] (offsets), and %_c, %_p and %_u (characters).

Differences:
- There are no colours.
- A format takes at most ${LARGEST_COUNT} bytes at a time.`,
  async run(process, args) {
    const { options, operands } = args;
    const formats = (await formatsOf(process, args)).map(parseFormat);
    const size = formats.reduce((largest, units) => Math.max(largest, formatSize(units)), 0);
    if (size > LARGEST_COUNT || formats.flat().some(({ count = 1 }) => count > LARGEST_COUNT)) {
      throw new Failure("format is too large");
    }
    const perBlock = formats.map((units) => {
      const final = units.findIndex((unit) => unit.final);
      return stretched(units, size).slice(0, final < 0 ? undefined : final);
    });
    let address = amount("offset", options.skip) ?? 0;
    const length = amount("length", options.length) ?? Infinity;
    if (size === 0 || length === 0) return 0;
    const stretch = new Stretch(process, operands, address, length);
    const bytes = Buffer.alloc(size);
    const mark = repeatMarker();
    for await (const block of blocksOf(process, stretch.chunks(), size)) {
      const kind = options.verbose ? "new" : mark(block);
      if (kind === "new") {
        bytes.fill(0, bytes.write(block, "latin1"));
        const used = block.length < size ? block.length : Infinity;
        await process.stdout.write(perBlock.map((units) => render(units, bytes, used, address)).join(""));
      } else if (kind === "first repeat") await process.stdout.write("*\n");
      address += block.length;
    }
    if (stretch.opened === 0) throw new Failure("all input file arguments failed");
    const final = formats.flat().findLast((unit) => unit.final);
    if (final && stretch.offset > 0) await process.stdout.write(render([final], bytes, Infinity, stretch.offset));
    return Number(stretch.failed);
  },
};

export const hexdump = utility(HEXDUMP);
export const hd = utility({ ...HEXDUMP, summary: "The same as hexdump -C.", rewrite: (args) => ["-C", ...args] });

async function formatsOf(process: Process, { given }: Arguments<typeof OPTIONS>): Promise<Bytes[]> {
  let formats: Bytes[] = [];
  for (const { key, value: text } of given) {
    if (key === "files") {
      const lines = (await explain(process.fs.readFile(text), `can't read ${text}`)).split("\n");
      formats = formats.concat(lines.filter((line) => !/^[ \t]*(#|$)/.test(line)));
    } else formats = formats.concat(key === "formats" ? text : (BUILT_IN[key] ?? []));
  }
  return formats.length > 0 ? formats : rows('8/2 "%04x "');
}

function amount(subject: string, text: Bytes | undefined): number | undefined {
  if (text === undefined) return undefined;
  const size = parseSize(inDecimal(text));
  if (size === undefined) throw new Failure(`failed to parse ${subject}: '${text}': Invalid argument`);
  return size;
}
