import { type Bytes, compareBytes } from "../../base/bytes.ts";
import { requireOperands } from "../shared/failures.ts";
import { openReaders } from "../shared/line-reader.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { flag, value } from "../shared/options.ts";
import { ORDER_OPTIONS, OrderCheck } from "../shared/order-check.ts";
import { utility } from "../shared/utility.ts";

const FILES_OF_COLUMN = [[0], [1], [0, 1]];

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
    const lines: (Bytes | undefined)[] = [await readers[0].next(), await readers[1].next()];
    const descended = [false, false];
    const totals = [0, 0, 0];
    while (lines[0] !== undefined || lines[1] !== undefined) {
      const [a, b] = lines;
      const difference = a === undefined ? 1 : b === undefined ? -1 : a === b ? 0 : compareBytes(a, b);
      const column = difference < 0 ? 0 : difference > 0 ? 1 : 2;
      totals[column]++;
      order.sawUnpaired ||= difference !== 0;
      const blocked = shown[column] && process.stdout.write(indents[column] + (column === 0 ? a : b) + eol);
      if (blocked) await blocked;
      for (const file of FILES_OF_COLUMN[column]) {
        const next = readers[file].next();
        const line = next instanceof Promise ? await next : next;
        // The last two lines are judged again at the end, when an unpaired line may have been seen.
        if (line !== undefined) descended[file] = line < (lines[file] ?? "");
        if (descended[file]) await order.disorder(file, `file ${file + 1} is not in sorted order`);
        lines[file] = line;
      }
    }
    if (options.total) await process.stdout.write([...totals, "total"].join(delimiter) + eol);
    order.finish();
    return 0;
  },
});
