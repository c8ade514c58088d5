import { compareSpans } from "../../base/byte-buffer.ts";
import { requireOperands } from "../shared/failures.ts";
import { openReaders } from "../shared/line-reader.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { flag, value } from "../shared/options.ts";
import { ORDER_OPTIONS, OrderCheck } from "../shared/order-check.ts";
import { SpanOutput } from "../shared/span-output.ts";
import { utility } from "../shared/utility.ts";

export const comm = utility({
  usage: "[OPTION]... FILE1 FILE2",
  summary: "Compare two sorted files: print the lines of only the first, of only the second, and of both.",
  options: {
    noFirst: flag("-1", "leave out the first column"),
    noSecond: flag("-2", "leave out the second column"),
    noThird: flag("-3", "leave out the third column"),
    ...ORDER_OPTIONS,
    delimiter: value("--output-delimiter=STRING", "put STRING between the columns"),
    total: flag("--total", "end with the number of lines in each column"),
    zero: ZERO_TERMINATED,
  },
  async run(process, args) {
    const { options, operands } = args;
    requireOperands(operands, 2, 2);
    const eol = lineEnd(options);
    const delimiter = (options.delimiter ?? "\t") || "\0";
    const shown = [!options.noFirst, !options.noSecond, !options.noThird];
    const indents = shown.map((_, column) => delimiter.repeat(shown.slice(0, column).filter(Boolean).length));
    const order = new OrderCheck(process, args.last("check", "noCheck"));
    const readers = await openReaders(process, operands, eol);
    const output = new SpanOutput(process.stdout);
    const { buffer } = output;
    const lines = [await output.readSpan(readers[0]), await output.readSpan(readers[1])];
    const descended = [false, false];
    const totals = [0, 0, 0];
    for (let first = lines[0] ?? lines[1]; first; first = lines[0] ?? lines[1]) {
      const second = lines[1];
      const difference = !lines[0] ? 1 : !second ? -1 : compareSpans(first, second);
      const column = difference < 0 ? 0 : difference > 0 ? 1 : 2;
      totals[column]++;
      order.sawUnpaired ||= difference !== 0;
      if (shown[column]) {
        buffer.add(indents[column]);
        buffer.addSpan(column === 1 && second ? second : first);
        buffer.add(eol);
        if (output.isFull) await output.flush();
      }
      for (let file = 0; file < 2; file++) {
        const previous = lines[file];
        if (!previous || column === 1 - file) continue;
        const line = readers[file].isReady ? readers[file].takeSpan() : await output.readSpan(readers[file]);
        lines[file] = line;
        // The last two lines are judged again at the end, when an unpaired line may have been seen.
        if (line) descended[file] = compareSpans(line, previous) < 0;
        if (descended[file] && order.minds(file)) {
          await output.flush();
          await order.disorder(file, `file ${file + 1} is not in sorted order`);
        }
      }
    }
    if (options.total) await process.stdout.write([...totals, "total"].join(delimiter) + eol);
    order.finish();
    return 0;
  },
});
