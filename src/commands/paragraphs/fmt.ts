import { type ByteBuffer, compareRanges, type Span, spanOf } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { skipBlanks } from "../shared/blanks.ts";
import { requireCount } from "../shared/counts.ts";
import { eachInput } from "../shared/inputs.ts";
import { LineReader } from "../shared/line-reader.ts";
import { cannotRead } from "../shared/operands.ts";
import { flag, type OptionValues, quoteValue, UsageError, value } from "../shared/options.ts";
import { SpanOutput } from "../shared/span-output.ts";
import { utility } from "../shared/utility.ts";
import { MOST_WORDS, planLines, splitPoint, Word } from "./fmt-breaks.ts";

const OPTIONS = {
  crown: flag("-c, --crown-margin", "keep the indents of the first two lines"),
  prefix: value("-p, --prefix=STRING", "fill only the lines that start with STRING, and keep it on each"),
  splitOnly: flag("-s, --split-only", "break long lines, but join none"),
  tagged: flag("-t, --tagged-paragraph", "the first line is indented differently from the second"),
  uniform: flag("-u, --uniform-spacing", "one space between words, and two between sentences"),
  width: value("-w, --width=WIDTH", "the widest line (75)"),
  misplaced: value("-NUM", "as the first argument, the same as -w NUM"),
  goal: value("-g, --goal=WIDTH", "the width to aim for (93% of the widest)"),
};
type Options = OptionValues<typeof OPTIONS>;

const WIDEST = 2500;
const MOST_BYTES = 5000;
const TAGGED_INDENT = 3;

/** How a line starts: the columns of its prefix and of its text. */
interface Margin {
  readonly prefixColumn: number;
  readonly column: number;
  readonly hasPrefix: boolean;
  /** Where its text starts. */
  readonly start: number;
  readonly isFilled: boolean;
}

export const fmt = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Fill each paragraph, choosing the breaks that give the most even lines.",
  options: OPTIONS,
  rewrite: (args) => args.map((arg, i) => (i === 0 ? arg.replace(/^-(?=\d)/, "-w") : arg)),
  run(process, { options, operands }) {
    if (options.misplaced !== undefined) {
      throw new UsageError(
        `invalid option -- ${options.misplaced[0]}; -WIDTH is recognized only when it is the first\noption; use -w N instead`,
      );
    }
    const widest = bounded(options.width ?? "75", WIDEST);
    const goal = options.goal === undefined ? Math.floor((widest * 187) / 200) : bounded(options.goal, widest);
    const width = options.goal !== undefined && options.width === undefined ? goal + 10 : widest;
    return eachInput(
      process,
      operands,
      async (input) => {
        const output = new SpanOutput(process.stdout);
        const filler = new Filler(output.buffer, options, width, goal);
        const reader = new LineReader(process, input, "\n");
        for (let line = await output.readSpan(reader); line; ) {
          for (
            let isDone = filler.take(line, reader.terminated);
            output.isFull || !isDone;
            isDone ||= filler.takeWords()
          ) {
            await output.flush();
            await process.tick(MOST_WORDS);
          }
          const turn = process.tick((8 + line.end - line.start) / 32);
          if (turn) await turn;
          line = reader.isReady ? reader.takeSpan() : await output.readSpan(reader);
        }
        filler.endParagraph();
        await output.flush();
      },
      (name, error, opened) => (opened ? "read error" : cannotRead(name, error, opened)),
    );
  },
});

function bounded(text: Bytes, most: number): number {
  const width = requireCount(text, "invalid width");
  if (width > most) throw new Failure(`invalid width: ${quoteValue(text)}: Numerical result out of range`);
  return width;
}

/** Gathers lines into paragraphs, and prints each filled. */
class Filler {
  readonly #out: ByteBuffer;
  readonly #options: Options;
  readonly #width: number;
  readonly #goal: number;
  readonly #prefix: { readonly lead: number; readonly text: Span; readonly length: number };
  #usesTabs = false;
  #first: Margin | undefined;
  #lineCount = 0;
  #otherIndent = 0;
  #previousLength = 0;
  #words: Word[] = [];
  #bytes = 0;
  /** What is left of the current line, and the column where that starts. */
  #rest = spanOf("");
  #column = 0;

  constructor(out: ByteBuffer, options: Options, width: number, goal: number) {
    this.#out = out;
    this.#options = options;
    this.#width = width;
    this.#goal = goal;
    const written = options.prefix ?? "";
    const rest = written.replace(/^ +/, "");
    this.#prefix = { lead: written.length - rest.length, text: spanOf(rest.replace(/ +$/, "")), length: rest.length };
  }

  /** Gives false if the line has more words, for `takeWords`. */
  take(line: Span, isTerminated: boolean): boolean {
    const { source, end } = line;
    const margin = this.#readMargin(line);
    if (this.#first && !this.#continues(this.#first, margin)) this.endParagraph();
    if (!margin.isFilled) {
      this.#copy(line, margin);
      if (
        isTerminated ||
        (margin.start === end && margin.column >= margin.prefixColumn + Math.max(1, this.#prefix.text.end))
      )
        this.#out.addByte(0x0a);
      return true;
    }
    if (!this.#first) this.#startParagraph(margin);
    else if (this.#lineCount === 1) this.#otherIndent = margin.column;
    this.#lineCount++;
    this.#rest = { source, start: margin.start, end };
    this.#column = margin.column;
    return this.takeWords();
  }

  /** Takes a bounded number of the line's words, and says whether those were all. */
  takeWords(): boolean {
    const { source, end } = this.#rest;
    let { start } = this.#rest;
    for (let count = 0; start < end && count < MOST_WORDS; count++) {
      const word = new Word(source, start, findSpace(source, start + 1, end));
      const wordEnd = this.#column + word.length;
      start = skipBlanks(source.bytes, word.end, end);
      this.#column = this.#columnAfter(wordEnd, source, word.end, start);
      word.endsSentence = word.hasStop && (start === end || this.#column - wordEnd > 1);
      word.space = start === end || this.#options.uniform ? (word.endsSentence ? 2 : 1) : this.#column - wordEnd;
      const full = this.#words.length === MOST_WORDS || this.#bytes + word.length > MOST_BYTES;
      if (full && this.#words.length > 0) this.#setLines(false);
      this.#words.push(word);
      this.#bytes += word.length;
    }
    this.#rest = { source, start, end };
    return start === end;
  }

  endParagraph(): void {
    const last = this.#words.at(-1);
    if (!last) return;
    last.hasStop = last.endsSentence = true;
    this.#setLines(true);
    this.#first = undefined;
  }

  #startParagraph(margin: Margin): void {
    this.#first = margin;
    this.#lineCount = this.#previousLength = 0;
    const { tagged, crown, splitOnly } = this.#options;
    if (!tagged || crown || splitOnly) this.#otherIndent = margin.column;
    else if (this.#otherIndent === margin.column) this.#otherIndent = margin.column === 0 ? TAGGED_INDENT : 0;
  }

  #continues(first: Margin, { isFilled, prefixColumn, column }: Margin): boolean {
    const { tagged, crown, splitOnly } = this.#options;
    if (splitOnly || !isFilled || prefixColumn !== first.prefixColumn) return false;
    if (this.#lineCount === 1 && (crown || tagged)) return crown || column !== first.column;
    return column === this.#otherIndent;
  }

  #readMargin({ source, start: lineStart, end }: Span): Margin {
    const { lead, text, length } = this.#prefix;
    const afterLead = skipBlanks(source.bytes, lineStart, end);
    const indent = this.#columnAfter(0, source, lineStart, afterLead);
    const prefixColumn = text.end === 0 ? Math.min(lead, indent) : indent;
    const matches =
      compareRanges(source, afterLead, Math.min(end, afterLead + text.end), text.source, 0, text.end) === 0;
    const head = matches ? text.end : 0;
    const start = skipBlanks(source.bytes, afterLead + head, end);
    const column = this.#columnAfter(indent + head, source, afterLead + head, start);
    const isFilled = matches && start < end && prefixColumn >= lead && column >= prefixColumn + length;
    return { prefixColumn, column, hasPrefix: head > 0, start, isFilled };
  }

  /** Prints a line that is not filled, less its newline. */
  #copy({ source, end }: Span, { prefixColumn, column, hasPrefix, start }: Margin): void {
    if (start < end || hasPrefix) this.#space(0, prefixColumn);
    if (hasPrefix) this.#out.addSpan(this.#prefix.text);
    if (start < end) this.#space(prefixColumn + (hasPrefix ? this.#prefix.text.end : 0), column);
    this.#out.addRange(source, start, end);
  }

  #columnAfter(first: number, { bytes }: ByteBuffer, start: number, end: number): number {
    let column = first;
    for (let at = start; at < end; at++) {
      this.#usesTabs ||= bytes[at] === 0x09;
      column += bytes[at] === 0x09 ? 8 - (column % 8) : 1;
    }
    return column;
  }

  /** Prints blanks from one column to another. Tabs are used once the input has had one. */
  #space(from: number, to: number): void {
    const lastStop = to - (to % 8);
    const hasTabs = this.#usesTabs && from + 1 < lastStop;
    if (hasTabs) this.#out.addRepeated(0x09, Math.ceil((lastStop - from) / 8));
    this.#out.addRepeated(0x20, Math.max(0, to - (hasTabs ? lastStop : from)));
  }

  /** Sets all the words gathered, or else as many as make a good first part. */
  #setLines(all: boolean): void {
    const { prefixColumn = 0, column: firstIndent = 0 } = this.#first ?? {};
    const words = this.#words;
    const [otherIndent, previousLength] = [this.#otherIndent, this.#previousLength];
    planLines(words, { width: this.#width, goal: this.#goal, firstIndent, otherIndent, previousLength });
    const end = all ? words.length : splitPoint(words);
    for (let start = 0; start < end; start = words[start].next) {
      let column = start === 0 ? firstIndent : otherIndent;
      this.#space(0, prefixColumn);
      this.#out.addSpan(this.#prefix.text);
      this.#space(prefixColumn + this.#prefix.text.end, column);
      for (let at = start, next = words[start].next; at < next; at++) {
        const word = words[at];
        this.#out.addRange(word.source, word.start, word.end);
        column += word.length;
        if (at + 1 < next) this.#space(column, column + word.space);
        column += word.space;
      }
      this.#out.addByte(0x0a);
      this.#previousLength = words[start].lineLength;
    }
    this.#words = words.slice(end);
    this.#bytes = this.#words.reduce((sum, word) => sum + word.length, 0);
  }
}

/** The first white space from `from` on, or `end`. */
function findSpace(data: ByteBuffer, from: number, end: number): number {
  for (let at = from; ; at++) {
    at = data.findBelow(at, end, 0x21);
    if (at === end || data.bytes[at] === 0x20 || (data.bytes[at] >= 0x09 && data.bytes[at] <= 0x0d)) return at;
  }
}
