import { type Bytes, splitChars } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { requireOperands } from "../shared/failures.ts";
import { lineChunks } from "../shared/inputs.ts";
import { LONGEST_LAID_OUT, requireShort, terminatedLines } from "../shared/line-reader.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { charWidth } from "../shared/width.ts";

// Two filters that see a line as a printer would: by its columns.

const TAB = 8;
const SHORT_LINES = `- A line may have at most ${LONGEST_LAID_OUT} bytes.`;

export const col = utility({
  usage: "[OPTION]...",
  summary: "Resolve the backspaces and returns of standard input, and drop its other control characters.",
  follows: "util-linux 2.38",
  options: {
    lastOnly: flag("-b, --no-backspaces", "print only the last character that was written to each column"),
    tabs: flag("-h, --tabs", "print tabs for runs of spaces (the default)"),
    spaces: flag("-x, --spaces", "print spaces for tabs"),
    lines: value("-l, --lines=N", "ignored"),
  },
  notes: `Differences:\n- Reverse and half line feeds are errors, and there is no -f or -p.\n${SHORT_LINES}`,
  run(process, { options, operands }) {
    requireOperands(operands, 0, 0);
    return mapLines(process, (line) => {
      const text = retype(strikes(line), options.lastOnly, !options.spaces);
      return text !== "" || line.endsWith("\n") ? `${text}\n` : "";
    });
  },
});

export const colrm = utility({
  usage: "[FIRST [LAST]]",
  summary: "Remove the columns from FIRST to LAST, or to the end, from each line of standard input.",
  follows: "util-linux 2.38",
  options: {},
  notes: `Differences:\n${SHORT_LINES}`,
  run(process, { operands }) {
    requireOperands(operands, 0, 2);
    const [first, last] = operands.map((text) => requireCount(text, "invalid column"));
    return mapLines(process, (line) => withoutColumns(line, first || Infinity, last || Infinity));
  },
});

async function mapLines(process: Process, change: (line: Bytes) => Bytes): Promise<number> {
  for await (const chunk of lineChunks(process.stdin)) {
    for (const line of terminatedLines(chunk)) {
      requireShort(line);
      const blocked = process.stdout.write(change(line)) ?? process.tick(1 + (line.length >> 3));
      if (blocked) await blocked;
    }
  }
  return 0;
}

function columnAfter(column: number, char: Bytes): number {
  if (char === "\t") return column + TAB - (column % TAB);
  return char === "\b" ? Math.max(0, column - 1) : column + Math.max(0, charWidth(char));
}

interface Strike {
  readonly column: number;
  readonly char: Bytes;
}

/** Where each visible character lands, from left to right, and then in the order of writing. */
function strikes(line: Bytes): Strike[] {
  if (/\v|\x1b[\x07\x08\t]/.test(line)) throw new Failure("reverse and half line feeds are not supported");
  const found: Strike[] = [];
  let column = 0;
  for (const char of splitChars(line.replace(/\x1b./g, ""))) {
    if (char !== " " && charWidth(char) >= 0) found.push({ column, char });
    column = char === "\r" ? 0 : columnAfter(column, char);
  }
  return found.sort((a, b) => a.column - b.column);
}

function retype(all: readonly Strike[], lastOnly: boolean, usesTabs: boolean): Bytes {
  let text = "";
  let at = 0;
  for (const [i, { column, char }] of all.entries()) {
    if (lastOnly && all[i + 1]?.column === column) continue;
    const tabs = usesTabs && column - at > 1 ? Math.floor(column / TAB) - Math.floor(at / TAB) : 0;
    if (column < at) text += "\b".repeat(at - column);
    else text += tabs > 0 ? "\t".repeat(tabs) + " ".repeat(column % TAB) : " ".repeat(column - at);
    text += char;
    at = columnAfter(column, char);
  }
  return text;
}

/** What is left of a tab or a wide character at either edge becomes spaces, though at the right only if more follows. */
function withoutColumns(line: Bytes, first: number, last: number): Bytes {
  let text = "";
  let column = 0;
  const chars = splitChars(line);
  for (const [i, char] of chars.entries()) {
    const start = column;
    column = columnAfter(start, char);
    if (char === "\n" || column < first || start >= last) text += char;
    else {
      const after = (chars[i + 1] ?? "\n") === "\n" ? 0 : Math.max(0, column - last);
      text += " ".repeat(Math.max(0, first - 1 - start) + after);
    }
  }
  return text;
}
