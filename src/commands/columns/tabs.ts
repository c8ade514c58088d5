import type { Bytes } from "../../base/bytes.ts";
import { complete, type Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { chunks, eachInput, lineChunks } from "../shared/inputs.ts";
import { terminatedLines } from "../shared/line-reader.ts";
import { flag, list, quoteValue } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

/** The first tab stop after a column, if there is one. */
type TabStops = (column: number) => number | undefined;

const TABS_HELP = "a stop every N columns, or at each of a list; a last /N or +N adds more";

export const expand = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Turn tabs into spaces.",
  options: {
    initial: flag("-i, --initial", "only the tabs that start a line"),
    tabs: list("-t, --tabs=LIST", TABS_HELP),
  },
  rewrite: (args) => args.map((arg) => arg.replace(/^(-i?)(?=\d)/, "$1t")),
  run(process, { options, operands }) {
    const stops = parseStops(options.tabs);
    let column = 0;
    let converting = true;
    const replaceTab = (): Bytes => {
      if (!converting) return "\t";
      const width = (stops(column) ?? column + 1) - column;
      process.system.memory.require(width);
      column += width;
      return " ".repeat(width);
    };
    return eachInput(process, operands, async (input) => {
      for await (const chunk of chunks(input)) {
        for (let start = 0, end = 0; start < chunk.length; start = end + 1) {
          const tab = chunk.indexOf("\t", start);
          end = tab < 0 ? chunk.length : tab;
          const text = chunk.slice(start, end);
          const lastLine = text.slice(text.lastIndexOf("\n") + 1);
          if (lastLine.length < text.length) [column, converting] = [0, true];
          column = columnAfter(lastLine, column);
          converting &&= !(options.initial && /[^ ]/.test(lastLine));
          const blocked = process.stdout.write(tab < 0 ? text : text + replaceTab());
          if (blocked) await blocked;
        }
      }
    });
  },
});

export const unexpand = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Turn the blanks that start each line into tabs.",
  options: {
    all: flag("-a, --all", "all blanks, not only those that start a line"),
    firstOnly: flag("--first-only", "only the blanks that start a line, even with -a or -t"),
    tabs: list("-t, --tabs=LIST", `${TABS_HELP}; implies -a`),
    bareTabs: list("-NUM", "the same, without -a"),
  },
  run(process, { options, operands }) {
    const stops = parseStops([...options.tabs, ...options.bareTabs]);
    const all = (options.all || options.tabs.length > 0) && !options.firstOnly;
    return eachInput(process, operands, async (input) => {
      for await (const chunk of lineChunks(input)) {
        for (const line of terminatedLines(chunk)) {
          const converted = /^ | {2}| \t|\t /.test(line) ? await complete(process, entab(line, stops, all)) : line;
          await process.stdout.write(converted);
        }
      }
    });
  },
});

/** Where the cursor stands after text with no tab or newline. */
function columnAfter(text: Bytes, start: number): number {
  if (!text.includes("\b")) return start + text.length;
  let column = start;
  for (const char of text) column = char === "\b" ? Math.max(0, column - 1) : column + 1;
  return column;
}

function parseStops(lists: readonly Bytes[]): TabStops {
  const stops: number[] = [];
  let [mark, step] = ["", 0];
  for (const item of lists
    .join(",")
    .split(/[, \t]+/)
    .filter(Boolean)) {
    const [, prefix, digits, rest] = /^([/+]?)(\d*)(.*)$/s.exec(item) ?? [];
    if (rest !== "") throw new Failure(`tab size contains invalid character(s): ${quoteValue(rest)}`);
    if (mark !== "") throw new Failure(`'${mark}' specifier only allowed with the last value`);
    if (prefix !== "") [mark, step] = [prefix, Number(digits)];
    else if (Number(digits) === 0) throw new Failure("tab size cannot be 0");
    else if (Number(digits) <= (stops.at(-1) ?? 0)) throw new Failure("tab sizes must be ascending");
    else stops.push(Number(digits));
  }
  if (step === 0 && stops.length <= 1) step = stops.pop() ?? 8;
  const origin = mark === "+" ? (stops.at(-1) ?? 0) : 0;
  return (column) =>
    stops.find((stop) => stop > column) ?? (step === 0 ? undefined : column + step - ((column - origin) % step));
}

/** Blanks become a tab wherever they reach a stop, except for a single space between words. */
function* entab(line: Bytes, stops: TabStops, all: boolean): Steps<Bytes> {
  let result = "";
  let pending = "";
  let column = 0;
  let at = 0;
  const isBlank = (char: Bytes | undefined): boolean => char === " " || char === "\t";
  for (; at < line.length; at++) {
    if (at % 1024 === 1023) yield 64;
    const char = line[at];
    if (!isBlank(char)) {
      if (!all) break;
      result += pending + char;
      pending = "";
      column = char === "\b" ? Math.max(0, column - 1) : column + 1;
      continue;
    }
    const stop = stops(column);
    if (stop === undefined) break;
    column = char === "\t" ? stop : column + 1;
    pending += char;
    if (column < stop) continue;
    const runsOn = isBlank(line[at + 1]) && stops(column) !== undefined;
    result += char === " " && at > 0 && !isBlank(line[at - 1]) && !runsOn ? " " : "\t";
    pending = "";
  }
  return result + pending + line.slice(at);
}
