import { type Bytes, countOccurrences } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { explain } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { type Arguments, flag, UsageError, value } from "../shared/options.ts";
import { parseSize } from "../shared/sizes.ts";
import { utility } from "../shared/utility.ts";

const TROUBLE = 2;
const OPTIONS = {
  printBytes: flag("-b, -c, --print-bytes", "show the bytes that differ"),
  skip: value("-i, --ignore-initial=SKIP[:SKIP2]", "pass over the first SKIP bytes"),
  verbose: flag("-l, --verbose", "list every byte that differs"),
  limit: value("-n, --bytes=LIMIT", "compare at most LIMIT bytes"),
  silent: flag("-s, --quiet, --silent", "print nothing"),
};

type Options = Arguments<typeof OPTIONS>["options"];

interface Operand {
  readonly name: Bytes;
  readonly input: Input;
}

export const cmp = utility({
  usage: "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]",
  summary: "Compare two files byte by byte. Exits with 0 if they are the same, 1 if not, and 2 on trouble.",
  follows: "GNU diffutils 3.8",
  usageHint: "cmp: Try 'cmp --help' for more information.",
  usageStatus: TROUBLE,
  errorStatus: TROUBLE,
  options: OPTIONS,
  async run(process, { options, operands }) {
    if (options.verbose && options.silent) throw new UsageError("options -l and -s are incompatible");
    if (operands.length === 0) throw new UsageError(`missing operand after '${process.argv.at(-1)}'`);
    if (operands.length > 4) throw new UsageError(`extra operand '${operands[4]}'`);
    const [first = "0", second = first] = options.skip?.split(":") ?? [];
    const skips = [operands[2] ?? first, operands[3] ?? second].map((text) => byteCount("--ignore-initial", text));
    const limit = options.limit === undefined ? Infinity : byteCount("--bytes", options.limit);
    const names = [operands[0], operands[1] ?? "-"];
    const files: Operand[] = [];
    for (const name of names) {
      if (options.silent && name !== "-" && !(await process.fs.allows(name, "read"))) return TROUBLE;
      files.push({ name, input: await explain(openOperand(process, name), name, TROUBLE) });
    }
    if (names[0] === names[1] && skips[0] === skips[1]) return 0;
    for (const [side, file] of files.entries()) await skip(file, skips[side]);
    return compare(process, files, limit, options);
  },
});

function byteCount(option: string, text: Bytes): number {
  const count = /^0(x[\da-f]+|[0-7]+)$/i.test(text) ? Number(text.replace(/^0(?=\d)/, "0o")) : parseSize(text);
  if (count === undefined) throw new UsageError(`invalid ${option} value '${text}'`);
  return count;
}

function read({ name, input }: Operand): Promise<Bytes> {
  return explain(() => input.read(), name, TROUBLE);
}

async function skip(file: Operand, count: number): Promise<void> {
  for (let left = count; left > 0; ) {
    const chunk = await read(file);
    if (chunk === "") return;
    file.input.unread(chunk.slice(left));
    left -= chunk.length;
  }
}

async function compare(process: Process, files: readonly Operand[], limit: number, options: Options): Promise<number> {
  const width = await offsetWidth(files, limit);
  let status = 0;
  let lines = 0;
  let atLineStart = true;
  for (let offset = 0; offset < limit; ) {
    const chunks = [await read(files[0]), await read(files[1])];
    const length = Math.min(chunks[0].length, chunks[1].length, limit - offset);
    if (length === 0) {
      if (chunks[0] === chunks[1]) break;
      const line = options.verbose ? "" : atLineStart ? `, line ${lines}` : `, in line ${lines + 1}`;
      const where = offset === 0 ? "which is empty" : `after byte ${offset}${line}`;
      if (!options.silent) await process.warn(`EOF on ${files[chunks.indexOf("")].name} ${where}`);
      return 1;
    }
    for (const [side, { input }] of files.entries()) input.unread(chunks[side].slice(length));
    const [a, b] = chunks.map((chunk) => chunk.slice(0, length));
    for (let at = a === b ? length : 0; at < length; at++) {
      if (a[at] === b[at]) continue;
      status = 1;
      if (options.verbose) {
        const values = options.printBytes
          ? `${octal(a[at])} ${visible(a[at]).padEnd(4)} ${spelt(b[at])}`
          : `${octal(a[at])} ${octal(b[at])}`;
        await process.stdout.write(`${String(offset + at + 1).padStart(width)} ${values}\n`);
        continue;
      }
      // POSIX prescribes the word in its own locale.
      const unit = usesBytes(process.env) && !options.printBytes ? "char" : "byte";
      const place = `${unit} ${offset + at + 1}, line ${lines + countOccurrences(a.slice(0, at), "\n") + 1}`;
      const values = options.printBytes ? ` is ${spelt(a[at])} ${spelt(b[at])}` : "";
      if (!options.silent) await process.stdout.write(`${files[0].name} ${files[1].name} differ: ${place}${values}\n`);
      return status;
    }
    offset += length;
    lines += countOccurrences(a, "\n");
    atLineStart = a.endsWith("\n");
  }
  return status;
}

/** The digits of the highest offset that can come. */
async function offsetWidth(files: readonly Operand[], limit: number): Promise<number> {
  let most = Math.min(limit, 2 ** 63);
  for (const { input } of files) {
    const { kind, size } = await input.file.stat();
    if (kind === "file") most = Math.min(most, size - (input.file.position ?? 0));
  }
  return String(most).length;
}

function octal(byte: Bytes): string {
  return byte.charCodeAt(0).toString(8).padStart(3);
}

function visible(byte: Bytes): string {
  const code = byte.charCodeAt(0) & 0x7f;
  const shown = code < 0x20 || code === 0x7f ? `^${String.fromCharCode(code ^ 0x40)}` : String.fromCharCode(code);
  return byte >= "\x80" ? `M-${shown}` : shown;
}

function spelt(byte: Bytes): string {
  return `${octal(byte)} ${visible(byte)}`;
}
