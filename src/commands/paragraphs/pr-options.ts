import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { flag, type OptionValues, quoteValue, UsageError, value } from "../shared/options.ts";
import { type Layout, numberWidth, type Spacing } from "./pr-layout.ts";

export const PR_OPTIONS = {
  pages: value("--pages=FIRST[:LAST]", "print only these pages; also +FIRST[:LAST]"),
  columns: value("-NUM, --columns=NUM", "print NUM columns, each from the top down"),
  across: flag("-a, --across", "fill rows before columns"),
  caret: flag("-c, --show-control-chars", "show control characters as ^G, and other bytes in octal"),
  doubleSpace: flag("-d, --double-space", "put an empty line after each line"),
  dateFormat: value("-D, --date-format=FORMAT", "the format of the date in the header"),
  inputTabs: value("-e[CHAR[WIDTH]], --expand-tabs[=CHAR[WIDTH]]", "turn tabs into spaces"),
  formFeed: flag("-F, -f, --form-feed", "end pages with a form feed, not with empty lines"),
  title: value("-h, --header=TEXT", "put TEXT in the header, not the file name"),
  outputTabs: value("-i[CHAR[WIDTH]], --output-tabs[=CHAR[WIDTH]]", "turn spaces into tabs"),
  join: flag("-J, --join-lines", "neither cut lines nor align columns"),
  length: value("-l, --length=LINES", "the length of a page (66); 10 or less implies -t"),
  merge: flag("-m, --merge", "print the files side by side"),
  numbers: value("-n[SEP[DIGITS]], --number-lines[=SEP[DIGITS]]", "number the lines"),
  firstNumber: value("-N, --first-line-number=N", "give the first line printed the number N"),
  margin: value("-o, --indent=N", "indent by N spaces"),
  quiet: flag("-r, --no-file-warnings", "do not report files that cannot be opened"),
  char: value("-s[CHAR], --separator[=CHAR]", "put CHAR (tab) between columns; without -w, implies -J"),
  string: value("-S[STRING], --sep-string[=STRING]", "put STRING between columns"),
  bare: flag("-t, --omit-header", "print no headers, and do not fill pages"),
  unpaged: flag("-T, --omit-pagination", "the same, and drop the form feeds of the input"),
  octal: flag("-v, --show-nonprinting", "show unprintable bytes in octal"),
  width: value("-w, --width=WIDTH", "the width of a page of several columns (72)"),
  pageWidth: value("-W, --page-width=WIDTH", "the width of any page; longer lines are cut"),
};
export type PrOptions = OptionValues<typeof PR_OPTIONS>;

export function pageWidthOf({ pageWidth, width }: PrOptions): number {
  const option = pageWidth === undefined ? "-w" : "-W";
  return requireCount(pageWidth ?? width ?? "72", `'${option} PAGE_WIDTH' invalid number of characters`, 1);
}

export function pageRangeOf({ pages = "1" }: PrOptions): { first: number; last: number } {
  const [, first = "0", last = Infinity] = /^(\d+)(?::(\d+))?$/.exec(pages) ?? [];
  if (Number(first) < 1 || Number(last) < Number(first)) throw new Failure(`invalid page range ${quoteValue(pages)}`);
  return { first: Number(first), last: Number(last) };
}

export function layoutOf(options: PrOptions, fileCount: number): Layout {
  const { merge, char, string, width, pageWidth } = options;
  if (merge && options.columns !== undefined)
    throw new Failure("cannot specify number of columns when printing in parallel");
  if (merge && options.across) throw new Failure("cannot specify both printing across and printing in parallel");
  const columns = merge ? fileCount : requireCount(options.columns ?? "1", "invalid number of columns", 1);
  const inColumns = merge || options.columns !== undefined;
  const sized = width !== undefined || pageWidth !== undefined;
  const joins =
    options.join ||
    (inColumns ? char !== undefined && string === undefined && !sized : width !== undefined && pageWidth === undefined);
  const given = string ?? (char === "" && joins ? undefined : char) ?? (joins ? "\t" : " ");
  const separator = given === "\t" && !joins ? " " : given;
  const numbers = spacing("n", options.numbers, 5);
  const rowNumberWidth = merge && numbers ? numberWidth(numbers) : 0;
  const columnWidth = Math.floor((pageWidthOf(options) - rowNumberWidth - (columns - 1) * separator.length) / columns);
  if (columnWidth < 1) throw new Failure("page width too narrow");
  return {
    columns,
    margin: requireCount(options.margin ?? "0", "'-o MARGIN' invalid line offset"),
    columnWidth: !joins && (columns > 1 || sized) ? columnWidth : undefined,
    separator,
    numbers,
    rowNumberWidth,
    inputTabs: spacing("e", options.inputTabs ?? (columns > 1 && separator !== "\t" ? "" : undefined), 8),
    outputTabs: spacing("i", options.outputTabs ?? (columns > 1 ? "" : undefined), 8),
    controls: options.octal ? "octal" : options.caret ? "caret" : undefined,
  };
}

function spacing(letter: string, text: Bytes | undefined, usualWidth: number): Spacing | undefined {
  if (text === undefined) return undefined;
  const [, char, digits] = /^(\D?)(.*)$/s.exec(text) ?? [];
  if (!/^(0*[1-9]\d{0,5})?$/.test(digits)) {
    throw new UsageError(`'-${letter}' extra characters or invalid number in the argument: ${quoteValue(digits)}`);
  }
  return { char: char || "\t", width: Number(digits || usualWidth) };
}
