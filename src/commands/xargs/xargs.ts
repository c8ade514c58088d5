import type { Bytes } from "../../base/bytes.ts";
import { expandEscapes } from "../../format/escapes.ts";
import { Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { Batch, COMMAND_LINE_SIZE, sizeOf } from "../shared/batch.ts";
import { explain, survive } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { type Arguments, flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { delimitedItems, type Item, quotedItems } from "./items.ts";
import { Pool } from "./pool.ts";

const OPTIONS = {
  zero: flag("-0, --null", "items end with NUL; quotes are not special"),
  file: value("-a, --arg-file=FILE", "read items from FILE"),
  delimiter: value("-d, --delimiter=CHARACTER", "items end with CHARACTER; quotes are not special"),
  end: value("-E END", "stop at the item END"),
  optionalEnd: value("-e[END], --eof[=END]", "the same"),
  replace: value("-I R", "run once for each line, which replaces R in the arguments"),
  optionalReplace: value("-i[R], --replace[=R]", "the same; R is {} by default"),
  lines: value("-L N", "use at most N lines for each command"),
  optionalLines: value("-l[N], --max-lines[=N]", "the same; N is 1 by default"),
  args: value("-n, --max-args=N", "use at most N items for each command"),
  openTerminal: flag("-o, --open-tty", "is not supported"),
  processes: value("-P, --max-procs=N", "run up to N commands at a time; 0 for many"),
  ask: flag("-p, --interactive", "is not supported"),
  slotVariable: value("--process-slot-var=VAR", "give each running command its own number in VAR"),
  skipEmpty: flag("-r, --no-run-if-empty", "run nothing if there are no items"),
  size: value("-s, --max-chars=N", "limit a command line to N bytes"),
  showLimits: flag("--show-limits", "show the limit on a command line"),
  verbose: flag("-t, --verbose", "print each command on stderr"),
  exact: flag("-x, --exit", "fail if the items of -n do not fit the limit"),
};
type Args = Arguments<typeof OPTIONS>;

/** How items are shared out among commands. */
type Grouping =
  { readonly by: "args" | "lines"; readonly most: number } | { readonly by: "replace"; readonly marker: Bytes };

const GROUPING_NAMES = { args: "--max-args", lines: "--max-lines", replace: "--replace" };
const LARGEST_SIZE = 2 * 1024 * 1024;
/** Leaves room under `maxProcesses` for what the commands start themselves. */
const MOST_PROCESSES = 100;

export const xargs = utility({
  usage: "[OPTION]... [COMMAND [ARG]...]",
  summary: "Run COMMAND, or echo, with further arguments read from stdin.",
  notes: `Differences:\nAt most ${MOST_PROCESSES} commands run at a time. -o and -p fail, even on a terminal.`,
  follows: "GNU findutils 4.9",
  stopAtOperand: true,
  options: OPTIONS,
  async run(process, args) {
    const { options, operands, last } = args;
    const grouping = await chooseGrouping(process, args);
    const size = Math.min(parseCount("s", options.size ?? String(COMMAND_LINE_SIZE), 1), LARGEST_SIZE);
    const delimiter = last("zero", "delimiter") === "zero" ? "\0" : parseDelimiter(options.delimiter);
    const endKey = last("end", "optionalEnd");
    const end = (delimiter === undefined && endKey && options[endKey]) || undefined;
    const { file = "-" } = options;
    const pool = new Pool(process, {
      size: Math.min(parseCount("P", options.processes ?? "1", 0) || Infinity, MOST_PROCESSES),
      verbose: options.verbose,
      stdin: file === "-" ? new Source("") : undefined,
      slotVariable: options.slotVariable,
    });
    const input = await explain(openOperand(process, file), `Cannot open input file ${quoteValue(file)}`);
    if (options.showLimits) await process.printError(`Size of command buffer we are actually using: ${size}\n`);
    const command = operands.length > 0 ? operands : ["echo"];
    if (sizeOf(command) > size) throw new Failure("cannot fit single argument within argument list size limit");

    const items =
      delimiter === undefined
        ? quotedItems(process, input, grouping?.by === "replace", size)
        : delimitedItems(input, delimiter);
    const lines = commandLines(until(end, items), command, grouping, size, options);
    const succeeded = await survive(process, async () => {
      for await (const argv of lines) {
        if (options.ask || options.openTerminal)
          throw new Failure("failed to open /dev/tty for reading: No such device or address");
        await pool.run(argv);
        if (pool.aborted) break;
      }
    });
    const status = await pool.finish();
    return succeeded ? status : 1;
  },
});

async function* until(end: Bytes | undefined, batches: AsyncIterable<Item[]>): AsyncGenerator<Item[]> {
  for await (const items of batches) {
    const at = items.findIndex(({ text }) => text === end);
    yield at < 0 ? items : items.slice(0, at);
    if (at >= 0) return;
  }
}

async function* commandLines(
  batches: AsyncIterable<Item[]>,
  command: readonly Bytes[],
  grouping: Grouping | undefined,
  size: number,
  { exact, skipEmpty }: Args["options"],
): AsyncGenerator<Bytes[]> {
  const batch = new Batch(command, size);
  const mustFit = grouping?.by === "lines" || (exact && grouping !== undefined);
  let empty = true;
  let counted = 0;
  try {
    for await (const items of batches) {
      for (const { text, endsLine } of items) {
        const arg = text.includes("\0") ? text.slice(0, text.indexOf("\0")) : text;
        empty = false;
        if (grouping?.by === "replace") {
          yield substitute(command, grouping.marker, arg, size);
          continue;
        }
        if (!batch.fits(arg) && batch.count > 0) {
          if (mustFit) throw new Failure("argument list too long");
          yield batch.take();
          counted = 0;
        }
        if (!batch.fits(arg)) throw new Failure("argument line too long");
        batch.add(arg);
        if ((grouping?.by === "args" || endsLine) && ++counted === grouping?.most) {
          yield batch.take();
          counted = 0;
        }
      }
    }
  } catch (error) {
    // What came before a bad item is still used.
    if (error instanceof Failure && batch.count > 0 && !mustFit) yield batch.take();
    throw error;
  }
  if (batch.count > 0 || (empty && !skipEmpty && grouping?.by !== "replace")) yield batch.take();
}

function substitute(command: readonly Bytes[], marker: Bytes, item: Bytes, size: number): Bytes[] {
  if (item.length >= size) throw new Failure("argument line too long");
  const markers = command.slice(1).reduce((sum, word) => sum + word.split(marker).length - 1, 0);
  if (marker === "" || sizeOf(command) + markers * (item.length - marker.length) > size)
    throw new Failure("argument list too long");
  return command.map((word, at) => (at === 0 ? word : word.replaceAll(marker, () => item)));
}

/** -I, -L and -n exclude each other: the last one wins, except that -n1 agrees with -I. */
async function chooseGrouping(process: Process, { given }: Args): Promise<Grouping | undefined> {
  let grouping: Grouping | undefined;
  for (const { key, value: text } of given) {
    let next: [Grouping, spelling: string];
    if (key === "args") next = [{ by: "args", most: parseCount("n", text, 1) }, "--max-args/-n"];
    else if (key === "lines") next = [{ by: "lines", most: parseCount("L", text, 1) }, "-L"];
    else if (key === "optionalLines") next = [{ by: "lines", most: parseCount("l", text || "1", 1) }, "--max-lines/-l"];
    else if (key === "replace") next = [{ by: "replace", marker: text }, "--replace/-I/-i"];
    else if (key === "optionalReplace") next = [{ by: "replace", marker: text || "{}" }, "--replace/-I/-i"];
    else continue;
    if (grouping?.by === "replace" && key === "args" && Number(text) === 1) continue;
    if (grouping && grouping.by !== next[0].by) {
      const old = GROUPING_NAMES[grouping.by];
      await process.warn(
        `warning: options ${old} and ${next[1]} are mutually exclusive, ignoring previous ${old} value`,
      );
    }
    [grouping] = next;
  }
  return grouping;
}

function parseCount(letter: string, text: Bytes, least: number): number {
  if (!/^ *[-+]?\d+$/.test(text)) throw new UsageError(`invalid number "${text}" for -${letter} option`);
  if (Number(text) < least) throw new UsageError(`value ${text} for -${letter} option should be >= ${least}`);
  return Number(text);
}

function parseDelimiter(text: Bytes | undefined): Bytes | undefined {
  if (text === undefined || text.length === 1) return text;
  if (/^\\([abfnrtv\\]|[0-7]{1,3}|x[\da-fA-F]{1,2})$/.test(text)) return expandEscapes(text, "format").text;
  if (text.startsWith("\\") && /^.[abfnrtv\\]/.test(text)) return parseDelimiter(text.slice(0, 2));
  if (text.startsWith("\\")) throw new Failure(`Invalid escape sequence ${text} in input delimiter specification.`);
  throw new Failure(
    `Invalid input delimiter specification ${text}: the delimiter must be either a single character or an escape sequence starting with \\.`,
  );
}
