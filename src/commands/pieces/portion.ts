import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { requireSize } from "../shared/counts.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { type Arguments, flag, type Option } from "../shared/options.ts";

// What head, tail and split share: so many lines or bytes, from one end of an input.

export interface Portion {
  readonly count: number;
  /** What ends a line; undefined where bytes are counted. */
  readonly delimiter: Bytes | undefined;
}

export const PORTION_OPTIONS = {
  quiet: flag("-q, --quiet, --silent", "never print file names"),
  verbose: flag("-v, --verbose", "always print file names"),
  zero: ZERO_TERMINATED,
};

type PortionArguments = Arguments<typeof PORTION_OPTIONS & Record<"bytes" | "lines", Option<"value">>>;

export function portionOf(args: Pick<PortionArguments, "options" | "last">): Portion & { readonly sign: string } {
  const unit = args.last("bytes", "lines") ?? "lines";
  const text = args.options[unit] ?? "10";
  return {
    sign: text[0],
    count: requireSize(text.replace(/^-/, ""), `invalid number of ${unit}`),
    delimiter: unit === "lines" ? lineEnd(args.options) : undefined,
  };
}

/** Gives the heading to print before a file's data: "" if none is wanted, or if it was the last one printed. */
export function headings(args: Pick<PortionArguments, "operands" | "last">): (name: Bytes, source: object) => Bytes {
  const choice = args.last("quiet", "verbose");
  const wanted = choice ? choice === "verbose" : args.operands.length > 1;
  let previous: object | undefined;
  return (name, source) => {
    if (!wanted || source === previous) return "";
    const gap = previous ? "\n" : "";
    previous = source;
    return `${gap}==> ${name === "-" ? "standard input" : name} <==\n`;
  };
}

/** Where the first `count` units of a chunk end, and how many of them it has. */
function measure(chunk: Bytes, count: number, delimiter: Bytes | undefined): { end: number; found: number } {
  if (delimiter === undefined) return { end: Math.min(count, chunk.length), found: Math.min(count, chunk.length) };
  let end = 0;
  for (let found = 0; found < count; found++) {
    end = chunk.indexOf(delimiter, end) + 1;
    if (end === 0) return { end: chunk.length, found };
  }
  return { end, found: count };
}

/** Consumes the first units of the input and no more, writing them to `output` if there is one. */
export async function takeFirst(
  input: Input,
  { count, delimiter }: Portion,
  output?: Pick<Output, "write">,
): Promise<void> {
  for (let left = count; left > 0; ) {
    const chunk = await input.read();
    if (chunk === "") return;
    const { end, found } = measure(chunk, left, delimiter);
    left -= found;
    input.unread(chunk.slice(end));
    await output?.write(chunk.slice(0, end));
  }
}

/** Reads to the end, and gives the last units. What comes before them goes to `overflow` as soon as that is known. */
export async function takeLast(
  process: Process,
  input: Input,
  { count, delimiter }: Portion,
  overflow?: (data: Bytes) => Maybe<void>,
): Promise<Bytes[]> {
  const kept: { data: Bytes; units: number }[] = [];
  let total = 0;
  for (let data = await input.read(); data !== ""; data = await input.read()) {
    // Whether a chunk has more than are wanted is all that matters, unless it is among the last.
    const units = measure(data, count + 1, delimiter).found;
    process.hold(data.length);
    kept.push({ data, units });
    total += units;
    while (total - kept[0].units > count) {
      const [oldest] = kept.splice(0, 1);
      total -= oldest.units;
      process.hold(-oldest.data.length);
      await overflow?.(oldest.data);
    }
  }
  total = 0;
  for (const { data } of kept) total += measure(data, Infinity, delimiter).found;
  if (delimiter !== undefined && kept.at(-1)?.data.endsWith(delimiter) === false) total++;
  let excess = Math.max(0, total - count);
  const last: Bytes[] = [];
  for (const { data } of kept) {
    const { end, found } = measure(data, excess, delimiter);
    excess -= found;
    process.hold(-data.length);
    await overflow?.(data.slice(0, end));
    last.push(data.slice(end));
  }
  return last;
}
