import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { eachInput, lineBatches } from "../shared/inputs.ts";
import { cannotRead } from "../shared/operands.ts";
import { flag, type OptionValues, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { planLines, splitPoint, type Word } from "./fmt-breaks.ts";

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
const MOST_WORDS = 998;
const MOST_BYTES = 5000;
const TAGGED_INDENT = 3;

/** How a line starts: the columns of its prefix and of its text. `text` is undefined if it is not to be filled. */
interface Margin {
  readonly prefixColumn: number;
  readonly column: number;
  readonly text: Bytes | undefined;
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
        const filler = new Filler(options, width, goal);
        for await (const lines of lineBatches(input)) {
          for (const line of lines) {
            for (const text of filler.take(line))
              await (process.stdout.write(text) ?? process.tick(1 + (text.length >> 3)));
          }
        }
        await process.stdout.write(filler.endParagraph());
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

/** Gathers lines into paragraphs, and gives each back filled. */
class Filler {
  readonly #options: Options;
  readonly #width: number;
  readonly #goal: number;
  readonly #prefix: { readonly lead: number; readonly text: Bytes; readonly length: number };
  #usesTabs = false;
  #first: Margin | undefined;
  #lineCount = 0;
  #otherIndent = 0;
  #previousLength = 0;
  #words: Word[] = [];
  #bytes = 0;

  constructor(options: Options, width: number, goal: number) {
    this.#options = options;
    this.#width = width;
    this.#goal = goal;
    const written = options.prefix ?? "";
    const rest = written.replace(/^ +/, "");
    this.#prefix = { lead: written.length - rest.length, text: rest.replace(/ +$/, ""), length: rest.length };
  }

  /** Takes one line, and yields whatever output that settles. */
  *take(line: Bytes): Generator<Bytes> {
    const { margin, verbatim } = this.#readMargin(line);
    if (this.#first && !this.#continues(this.#first, margin)) yield this.endParagraph();
    if (margin.text === undefined) {
      yield `${verbatim}\n`;
      return;
    }
    if (!this.#first) this.#startParagraph(margin);
    else if (this.#lineCount === 1) this.#otherIndent = margin.column;
    this.#lineCount++;
    let { column } = margin;
    for (const { 0: all, 1: text, 2: blanks, index } of margin.text.matchAll(/(.[^\t-\r ]*)([ \t]*)/gs)) {
      const end = column + text.length;
      column = this.#columnAfter(end, blanks);
      const last = index + all.length === margin.text.length;
      const hasStop = /[.?!][)\]'"]*$/.test(text);
      const endsSentence = hasStop && (last || column - end > 1);
      const space = last || this.#options.uniform ? (endsSentence ? 2 : 1) : column - end;
      const full = this.#words.length === MOST_WORDS || this.#bytes + text.length > MOST_BYTES;
      if (full && this.#words.length > 0) yield this.#setLines(false);
      this.#words.push({ text, space, hasStop, endsSentence });
      this.#bytes += text.length;
    }
  }

  endParagraph(): Bytes {
    const last = this.#words.at(-1);
    if (!last) return "";
    last.hasStop = last.endsSentence = true;
    const text = this.#setLines(true);
    this.#first = undefined;
    return text;
  }

  #startParagraph(margin: Margin): void {
    this.#first = margin;
    this.#lineCount = this.#previousLength = 0;
    const { tagged, crown, splitOnly } = this.#options;
    if (!tagged || crown || splitOnly) this.#otherIndent = margin.column;
    else if (this.#otherIndent === margin.column) this.#otherIndent = margin.column === 0 ? TAGGED_INDENT : 0;
  }

  #continues(first: Margin, { text, prefixColumn, column }: Margin): boolean {
    const { tagged, crown, splitOnly } = this.#options;
    if (splitOnly || text === undefined || prefixColumn !== first.prefixColumn) return false;
    if (this.#lineCount === 1 && (crown || tagged)) return crown || column !== first.column;
    return column === this.#otherIndent;
  }

  /** `verbatim` is what to print for a line that is not filled. */
  #readMargin(line: Bytes): { margin: Margin; verbatim: Bytes } {
    const prefix = this.#prefix;
    const blanksAt = (at: number): Bytes => /^[ \t]*/.exec(line.slice(at))?.[0] ?? "";
    const lead = blanksAt(0);
    const indent = this.#columnAfter(0, lead);
    const prefixColumn = prefix.text === "" ? Math.min(prefix.lead, indent) : indent;
    const matches = line.startsWith(prefix.text, lead.length);
    const head = matches ? prefix.text : "";
    const gap = blanksAt(lead.length + head.length);
    const column = this.#columnAfter(indent + head.length, gap);
    const rest = line.slice(lead.length + head.length + gap.length);
    const fills = matches && rest !== "" && prefixColumn >= prefix.lead && column >= prefixColumn + prefix.length;
    const start = rest === "" && head === "" ? "" : this.#space(0, prefixColumn) + head;
    const verbatim = rest === "" ? start : start + this.#space(prefixColumn + head.length, column) + rest;
    return { margin: { prefixColumn, column, text: fills ? rest : undefined }, verbatim };
  }

  #columnAfter(start: number, blanks: Bytes): number {
    let column = start;
    for (const blank of blanks) {
      this.#usesTabs ||= blank === "\t";
      column += blank === "\t" ? 8 - (column % 8) : 1;
    }
    return column;
  }

  /** Blanks from one column to another. Tabs are used once the input has had one. */
  #space(from: number, to: number): Bytes {
    const lastStop = to - (to % 8);
    if (!this.#usesTabs || from + 1 >= lastStop) return " ".repeat(Math.max(0, to - from));
    return "\t".repeat(Math.ceil((lastStop - from) / 8)) + " ".repeat(to - lastStop);
  }

  /** Sets all the words gathered, or else as many as make a good first part. */
  #setLines(all: boolean): Bytes {
    const { prefixColumn = 0, column: firstIndent = 0 } = this.#first ?? {};
    const words = this.#words;
    const [otherIndent, previousLength] = [this.#otherIndent, this.#previousLength];
    const plans = planLines(words, { width: this.#width, goal: this.#goal, firstIndent, otherIndent, previousLength });
    const end = all ? words.length : splitPoint(plans);
    let text = "";
    for (let start = 0; start < end; start = plans[start].next) {
      let column = start === 0 ? firstIndent : otherIndent;
      text +=
        this.#space(0, prefixColumn) + this.#prefix.text + this.#space(prefixColumn + this.#prefix.text.length, column);
      for (let at = start; at < plans[start].next; at++) {
        const { text: word, space } = words[at];
        column += word.length;
        text += word + (at + 1 < plans[start].next ? this.#space(column, column + space) : "\n");
        column += space;
      }
      this.#previousLength = plans[start].length;
    }
    this.#words = words.slice(end);
    this.#bytes = this.#words.reduce((sum, word) => sum + word.text.length, 0);
    return text;
  }
}
