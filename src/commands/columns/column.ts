import { ByteBuffer } from "../../base/byte-buffer.ts";
import { type Bytes, isAscii, isUtf8, splitChars } from "../../base/bytes.ts";
import { complete, type Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { parseCount } from "../shared/counts.ts";
import { eachInput, lineChunks } from "../shared/inputs.ts";
import { LONGEST_LAID_OUT, requireShort } from "../shared/line-reader.ts";
import { LineTable } from "../shared/line-table.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { cellWidth } from "./column-cells.ts";
import { PIECE_SIZE, TABLE_OPTIONS, tableText } from "./column-table.ts";

const TAB = 8;
const BLANK_LINE = /(?<=^|\n)[\t\v-\r ]*\n/g;
/** Finds where a line may be blank, at a fraction of the cost. */
const LEADING_BLANK = /\n[\t-\r ]/;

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
    const lines = new LineTable();
    const status = await eachInput(process, operands, async (input) => {
      for await (const chunk of lineChunks(input)) {
        const text = cleaned(chunk, options.keepEmpty, usesBytes(process.env));
        const before = lines.length;
        await complete(process, lines.add(text, "\n"));
        process.hold(text.length + Uint32Array.BYTES_PER_ELEMENT * (lines.length - before));
      }
    });
    const pieces = await complete(
      process,
      tabular ? tableText(lines, options) : listText(lines, width, options.across),
    );
    for (const piece of pieces) await (process.stdout.write(piece) ?? process.tick(32));
    return status;
  },
});

/** Whole lines, without the blank ones, and with bytes that are no characters spelled out. */
function cleaned(chunk: Bytes, keepEmpty: boolean, singleBytes: boolean): Bytes {
  // Only the first line of a chunk can be longer than one read.
  requireShort(chunk.split("\n", 1)[0]);
  let text = chunk.endsWith("\n") ? chunk : `${chunk}\n`;
  if (text[0] <= " " || LEADING_BLANK.test(text)) text = text.replace(BLANK_LINE, keepEmpty ? "\n" : "");
  if (singleBytes ? isAscii(text) : isUtf8(text)) return text;
  return (singleBytes ? text.split("") : splitChars(text))
    .map((char) => (char.length === 1 && char > "\x7f" ? `\\x${char.charCodeAt(0).toString(16)}` : char))
    .join("");
}

/** Columns of equal width, reached with tabs. */
function* listText({ data, starts, length }: LineTable, width: number, across: boolean): Steps<Iterable<Bytes>> {
  const widthOf = (entry: number): number => cellWidth(data, starts[entry], starts[entry + 1] - 1);
  let widest = 0;
  for (let entry = 0; entry < length; entry++) {
    widest = Math.max(widest, widthOf(entry));
    if (entry % 16 === 0) yield 1 + (widest >> 4);
  }
  const tabsPerColumn = Math.floor(widest / TAB) + 1;
  const columns = Math.max(1, Math.floor(width / (tabsPerColumn * TAB)));
  const rows = Math.ceil(length / columns);
  const step = across ? 1 : rows;
  return (function* (): Generator<Bytes> {
    const out = new ByteBuffer();
    for (let row = 0; row < rows; row++) {
      const end = across ? Math.min(length, (row + 1) * columns) : length;
      for (let entry = across ? row * columns : row; entry < end; entry += step) {
        out.addRange(data, starts[entry], starts[entry + 1] - 1);
        if (entry + step < end) out.addRepeated(0x09, tabsPerColumn - Math.floor(widthOf(entry) / TAB));
        else out.addByte(0x0a);
        if (out.length >= PIECE_SIZE) yield out.take();
      }
    }
    yield out.take();
  })();
}
