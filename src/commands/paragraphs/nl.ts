import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { eachInput, lineBatches } from "../shared/inputs.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { requireRegex } from "../shared/patterns.ts";
import { utility } from "../shared/utility.ts";

export const nl = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the files with their lines numbered.",
  options: {
    body: value("-b, --body-numbering=STYLE", "which lines of the body to number (t)"),
    delimiter: value(
      "-d, --section-delimiter=CC",
      "a line of CC once, twice or thrice starts a footer, body or header",
    ),
    footer: value("-f, --footer-numbering=STYLE", "which lines of a footer to number (n)"),
    header: value("-h, --header-numbering=STYLE", "which lines of a header to number (n)"),
    increment: value("-i, --line-increment=N", "count in steps of N"),
    blanks: value("-l, --join-blank-lines=N", "N empty lines count as one"),
    format: value("-n, --number-format=FORMAT", "ln (left), rn (right) or rz (right, with zeros)"),
    noRenumber: flag("-p, --no-renumber", "do not start again in each section"),
    separator: value("-s, --number-separator=STRING", "put STRING after the number"),
    start: value("-v, --starting-line-number=N", "start at N"),
    width: value("-w, --number-width=N", "use N columns for the number"),
  },
  notes: "STYLE is a (all), t (not empty), n (none) or pREGEX (lines that match).",
  run(process, { options, operands }) {
    const blanks = requireCount(options.blanks ?? "1", "invalid line number of blank lines", 1);
    const delimiter = options.delimiter?.length === 1 ? `${options.delimiter}:` : (options.delimiter ?? "\\:");
    const sections = [
      selector(process, options.footer ?? "n", "footer", blanks),
      selector(process, options.body ?? "t", "body", blanks),
      selector(process, options.header ?? "n", "header", blanks),
    ];
    const markers = delimiter === "" ? [] : sections.map((_, i) => delimiter.repeat(i + 1));
    const start = integer(options.start ?? "1", "invalid starting line number");
    const increment = integer(options.increment ?? "1", "invalid line number increment");
    const width = requireCount(options.width ?? "6", "invalid line number field width", 1);
    process.system.memory.require(width);
    const format = formatter(options.format ?? "rn", width);
    const separator = options.separator ?? "\t";
    const unnumbered = " ".repeat(width + separator.length);
    let selects = sections[1];
    let number = start;
    return eachInput(process, operands, async (input) => {
      for await (const lines of lineBatches(input)) {
        for (const line of lines) {
          const section = markers.indexOf(line);
          let text = "\n";
          if (section >= 0) {
            selects = sections[section];
            if (!options.noRenumber) number = start;
          } else {
            const verdict = selects(line);
            const numbered = verdict instanceof Promise ? await verdict : verdict;
            text = `${numbered ? format(String(number)) + separator : unnumbered}${line}\n`;
            if (numbered) number += increment;
          }
          const blocked = process.stdout.write(text);
          if (blocked) await blocked;
        }
      }
    });
  },
});

function integer(text: Bytes, complaint: string): bigint {
  if (!/^[+-]?\d+$/.test(text)) throw new Failure(`${complaint}: ${quoteValue(text)}`);
  return BigInt(text);
}

function selector(process: Process, style: Bytes, section: string, blanks: number): (line: Bytes) => Maybe<boolean> {
  if (style[0] === "t") return (line) => line !== "";
  if (style[0] === "n") return () => false;
  if (style[0] === "p") {
    const regex = requireRegex(style.slice(1), { syntax: "basic" });
    return (line) => regex.test(process, line);
  }
  if (style[0] !== "a") throw new UsageError(`invalid ${section} numbering style: ${quoteValue(style)}`);
  let run = 0;
  return (line) => {
    run = line === "" ? (run + 1) % blanks : 0;
    return run === 0;
  };
}

function formatter(format: Bytes, width: number): (digits: string) => Bytes {
  if (format === "ln") return (digits) => digits.padEnd(width);
  if (format === "rn") return (digits) => digits.padStart(width);
  if (format !== "rz") throw new UsageError(`invalid line numbering format: ${quoteValue(format)}`);
  return (digits) => (digits[0] === "-" ? `-${digits.slice(1).padStart(width - 1, "0")}` : digits.padStart(width, "0"));
}
