import type { Bytes } from "../../base/bytes.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Regex } from "../../pattern/regex.ts";
import { readExactly } from "../compression/read-exactly.ts";
import { chunks, eachInput } from "../shared/inputs.ts";
import { LINE_OVERHEAD } from "../shared/line-reader.ts";
import { flag, value } from "../shared/options.ts";
import { requireRegex } from "../shared/patterns.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

type Span = readonly [start: number, end: number];

export const tac = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the lines of each file, last first.",
  options: {
    before: flag("-b, --before", "a separator starts a record, and does not end it"),
    regex: flag("-r, --regex", "the separator is a regular expression"),
    separator: value("-s, --separator=STRING", "records are separated by STRING, not newline"),
  },
  notes: "Differences:\n- Standard input is read from its offset on, even if it is a regular file.",
  run(process, { options, operands }) {
    const separator = options.separator ?? "\n";
    if (options.regex && separator === "") throw new Failure("separator cannot be empty");
    const regex = options.regex ? requireRegex(separator, { syntax: "emacs", multiline: "\n" }) : undefined;
    return eachInput(
      process,
      operands,
      (input) =>
        regex || options.before || separator.length !== 1
          ? reverseRecords(process, input, regex ?? (separator || "\0"), options.before)
          : reverseLines(process, input, separator),
      (name, error, opened) =>
        opened
          ? `${quoteIfNeeded(name)}: read error: Invalid argument`
          : `failed to open ${quoteName(name)} for reading: ${error.message}`,
    );
  },
});

/** The usual case, which takes a chunk at a time. */
async function reverseLines(process: Process, input: Input, eol: Bytes): Promise<void> {
  /** The end of a line that starts in an earlier chunk. */
  let rest = "";
  for await (const chunk of lastChunkFirst(process, input)) {
    const start = chunk.indexOf(eol) + 1;
    if (start === 0) {
      rest = chunk + rest;
      process.system.memory.require(rest.length);
      continue;
    }
    const lines = chunk.slice(start).split(eol).reverse();
    await process.stdout.write(lines.shift() + rest);
    if (lines.length > 0) await process.stdout.write(lines.join(eol) + eol);
    rest = chunk.slice(0, start);
  }
  await process.stdout.write(rest);
}

/** A large regular file is read backwards. Anything else has to be kept. */
async function* lastChunkFirst(process: Process, input: Input): AsyncGenerator<Bytes> {
  const { file } = input;
  const start = file.position ?? 0;
  let end = file.kind === "file" ? Math.max(start, (await file.stat()).size - CHUNK_SIZE) : start;
  if (end > start) file.seek(end);
  const kept: Bytes[] = [];
  for await (const chunk of chunks(input)) {
    process.hold(chunk.length + LINE_OVERHEAD);
    kept.push(chunk);
  }
  for (const chunk of kept.reverse()) {
    process.hold(-chunk.length - LINE_OVERHEAD);
    yield chunk;
  }
  while (end > start) {
    const size = Math.min(CHUNK_SIZE, end - start);
    end -= size;
    file.seek(end);
    yield await readExactly(input, size);
  }
}

async function reverseRecords(
  process: Process,
  input: Input,
  separator: Regex | Bytes,
  before: boolean,
): Promise<void> {
  const text = await input.readAll();
  let end = text.length;
  let searchEnd = end;
  for (;;) {
    const span =
      typeof separator === "string"
        ? lastText(separator, text, searchEnd)
        : await lastMatch(process, separator, text, searchEnd);
    const start = span ? span[before ? 0 : 1] : 0;
    const blocked = process.stdout.write(text.slice(start, end)) ?? process.tick();
    if (blocked) await blocked;
    if (!span) break;
    end = start;
    searchEnd = span[0];
  }
  process.hold(-text.length);
}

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
