import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { IO_BLOCK } from "../shared/block-size.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { parseSize } from "../shared/sizes.ts";
import { utility } from "../shared/utility.ts";

const RELATIVE = /^[-+<>/%]/;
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
    if (reference !== undefined && !RELATIVE.test(size ?? "+")) {
      throw new UsageError(`you must specify a relative ${quoteValue("--size")} with ${quoteValue("--reference")}`);
    }
    if (operands.length === 0) throw new UsageError("missing file operand");
    const model =
      reference === undefined
        ? undefined
        : await explain(process.fs.stat(reference), `cannot stat ${quoteName(reference)}`);
    return eachOperand(process, operands, async (path) => {
      if (noCreate && !(await process.fs.tryStat(path))) return;
      const name = quoteName(path);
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
  const operator = RELATIVE.exec(text)?.[0] ?? "";
  const amount = parseSize(text.slice(operator.length).replace(/[gt]/, (letter) => letter.toUpperCase()));
  if (amount === undefined || text.endsWith("b")) throw new Failure(`Invalid number: ${quoteValue(text)}`);
  if (amount === 0 && (operator === "/" || operator === "%")) throw new Failure("division by zero");
  return (size) => ADJUSTMENTS[operator](size, amount * unit);
}
