import { ByteBuffer } from "../../base/byte-buffer.ts";
import { type Bytes, charLength, countOccurrences, incompleteTail } from "../../base/bytes.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { codeAt } from "../../pattern/chars.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { eachInput } from "../shared/inputs.ts";
import { listedNames } from "../shared/operands.ts";
import { flag, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { codeWidth } from "../shared/width.ts";

const COLUMNS = ["lines", "words", "chars", "bytes", "longest"] as const;
const STREAM_WIDTH = 7;
const WIDE_SPACE = /[\p{Zs}\u2060]/u;

type Column = (typeof COLUMNS)[number];

export const wc = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Count the lines, words and bytes of each file.",
  options: {
    bytes: flag("-c, --bytes", "count bytes"),
    chars: flag("-m, --chars", "count characters"),
    lines: flag("-l, --lines", "count newlines"),
    longest: flag("-L, --max-line-length", "give the width of the widest line"),
    words: flag("-w, --words", "count words"),
    listFile: value("--files0-from=FILE", "take the file names from FILE, each ended by NUL"),
  },
  notes: "Differences:\n- With -c alone, it still moves the offset of standard input to the end.",
  async run(process, { options, operands }) {
    const { listFile } = options;
    const names = listFile === undefined ? operands : await listedNames(process, listFile, operands);
    if (listFile !== undefined && names.length === 0) return 0;
    const chosen = COLUMNS.filter((column) => options[column]);
    const columns: readonly Column[] = chosen.length > 0 ? chosen : ["lines", "words", "bytes"];
    const streamed = listFile !== undefined && (await describe(process, listFile))?.kind !== "file";
    const width = streamed || (columns.length === 1 && names.length <= 1) ? 1 : await columnWidth(process, names);
    const row = (counts: Counts, name: Bytes | undefined): Bytes => {
      const label = name === undefined ? "" : ` ${name.includes("\n") ? quoteName(name) : name}`;
      return `${columns.map((column) => String(counts[column]).padStart(width)).join(" ")}${label}\n`;
    };
    const total = new Counts();
    let sawDirectory = false;
    const status = await eachInput(
      process,
      names,
      async (input, name) => {
        const counts = new Counts();
        if (input.file.kind === "directory") {
          sawDirectory = true;
          await process.warn(`${quoteIfNeeded(names.length > 0 ? name : "standard input")}: Is a directory`);
        } else await countInput(input, counts, columns, usesBytes(process.env));
        total.add(counts);
        await process.stdout.write(row(counts, names.length > 0 ? name : undefined));
      },
      (name, error) => (name === "" ? "invalid zero-length file name" : `${quoteIfNeeded(name)}: ${error.message}`),
    );
    if (names.length > 1) await process.stdout.write(row(total, "total"));
    return sawDirectory ? 1 : status;
  },
});

async function describe(process: Process, name: Bytes): Promise<{ kind: string; size: number } | undefined> {
  return name === "-" ? process.stdin.file.stat() : process.fs.tryStat(name);
}

/** Wide enough for the total size of the files, which no count can exceed. */
async function columnWidth(process: Process, names: readonly Bytes[]): Promise<number> {
  let least = 1;
  let size = 0;
  for (const name of names.length > 0 ? names : ["-"]) {
    const stat = await describe(process, name);
    if (stat?.kind === "file") size += stat.size;
    else if (stat) least = STREAM_WIDTH;
  }
  return Math.max(least, String(size).length);
}

async function countInput(
  input: Input,
  counts: Counts,
  columns: readonly Column[],
  singleBytes: boolean,
): Promise<void> {
  const scans = columns.some((column) => column !== "lines" && column !== "bytes");
  const countsLines = columns.includes("lines");
  const { file } = input;
  if (!scans && !countsLines && file.kind === "file") {
    // The last stretch is still read, for files such as those of /proc, whose size says nothing.
    const start = file.position ?? 0;
    counts.bytes = Math.max(0, (await file.stat()).size - start - CHUNK_SIZE);
    if (counts.bytes > 0) file.seek(start + counts.bytes);
  }
  let partial = "";
  const buffer = new ByteBuffer(0);
  for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) {
    counts.bytes += chunk.length;
    if (countsLines) counts.lines += countOccurrences(chunk, "\n");
    if (!scans) continue;
    const text = partial + chunk;
    const whole = text.length - (singleBytes ? 0 : incompleteTail(text));
    counts.scan(text, buffer.load(text), whole, singleBytes);
    partial = text.slice(whole);
  }
}

class Counts {
  lines = 0;
  words = 0;
  chars = 0;
  bytes = 0;
  longest = 0;
  #column = 0;
  /** 1 between words and 0 within one, so that counting a word needs no branch. */
  #between = 1;

  add(other: Counts): void {
    this.lines += other.lines;
    this.words += other.words;
    this.chars += other.chars;
    this.bytes += other.bytes;
    this.longest = Math.max(this.longest, other.longest);
  }

  /** Counts words, characters and columns up to `end`, where a character ends. `buffer` holds the text too. */
  scan(text: Bytes, buffer: ByteBuffer, end: number, singleBytes: boolean): void {
    const { bytes } = buffer;
    for (let at = this.#scanPlain(buffer, 0, end); at < end; at = this.#scanPlain(buffer, at, end)) {
      const length = singleBytes ? 1 : charLength(text, at);
      if (length > 1) this.#countWide(codeAt(text, at));
      else if (singleBytes || bytes[at] < 0x80) this.#countControl(bytes[at]);
      at += length;
    }
  }

  /** Takes a run of printable ASCII, and gives its end. */
  #scanPlain({ bytes, words: view }: ByteBuffer, from: number, end: number): number {
    let between = this.#between;
    let words = 0;
    let at = from;
    // Four bytes at a time. Adding to each sets its high bit if it has reached a bound.
    for (; at + 4 <= end; at += 4) {
      const four = view.getInt32(at, true);
      if ((four | (four + 0x01010101) | ~(four + 0x60606060)) & 0x80808080) break;
      const spaces = (~(four + 0x5f5f5f5f) >>> 7) & 0x01010101;
      words += Math.imul(((spaces << 8) | between) & ~spaces, 0x01010101) >>> 24;
      between = spaces >>> 24;
    }
    for (; at < end; at++) {
      const byte = bytes[at];
      if (byte < 0x20 || byte > 0x7e) break;
      const space = (byte - 0x21) >>> 31;
      words += between & (space ^ 1);
      between = space;
    }
    this.#between = between;
    this.words += words;
    this.chars += at - from;
    this.#column += at - from;
    this.longest = Math.max(this.longest, this.#column);
    return at;
  }

  #countControl(byte: number): void {
    this.chars++;
    if (byte < 0x09 || byte > 0x0d) return;
    this.#between = 1;
    if (byte === 0x09) this.#column += 8 - (this.#column % 8);
    else if (byte !== 0x0b) this.#column = 0;
  }

  #countWide(code: number): void {
    this.chars++;
    const width = codeWidth(code);
    if (width < 0) return;
    this.#column += width;
    const space = Number((code === 0xa0 || code >= 0x1680) && WIDE_SPACE.test(String.fromCodePoint(code)));
    this.words += this.#between & (space ^ 1);
    this.#between = space;
  }
}
