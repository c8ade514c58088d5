import type { Bytes } from "../../kernel/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Regex } from "../../pattern/regex.ts";
import { eachInput } from "../shared/inputs.ts";
import { flag, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { requireRegex } from "./patterns.ts";

type Span = readonly [start: number, end: number];

export const tac = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the lines of each file, last first.",
  options: {
    before: flag("-b, --before", "a separator starts a record, and does not end it"),
    regex: flag("-r, --regex", "the separator is a regular expression"),
    separator: value("-s, --separator=STRING", "records are separated by STRING, not newline"),
  },
  run(process, { options, operands }) {
    const separator = options.separator ?? "\n";
    if (options.regex && separator === "") throw new Failure("separator cannot be empty");
    const regex = options.regex ? requireRegex(separator, { syntax: "emacs", multiline: "\n" }) : undefined;
    return eachInput(
      process,
      operands,
      async (input) => {
        const text = await input.readAll();
        let end = text.length;
        let searchEnd = end;
        for (;;) {
          const span = regex
            ? await lastMatch(process, regex, text, searchEnd)
            : lastText(separator || "\0", text, searchEnd);
          const start = span ? span[options.before ? 0 : 1] : 0;
          const blocked = process.stdout.write(text.slice(start, end)) ?? process.tick();
          if (blocked) await blocked;
          if (!span) break;
          end = start;
          searchEnd = span[0];
        }
        process.hold(-text.length);
      },
      (name, error, opened) =>
        opened
          ? `${quoteIfNeeded(name)}: read error: Invalid argument`
          : `failed to open ${quoteName(name)} for reading: ${error.message}`,
    );
  },
});

function lastText(separator: Bytes, text: Bytes, end: number): Span | undefined {
  const start = end < separator.length ? -1 : text.lastIndexOf(separator, end - separator.length);
  return start < 0 ? undefined : [start, start + separator.length];
}

/** The match that starts last within `text[0..end)`. It looks at an ever wider stretch before `end`. */
async function lastMatch(process: Process, regex: Regex, text: Bytes, end: number): Promise<Span | undefined> {
  const subject = text.slice(0, end);
  for (let reach = 4; ; reach *= 2) {
    let last: Span | undefined;
    for (let from = Math.max(0, end - reach); from < end; ) {
      const match = await regex.exec(process, subject, from);
      if (!match || match.start >= end) break;
      last = [match.start, match.end];
      from = match.start + 1;
    }
    if (last || reach >= end) return last;
  }
}
