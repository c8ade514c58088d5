import { type Bytes, isAscii, splitChars } from "../../base/bytes.ts";
import { complete, type Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseCount } from "../shared/counts.ts";
import { eachInput, lineBatches } from "../shared/inputs.ts";
import { holdLines, LONGEST_LAID_OUT, requireShort } from "../shared/line-reader.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { cellWidth, TABLE_OPTIONS, tableLines } from "./column-table.ts";

const TAB = 8;

export const column = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Arrange lines in columns, or with -t align their fields as a table.",
  follows: "util-linux 2.38",
  options: {
    table: flag("-t, --table", "make a table"),
    width: value("-c, --output-width=WIDTH", "fit the columns into WIDTH, not $COLUMNS or 80"),
    across: flag("-x, --fillrows", "fill rows before columns"),
    keepEmpty: flag("-L, --keep-empty-lines, --table-empty-lines", "keep empty lines"),
    ...TABLE_OPTIONS,
  },
  notes: `COLUMNS is a list of names or numbers, separated by commas.

Differences:
- Cells are never truncated or wrapped (-E, -T, -W), and there are no trees (-r, -i, -p).
- A line may have at most ${LONGEST_LAID_OUT} bytes.`,
  async run(process, { options, operands }) {
    if (options.table && options.across) throw new Failure("mutually exclusive arguments: --table --fillrows");
    const tabular = options.table || options.json;
    const width = parseCount(options.width ?? "") ?? (parseCount(process.env.get("COLUMNS") ?? "") || 80);
    if (options.width !== undefined && parseCount(options.width) === undefined) {
      throw new Failure(`invalid columns argument: '${options.width}'`);
    }
    if (
      !tabular &&
      (options.names ?? options.order ?? options.hidden ?? options.right ?? options.title) !== undefined
    ) {
      throw new Failure("option --table required for all --table-*");
    }
    if (options.json && options.names === undefined) throw new Failure("option --table-columns required for --json");
    const lines: Bytes[] = [];
    const status = await eachInput(process, operands, async (input) => {
      for await (const batch of lineBatches(input)) {
        holdLines(process, batch);
        for (const line of batch) lines.push(line);
      }
    });
    const kept = await complete(process, withoutBlanks(lines, options.keepEmpty));
    const result = await complete(
      process,
      tabular ? tableLines(process, kept, options) : listLines(kept, width, options.across),
    );
    for (const line of result) await process.stdout.write(`${line}\n`);
    return status;
  },
});

function* withoutBlanks(lines: readonly Bytes[], keepEmpty: boolean): Steps<Bytes[]> {
  const kept: Bytes[] = [];
  for (const line of lines) {
    requireShort(line);
    if (/[^\t-\r ]/.test(line)) kept.push(withValidCharacters(line));
    else if (keepEmpty) kept.push("");
    yield 1 + (line.length >> 5);
  }
  return kept;
}

function withValidCharacters(line: Bytes): Bytes {
  if (isAscii(line)) return line;
  return splitChars(line)
    .map((char) => (char.length === 1 && char > "\x7f" ? `\\x${char.charCodeAt(0).toString(16)}` : char))
    .join("");
}

/** Columns of equal width, reached with tabs. */
function* listLines(entries: readonly Bytes[], width: number, across: boolean): Steps<Iterable<Bytes>> {
  let widest = 0;
  for (const entry of entries) {
    widest = Math.max(widest, cellWidth(entry));
    yield 1 + (entry.length >> 5);
  }
  const tabsPerColumn = Math.floor(widest / TAB) + 1;
  const columns = Math.max(1, Math.floor(width / (tabsPerColumn * TAB)));
  const rows = Math.ceil(entries.length / columns);
  return (function* (): Generator<Bytes> {
    for (let row = 0; row < rows; row++) {
      const [first, step, end] = across ? [row * columns, 1, (row + 1) * columns] : [row, rows, Infinity];
      let line = entries[first];
      for (let at = first + step; at < Math.min(end, entries.length); at += step) {
        line += "\t".repeat(tabsPerColumn - Math.floor(cellWidth(entries[at - step]) / TAB)) + entries[at];
      }
      yield line;
    }
  })();
}
