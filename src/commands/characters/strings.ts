import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseCount } from "../shared/counts.ts";
import { chunks, eachInput } from "../shared/inputs.ts";
import { flag, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const RADIXES = new Map([
  ["o", 8],
  ["d", 10],
  ["x", 16],
]);
/** The NULs before and after each character. */
const ENCODINGS = new Map([
  ["s", [0, 0]],
  ["S", [0, 0]],
  ["b", [1, 0]],
  ["l", [0, 1]],
  ["B", [3, 0]],
  ["L", [0, 3]],
]);

export const strings = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the runs of printable characters in each file.",
  follows: "GNU binutils 2.40",
  options: {
    all: flag("-a, --all", "scan the whole file (the default)"),
    names: flag("-f, --print-file-name", "put the file name before each string"),
    least: value("-n, -NUM, --bytes=N", "print runs of at least N characters (4)"),
    radix: value("-t, --radix=o|d|x", "put its offset before each string"),
    octal: flag("-o", "the same as -t o"),
    whitespace: flag("-w, --include-all-whitespace", "line ends are part of a string too"),
    encoding: value(
      "-e, --encoding=s|S|b|l|B|L",
      "characters of 7 or 8 bits, or of 16 or 32 bits, big- or little-endian",
    ),
    separator: value("-s, --output-separator=STRING", "end each string with STRING"),
  },
  notes: "Differences:\n- Object files are not parsed (-d, -T).\n- There is no --unicode.",
  run(process, { options, operands }) {
    const least = parseCount(options.least ?? "4");
    if (least === undefined) throw new Failure(`invalid integer argument ${options.least}`);
    if (least === 0) throw new Failure("invalid minimum string length 0");
    const radix = RADIXES.get(options.radix ?? (options.octal ? "o" : ""));
    if (options.radix !== undefined && !radix) throw new UsageError(`invalid radix '${options.radix}'`);
    const [before, after] = ENCODINGS.get(options.encoding ?? "s") ?? [];
    if (before === undefined) throw new UsageError(`invalid encoding '${options.encoding}'`);
    const printable = `[\\t -~${options.whitespace ? "\\n-\\r" : ""}${options.encoding === "S" ? "\\x80-\\xff" : ""}]`;
    const size = before + 1 + after;
    const runs = new RegExp(size === 1 ? `${printable}+` : `(?:\\0{${before}}${printable}\\0{${after}})+`, "g");
    return eachInput(
      process,
      operands,
      async (input, name) => {
        const title = options.names ? `${name === "-" ? "{standard input}" : name}: ` : "";
        const run = { text: "", start: 0, end: 0 };
        const finished = (): Bytes => {
          if (run.text.length < least) return "";
          return `${title}${radix ? `${run.start.toString(radix).padStart(7)} ` : ""}${run.text}${options.separator ?? "\n"}`;
        };
        let rest = "";
        let offset = 0;
        for await (const chunk of chunks(input)) {
          const data = rest + chunk;
          let found = "";
          for (const { 0: text, index } of data.matchAll(runs)) {
            if (offset + index !== run.end) {
              found += finished();
              run.text = "";
              run.start = offset + index;
            }
            run.text += size === 1 ? text : text.replaceAll("\0", "");
            run.end = offset + index + text.length;
          }
          // The last bytes may be the start of a character.
          rest = data.slice(Math.max(run.end - offset, data.length - size + 1, 0));
          offset += data.length - rest.length;
          process.system.memory.require(run.text.length);
          await process.stdout.write(found);
        }
        await process.stdout.write(finished());
      },
      (name, error) =>
        error.code === "EISDIR"
          ? `Warning: '${name}' is a directory`
          : error.code === "ENOENT"
            ? `'${name}': No such file`
            : `${name}: ${error.message}`,
    );
  },
});
