import type { Bytes } from "../../base/bytes.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { zoneFor } from "../../format/zone.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { requireCount } from "../shared/counts.ts";
import { openOperand } from "../shared/inputs.ts";
import { LINE_OVERHEAD, LineReader, LONGEST_LAID_OUT } from "../shared/line-reader.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { displayWidth } from "../shared/width.ts";
import { type Cell, formatRow, type Layout } from "./pr-layout.ts";
import { layoutOf, PR_OPTIONS, type PrOptions, pageRangeOf, pageWidthOf } from "./pr-options.ts";

const HEADER_LINES = 5;
const FOOTER_LINES = 5;

export const pr = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Arrange files in pages and columns.",
  options: PR_OPTIONS,
  notes: `Differences:
- With -d, an empty line follows the very last line too, even in columns or if that line has no newline.
- A line whose tabs or control characters are converted may have at most ${LONGEST_LAID_OUT} bytes.`,
  rewrite: (args) =>
    args.map((arg, i) => (/^\+\d/.test(arg) && !/^-[Dh]$/.test(args[i - 1] ?? "") ? `--pages=${arg.slice(1)}` : arg)),
  async run(process, { options, operands }) {
    const names = operands.length > 0 ? operands : ["-"];
    const merged: Input[] = [];
    let status = 0;
    for (const name of names) {
      try {
        const input = await openOperand(process, name);
        const { mtimeMs } = await input.file.stat();
        if (options.merge) merged.push(input);
        else await printPages(process, [input], options, name === "-" ? undefined : { name, mtimeMs });
        if (!options.merge) input.close();
      } catch (caught) {
        const { message } = systemError(caught);
        if (!options.quiet) await process.warn(`${quoteIfNeeded(name)}: ${message}`);
        status = 1;
      }
    }
    if (merged.length > 0) await printPages(process, merged, options, undefined);
    return status;
  },
});

/** Hands out the lines of one input a page at a time. A form feed ends a page early. */
class PageReader {
  /** Whether the last page ended at a form feed. */
  fed = false;
  readonly #process: Process;
  readonly #reader: LineReader;
  #afterFeed: Bytes | undefined;
  #wasFull = false;

  constructor(process: Process, input: Input) {
    this.#process = process;
    this.#reader = new LineReader(process, input, "\n");
  }

  async take(count: number): Promise<Bytes[]> {
    const lines: Bytes[] = [];
    this.fed = false;
    for (let size = 0; lines.length < count && !this.fed; ) {
      const line = this.#afterFeed ?? (await this.#reader.next());
      if (line === undefined) break;
      const feed = line.indexOf("\f");
      this.#afterFeed = (feed >= 0 && line.slice(feed + 1)) || undefined;
      if (feed !== 0) lines.push(feed < 0 ? line : line.slice(0, feed));
      // A feed straight after a full page has nothing left to end.
      this.fed = feed >= 0 && !(lines.length === 0 && this.#wasFull);
      this.#wasFull = lines.length === count && !this.fed;
      size += line.length + LINE_OVERHEAD;
      this.#process.system.memory.require(size);
    }
    return lines;
  }
}

async function printPages(
  process: Process,
  inputs: Input[],
  options: PrOptions,
  file: { name: Bytes; mtimeMs: number } | undefined,
): Promise<void> {
  const layout = layoutOf(options, inputs.length);
  const { first, last } = pageRangeOf(options);
  const length = requireCount(options.length ?? "66", "'-l PAGE_LENGTH' invalid number of lines", 1);
  process.system.memory.require(length + layout.margin + pageWidthOf(options));
  const framed = !options.bare && !options.unpaged && length > HEADER_LINES + FOOTER_LINES;
  const bodyLength = framed ? length - HEADER_LINES - FOOTER_LINES : length;
  const spacing = options.doubleSpace ? 2 : 1;
  const rowCount = Math.max(1, Math.floor(bodyLength / spacing));
  const date = strftime(
    options.dateFormat ?? "%Y-%m-%d %H:%M",
    instantFromMs(file?.mtimeMs ?? Date.now()),
    zoneFor(process.env.get("TZ")),
  );
  const readers = inputs.map((input) => new PageReader(process, input));
  const { stdout } = process;
  let number = 1;
  for (let page = 1; page <= last; page++) {
    const texts: Bytes[][] = [];
    for (const reader of readers) texts.push(await reader.take(options.merge ? rowCount : rowCount * layout.columns));
    const fed = readers.some((reader) => reader.fed);
    const lineCount = Math.max(...texts.map((lines) => lines.length));
    if (lineCount === 0 && !fed) {
      if (page <= first && first > 1)
        await process.warn(`starting page number ${first} exceeds page count ${Math.max(1, page - 1)}`);
      return;
    }
    if (page === first && options.firstNumber !== undefined) {
      number = requireCount(options.firstNumber, "'-N NUMBER' invalid starting line number");
    }
    const rows = options.merge
      ? mergedRows(texts, lineCount, number)
      : columnRows(texts[0], layout, options.across, number);
    number += lineCount;
    if (page < first) continue;
    if (framed)
      await stdout.write(header(date, options.title ?? file?.name ?? "", page, pageWidthOf(options), layout.margin));
    let used = 0;
    for (const row of rows) {
      used += spacing;
      await (stdout.write(formatRow(row, layout) + "\n".repeat(spacing)) ?? process.tick(row.length));
    }
    if (framed && !options.formFeed)
      await stdout.write("\n".repeat(Math.max(0, rowCount * spacing + FOOTER_LINES - used)));
    else if (framed || (fed && !options.unpaged)) await stdout.write(framed && used === 0 ? "\n\f" : "\f");
  }
}

function header(date: Bytes, title: Bytes, page: number, width: number, margin: number): Bytes {
  const label = `Page ${page}`;
  const room = Math.max(0, width - displayWidth(date + title + label));
  const [before, after] = [Math.floor(room / 2), Math.ceil(room / 2)].map((size) => " ".repeat(size || 1));
  const indent = " ".repeat(margin);
  return `${indent}\n\n${indent}${date}${before}${title}${after}${label}\n\n\n`;
}

function* mergedRows(files: readonly Bytes[][], count: number, firstNumber: number): Generator<Cell[]> {
  for (let row = 0; row < count; row++) {
    yield files.map((lines, i) => ({ text: lines[row] ?? "", number: i === 0 ? firstNumber + row : undefined }));
  }
}

/** Columns that run down are balanced: the first ones take a line more than the rest. */
function* columnRows(
  lines: readonly Bytes[],
  { columns }: Layout,
  across: boolean,
  firstNumber: number,
): Generator<Cell[]> {
  const [height, longer] = [Math.floor(lines.length / columns), lines.length % columns];
  for (let row = 0; row * columns < lines.length; row++) {
    yield Array.from({ length: row < height ? columns : longer }, (_, column) => {
      const at = across ? row * columns + column : column * height + Math.min(column, longer) + row;
      return { text: lines[at], number: firstNumber + at };
    });
  }
}
