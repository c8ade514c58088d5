import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseCount } from "../shared/counts.ts";
import { commit } from "../shared/draft.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { lineBatches, openOperand } from "../shared/inputs.ts";
import { upperCase } from "../shared/letter-case.ts";
import { lineEnd, openTarget, ZERO_TERMINATED } from "../shared/operands.ts";
import { choose, flag, type OptionValues, UsageError, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

const OPTIONS = {
  count: flag("-c, --count", "put the number of occurrences before each line"),
  repeated: flag("-d, --repeated", "print only lines that repeat, once each"),
  all: value("-D, --all-repeated[=METHOD]", "print every repeated line; METHOD is none, prepend or separate"),
  fields: value("-f, -NUM, --skip-fields=N", "do not compare the first N fields"),
  group: value("--group[=METHOD]", "print all, set apart in groups; METHOD is separate, prepend, append or both"),
  ignoreCase: flag("-i, --ignore-case", "ignore the case of letters"),
  skip: value("-s, --skip-chars=N", "do not compare the first N bytes"),
  unique: flag("-u, --unique", "print only lines that do not repeat"),
  width: value("-w, --check-chars=N", "compare at most N bytes"),
  zero: ZERO_TERMINATED,
};
type Options = OptionValues<typeof OPTIONS>;

/** What to print for each line as it comes, and after the last. A line is the `nth` of its group. */
interface Printer {
  line(text: Bytes, nth: number): Bytes;
  end(): Bytes;
}

export const uniq = utility({
  usage: "[OPTION]... [INPUT [OUTPUT]]",
  summary: "Print one line for each run of equal lines.",
  options: OPTIONS,
  rewrite: (args) =>
    args.map((arg, i) => (/^-[fsw-]$/.test(args[i - 1] ?? "") ? arg : arg.replace(/^\+(?=\d+$)/, "-s"))),
  async run(process, { options, operands }) {
    requireOperands(operands, 0, 2);
    const eol = lineEnd(options);
    const keyOf = keyMaker(options);
    const printer = choosePrinter(options, eol);
    const [name = "-", target] = operands;
    const input = await explain(openOperand(process, name), quoteIfNeeded(name));
    const output = await openTarget(process, target);
    if (input.file.kind === "directory") throw new Failure(`error reading ${quoteName(name)}`);
    let previous: Bytes | undefined;
    let nth = 0;
    for await (const lines of lineBatches(input, eol)) {
      let result = "";
      for (const line of lines) {
        const key = keyOf ? keyOf(line) : line;
        nth = key === previous || (options.ignoreCase && equalButForCase(key, previous)) ? nth + 1 : 1;
        previous = key;
        result += printer.line(line, nth);
      }
      await output.write(result);
    }
    if (nth > 0) await output.write(printer.end());
    await commit(output);
    return 0;
  },
});

function equalButForCase(key: Bytes, other: Bytes | undefined): boolean {
  return key.length === other?.length && upperCase(key) === upperCase(other);
}

function amount(text: Bytes | undefined, subject: string): number | undefined {
  if (text === undefined) return undefined;
  const count = parseCount(text);
  if (count === undefined) throw new Failure(`${text}: invalid number of ${subject}`);
  return count;
}

function keyMaker(options: Options): ((line: Bytes) => Bytes) | undefined {
  const fields = amount(options.fields, "fields to skip") ?? 0;
  const skip = amount(options.skip, "bytes to skip") ?? 0;
  const width = amount(options.width, "bytes to compare") ?? Infinity;
  if (fields === 0 && skip === 0 && width === Infinity) return undefined;
  const field = /[ \t\n]*[^ \t\n]*/y;
  return (line) => {
    field.lastIndex = 0;
    for (let i = 0; i < fields && field.lastIndex < line.length; i++) field.test(line);
    const start = field.lastIndex + skip;
    return line.slice(start, start + width);
  };
}

function choosePrinter(options: Options, eol: Bytes): Printer {
  const selects = options.count || options.repeated || options.unique || options.all !== undefined;
  if (options.group !== undefined) {
    const method = choose("--group", options.group || "separate", ["prepend", "append", "separate", "both"]);
    if (selects) throw new UsageError("--group is mutually exclusive with -c/-d/-D/-u");
    return groupPrinter(method, eol);
  }
  if (options.all !== undefined) {
    const method = choose("--all-repeated", options.all || "none", ["none", "prepend", "separate"]);
    if (options.count) throw new UsageError("printing all duplicated lines and repeat counts is meaningless");
    return repeatPrinter(method, !options.unique, eol);
  }
  return selects ? summaryPrinter(options, eol) : { line: (text, nth) => (nth === 1 ? text + eol : ""), end: () => "" };
}

function groupPrinter(method: string, eol: Bytes): Printer {
  let gap = method === "prepend" || method === "both" ? eol : "";
  return {
    line(text, nth) {
      const before = nth === 1 ? gap : "";
      gap = eol;
      return before + text + eol;
    },
    end: () => (method === "append" || method === "both" ? eol : ""),
  };
}

/** Runs one line behind, since a line is known to repeat only when the next has come. */
function repeatPrinter(method: string, printsLast: boolean, eol: Bytes): Printer {
  let gap = method === "prepend" ? eol : "";
  let held = "";
  let repeats = false;
  const end = (): Bytes => (repeats && printsLast ? held : "");
  return {
    line(text, nth) {
      const result = nth === 1 ? end() : (nth === 2 ? gap : "") + held;
      held = text + eol;
      repeats = nth > 1;
      if (repeats && method === "separate") gap = eol;
      return result;
    },
    end,
  };
}

function summaryPrinter(options: Options, eol: Bytes): Printer {
  let first = "";
  let size = 0;
  const end = (): Bytes => {
    if (size === 0 || (size === 1 ? options.repeated : options.unique)) return "";
    return options.count ? `${String(size).padStart(7)} ${first}${eol}` : first + eol;
  };
  return {
    line(text, nth) {
      const result = nth === 1 ? end() : "";
      if (nth === 1) first = text;
      size = nth;
      return result;
    },
    end,
  };
}
