import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { IO_BLOCK } from "../shared/block-size.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { parseSize } from "../shared/sizes.ts";
import { utility } from "../shared/utility.ts";

const RELATIVE = /^\s*(?:([<>/%])\s*|([-+])(?=\d))/;
const ADJUSTMENTS: Readonly<Record<string, (size: number, amount: number) => number>> = {
  "": (_, amount) => amount,
  "+": (size, amount) => size + amount,
  "-": (size, amount) => Math.max(0, size - amount),
  "<": Math.min,
  ">": Math.max,
  "/": (size, amount) => Math.floor(size / amount) * amount,
  "%": (size, amount) => Math.ceil(size / amount) * amount,
};

export const truncate = utility({
  usage: "OPTION... FILE...",
  summary: "Shrink or extend files to a size.",
  notes: "SIZE may begin with + (add), - (take off), < (at most), > (at least), / (round down) or % (round up).",
  options: {
    noCreate: flag("-c, --no-create", "create no file"),
    blocks: flag("-o, --io-blocks", "SIZE counts blocks of 4096 bytes"),
    reference: value("-r, --reference=FILE", "start from the size of this file"),
    size: value("-s, --size=SIZE", "the size, such as 10K"),
  },
  async run(process, { options: { size, reference, blocks, noCreate }, operands }) {
    const resize = parseResize(size ?? "+0", blocks ? IO_BLOCK : 1);
    if ((size ?? reference) === undefined) {
      throw new UsageError(`you must specify either ${quoteValue("--size")} or ${quoteValue("--reference")}`);
    }
    if (reference !== undefined && !RELATIVE.test(size ?? "+0")) {
      throw new UsageError(`you must specify a relative ${quoteValue("--size")} with ${quoteValue("--reference")}`);
    }
    if (operands.length === 0) throw new UsageError("missing file operand");
    const model =
      reference === undefined
        ? undefined
        : await explain(process.fs.stat(reference), `cannot stat ${quoteName(reference)}`);
    return eachOperand(process, operands, async (path) => {
      const stat = await process.fs.tryStat(path);
      if (noCreate && !stat) return;
      const name = quoteName(path);
      // Opening it would wait for a reader.
      if (stat?.kind === "fifo") throw new Failure(`cannot open ${name} for writing: No such device or address`);
      const output = await explain(
        process.openOutput(path, { write: true, create: true }),
        `cannot open ${name} for writing`,
      );
      try {
        const length = resize((model ?? (await output.file.stat())).size);
        await explain(() => output.file.truncate(length), `failed to truncate ${name} at ${length} bytes`);
      } finally {
        await output.close();
      }
    });
  },
});

function parseResize(text: Bytes, unit: number): (size: number) => number {
  const [prefix = "", bound, sign] = RELATIVE.exec(text) ?? [];
  const operator = bound ?? sign ?? "";
  const digits = text.slice(prefix.length).trimStart();
  if (bound && /^[-+]/.test(digits)) throw new UsageError("multiple relative modifiers specified");
  const amount = /^\+|b$/.test(digits)
    ? undefined
    : parseSize(digits.replace(/[gt]/, (letter) => letter.toUpperCase()));
  const invalid = `Invalid number: ${quoteValue((sign ?? "") + digits)}`;
  if (amount === undefined) throw new Failure(invalid);
  if (amount >= 2 ** 63) throw new Failure(`${invalid}: Value too large for defined data type`);
  if (amount === 0 && (operator === "/" || operator === "%")) throw new Failure("division by zero");
  return (size) => ADJUSTMENTS[operator](size, amount * unit);
}
