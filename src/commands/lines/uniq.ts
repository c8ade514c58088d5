import { type ByteBuffer, compareSpans, type Span } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { findBlank, skipBlanks } from "../shared/blanks.ts";
import { parseCount } from "../shared/counts.ts";
import { commit } from "../shared/draft.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { compareIgnoringCase } from "../shared/letter-case.ts";
import { LineReader } from "../shared/line-reader.ts";
import { lineEnd, openTarget, ZERO_TERMINATED } from "../shared/operands.ts";
import { choose, flag, type OptionValues, UsageError, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { SpanOutput } from "../shared/span-output.ts";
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

/** Prints for each line as it comes, and after the last. A line is the `nth` of its group. */
interface Printer {
  line(out: ByteBuffer, line: Span, nth: number): void;
  end(out: ByteBuffer): void;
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
    const compare = options.ignoreCase ? compareIgnoringCase : compareSpans;
    const spans = new SpanOutput(output);
    let previous: Span | undefined;
    let nth = 0;
    await spans.eachLine(new LineReader(process, input, eol), (line) => {
      const key = keyOf ? keyOf(line) : line;
      nth = previous && compare(key, previous) === 0 ? nth + 1 : 1;
      previous = key;
      printer.line(spans.buffer, line, nth);
    });
    if (nth > 0) printer.end(spans.buffer);
    await spans.flush();
    await commit(output);
    return 0;
  },
});

function amount(text: Bytes | undefined, subject: string): number | undefined {
  if (text === undefined) return undefined;
  const count = parseCount(text);
  if (count === undefined) throw new Failure(`${text}: invalid number of ${subject}`);
  return count;
}

function keyMaker(options: Options): ((line: Span) => Span) | undefined {
  const fields = amount(options.fields, "fields to skip") ?? 0;
  const skip = amount(options.skip, "bytes to skip") ?? 0;
  const width = amount(options.width, "bytes to compare") ?? Infinity;
  if (fields === 0 && skip === 0 && width === Infinity) return undefined;
  return ({ source, start: lineStart, end }) => {
    let start = lineStart;
    for (let i = 0; i < fields && start < end; i++)
      start = findBlank(source, skipBlanks(source.bytes, start, end), end);
    start = Math.min(end, start + skip);
    return { source, start, end: start + Math.min(width, end - start) };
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
  if (selects) return summaryPrinter(options, eol);
  return {
    line(out, line, nth) {
      if (nth === 1) print(out, line, eol);
    },
    end() {},
  };
}

function print(out: ByteBuffer, line: Span, eol: Bytes): void {
  out.addSpan(line);
  out.add(eol);
}

function groupPrinter(method: string, eol: Bytes): Printer {
  let gap = method === "prepend" || method === "both" ? eol : "";
  return {
    line(out, line, nth) {
      if (nth === 1) out.add(gap);
      gap = eol;
      print(out, line, eol);
    },
    end: (out) => out.add(method === "append" || method === "both" ? eol : ""),
  };
}

/** Runs one line behind, since a line is known to repeat only when the next has come. */
function repeatPrinter(method: string, printsLast: boolean, eol: Bytes): Printer {
  let gap = method === "prepend" ? eol : "";
  let held: Span | undefined;
  let repeats = false;
  const end = (out: ByteBuffer): void => {
    if (held && repeats && printsLast) print(out, held, eol);
  };
  return {
    line(out, line, nth) {
      if (nth === 2) out.add(gap);
      if (held && nth > 1) print(out, held, eol);
      else end(out);
      held = line;
      repeats = nth > 1;
      if (repeats && method === "separate") gap = eol;
    },
    end,
  };
}

function summaryPrinter({ count, repeated, unique }: Options, eol: Bytes): Printer {
  let first: Span | undefined;
  let size = 0;
  const end = (out: ByteBuffer): void => {
    if (!first || (size === 1 ? repeated : unique)) return;
    if (count) {
      out.addInteger(size, 7);
      out.add(" ");
    }
    print(out, first, eol);
  };
  return {
    line(out, line, nth) {
      if (nth === 1) {
        end(out);
        first = line;
      }
      size = nth;
    },
    end,
  };
}
