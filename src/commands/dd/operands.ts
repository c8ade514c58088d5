import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { quoteValue, UsageError } from "../shared/options.ts";
import { parseSize } from "../shared/sizes.ts";

/** What dd's `key=value` operands ask for. */
export interface Plan {
  readonly input: Bytes | undefined;
  readonly output: Bytes | undefined;
  readonly inputBlock: number;
  readonly outputBlock: number;
  /** Whether what is read is gathered into whole output blocks, or written as it came. */
  readonly reblocks: boolean;
  readonly recordSize: number;
  readonly skipBytes: number;
  readonly seekBytes: number;
  readonly maxBlocks: number;
  readonly maxBytes: number;
  readonly conversions: ReadonlySet<Bytes>;
  readonly fullBlocks: boolean;
  readonly append: boolean;
  readonly status: Bytes | undefined;
}

const FLAGS =
  "append binary text direct dsync sync fullblock nonblock noatime nocache noctty count_bytes skip_bytes seek_bytes";
const WORDS: Readonly<Record<string, [words: string, complaint: string]>> = {
  conv: [
    "block unblock lcase ucase sparse swab sync excl nocreat notrunc noerror fdatasync fsync",
    "invalid conversion",
  ],
  iflag: [FLAGS, "invalid input flag"],
  oflag: [FLAGS, "invalid output flag"],
  status: ["none noxfer progress", "invalid status level"],
};
const KEYS = /^(if|of|[ioc]?bs|count|skip|[io]?seek|conv|[io]flag|status)=/;
const EXCLUSIVE = [
  ["block", "unblock"],
  ["lcase", "ucase"],
  ["excl", "nocreat"],
];

export function readPlan(operands: readonly Bytes[]): Plan {
  const values = new Map<Bytes, Bytes>();
  for (const operand of operands) {
    const key = KEYS.exec(operand)?.[1];
    if (!key) throw new UsageError(`unrecognized operand ${quoteValue(operand)}`);
    const text = operand.slice(key.length + 1);
    const earlier = key in WORDS && key !== "status" && values.has(key) ? `${values.get(key)},` : "";
    values.set(key === "iseek" ? "skip" : key === "oseek" ? "seek" : key, earlier + text);
  }
  const [conversions, inputFlags, outputFlags] = Object.keys(WORDS).map((key) => readWords(key, values.get(key)));
  const clash = EXCLUSIVE.find((pair) => pair.every((word) => conversions.has(word)));
  if (clash) throw new Failure(`cannot combine ${clash.join(" and ")}`);

  const number = (key: Bytes, usual: number): number =>
    parseNumber(values.get(key), key.endsWith("bs") ? 1 : 0) ?? usual;
  const inBytes = (key: Bytes, flags: Set<Bytes>): boolean =>
    flags.has(`${key}_bytes`) || /B(x|$)/.test(values.get(key) ?? "");
  const inputBlock = number("bs", number("ibs", 512));
  const outputBlock = number("bs", number("obs", 512));
  const count = number("count", Infinity);
  return {
    input: values.get("if"),
    output: values.get("of"),
    inputBlock,
    outputBlock,
    reblocks: !values.has("bs") || ["block", "unblock", "lcase", "ucase", "swab"].some((word) => conversions.has(word)),
    recordSize: number("cbs", 0),
    skipBytes: number("skip", 0) * (inBytes("skip", inputFlags) ? 1 : inputBlock),
    seekBytes: number("seek", 0) * (inBytes("seek", outputFlags) ? 1 : outputBlock),
    maxBlocks: inBytes("count", inputFlags) ? Infinity : count,
    maxBytes: inBytes("count", inputFlags) ? count : Infinity,
    conversions,
    fullBlocks: inputFlags.has("fullblock"),
    append: outputFlags.has("append"),
    status: values.get("status"),
  };
}

function readWords(key: string, text: Bytes | undefined): Set<Bytes> {
  const [known, complaint] = WORDS[key];
  const words = text?.split(",") ?? [];
  const unknown = words.find((word) => !known.split(" ").includes(word));
  if (unknown !== undefined) throw new UsageError(`${complaint}: ${quoteValue(unknown)}`);
  return new Set(words);
}

/** `2x512`, `4k`, `3c`, `2w` or `100B`. */
function parseNumber(text: Bytes | undefined, least: number): number | undefined {
  if (text === undefined) return undefined;
  const factors = text.split("x").map((factor) => {
    const [, digits, unit] = /^(\d+)([cwB])$/.exec(factor) ?? [];
    return digits
      ? Number(digits) * (unit === "w" ? 2 : 1)
      : factor.includes("m")
        ? Number.NaN
        : (parseSize(factor) ?? Number.NaN);
  });
  const product = factors.reduce((a, b) => a * b);
  if (!(product >= least)) throw new Failure(`invalid number: ${quoteValue(text)}`);
  return product;
}
