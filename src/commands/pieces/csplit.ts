import type { Bytes } from "../../base/bytes.ts";
import { formatInteger, resolveConversion, scanConversion } from "../../format/conversion.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Regex } from "../../pattern/regex.ts";
import { parseCount, requireCount } from "../shared/counts.ts";
import { explain, requireOperands, survive } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { LineTable } from "../shared/line-table.ts";
import { flag, type OptionValues, quoteValue, value } from "../shared/options.ts";
import { requireRegex } from "../shared/patterns.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

const OPTIONS = {
  format: value("-b, --suffix-format=FORMAT", "number the pieces with this printf format, not %02d"),
  prefix: value("-f, --prefix=PREFIX", "start the names with PREFIX, not xx"),
  keep: flag("-k, --keep-files", "keep the pieces after an error"),
  suppress: flag("--suppress-matched", "leave out the lines at which it splits"),
  digits: value("-n, --digits=N", "number with N digits, not 2"),
  quiet: flag("-s, -q, --quiet, --silent", "do not print the sizes"),
  elide: flag("-z, --elide-empty-files", "make no empty pieces"),
};
type Options = OptionValues<typeof OPTIONS>;

interface Rule {
  readonly text: Bytes;
  /** Undefined for a line number. */
  readonly regex: Regex | undefined;
  /** The line number, or the offset from the match. */
  readonly number: number;
  repeats: number;
}

export const csplit = utility({
  usage: "[OPTION]... FILE PATTERN...",
  summary: "Write a file in pieces that start at given lines, and print their sizes.",
  options: OPTIONS,
  notes: `A PATTERN is a line number, /REGEX/[OFFSET], or %REGEX%[OFFSET], which drops the lines before it.
{N} after one repeats it N times, and {*} for as long as it can.`,
  async run(process, { options, operands }) {
    requireOperands(operands, 2, Infinity);
    const [name, ...patterns] = operands;
    const input = await explain(openOperand(process, name), `cannot open ${quoteName(name)} for reading`);
    const splitter = new Splitter(process, options);
    const rules = await parseRules(process, patterns);
    await splitter.load(input);
    const done = await survive(process, () => splitter.split(rules));
    for (const { path, size } of splitter.made) {
      if (!options.quiet) await process.stdout.write(`${size}\n`);
      if (!done && !options.keep) await process.fs.unlink(path);
    }
    return done ? 0 : 1;
  },
});

async function parseRules(process: Process, patterns: readonly Bytes[]): Promise<Rule[]> {
  const rules: Rule[] = [];
  let lastNumber = 0;
  for (const text of patterns) {
    const previous = rules.at(-1);
    if (previous && text[0] === "{") previous.repeats = repeatCount(text);
    else if (text[0] === "/" || text[0] === "%") rules.push(regexRule(text));
    else {
      const number = parseCount(text);
      const subject = `line number ${quoteValue(text)}`;
      if (number === undefined) throw new Failure(`${quoteValue(text)}: invalid pattern`);
      if (number === 0) throw new Failure(`${text}: line number must be greater than zero`);
      if (number < lastNumber) throw new Failure(`${subject} is smaller than preceding line number, ${lastNumber}`);
      if (number === lastNumber) await process.warn(`warning: ${subject} is the same as preceding line number`);
      lastNumber = number;
      rules.push({ text, regex: undefined, number, repeats: 0 });
    }
  }
  return rules;
}

function repeatCount(text: Bytes): number {
  if (!text.endsWith("}")) throw new Failure(`${quoteValue(text)}: '}' is required in repeat count`);
  const count = text === "{*}" ? Infinity : parseCount(text.slice(1, -1));
  if (count === undefined) throw new Failure(`${quoteValue(text.slice(0, -1))}}: integer required between '{' and '}'`);
  return count;
}

function regexRule(text: Bytes): Rule {
  const close = text.lastIndexOf(text[0]);
  if (close === 0) throw new Failure(`${text}: closing delimiter '${text[0]}' missing`);
  const offset = text.slice(close + 1);
  if (!/^([+-]?\d+)?$/.test(offset)) throw new Failure(`${quoteValue(text)}: integer expected after delimiter`);
  const regex = requireRegex(
    text.slice(1, close),
    { syntax: "basic" },
    `${quoteValue(text)}: invalid regular expression: `,
  );
  return { text, regex, number: Number(offset), repeats: 0 };
}

function namer({ prefix = "xx", format, digits = "2" }: Options): (number: number) => Bytes {
  const template = format ?? `%0${requireCount(digits, "invalid number")}d`;
  const starts = [...template.matchAll(/%%?/g)].filter(([mark]) => mark === "%").map(({ index }) => index);
  if (starts.length !== 1) {
    throw new Failure(
      `${starts.length > 1 ? "too many % conversion specifications" : "missing % conversion specification"} in suffix`,
    );
  }
  const written = scanConversion(template, starts[0] + 1);
  if (written.letter === "") throw new Failure("missing conversion specifier in suffix");
  if (!"diuoxX".includes(written.letter))
    throw new Failure(`invalid conversion specifier in suffix: ${written.letter}`);
  const conversion = resolveConversion(written, () => 0);
  const [before, after] = [template.slice(0, starts[0]), template.slice(written.end)].map((text) =>
    text.replaceAll("%%", "%"),
  );
  return (number) => prefix + before + formatInteger(conversion, number) + after;
}

class Splitter {
  readonly made: { path: Bytes; size: number }[] = [];
  readonly #process: Process;
  readonly #options: Options;
  readonly #name: (number: number) => Bytes;
  readonly #lines = new LineTable();
  /** The first line that is in no piece yet, and the first that no search has seen. */
  #unwritten = 0;
  #unsearched = 0;

  constructor(process: Process, options: Options) {
    this.#process = process;
    this.#options = options;
    this.#name = namer(options);
  }

  async load(input: Input): Promise<void> {
    await this.#lines.read(this.#process, input, "\n", Uint32Array.BYTES_PER_ELEMENT);
    if (this.#lines.isMidLine) this.#lines.endLine();
  }

  async split(rules: readonly Rule[]): Promise<void> {
    const count = this.#lines.length;
    for (const rule of rules) {
      for (let turn = 0; turn <= rule.repeats; turn++) {
        const failure = (problem: string): Failure =>
          new Failure(`${quoteValue(rule.text)}: ${problem}${turn > 0 ? ` on repetition ${turn}` : ""}`);
        const keeps = rule.text[0] !== "%";
        const found = rule.regex ? await this.#search(rule.regex) : rule.number * (turn + 1) - 1;
        if (found === undefined) {
          if (keeps) await this.#writeUpTo(count);
          if (rule.repeats === Infinity) return;
          throw failure("match not found");
        }
        const end = rule.regex ? found + rule.number : Math.max(found, this.#unwritten);
        const reachable = end >= this.#unwritten && (rule.regex || this.#options.suppress ? end <= count : end < count);
        if (keeps) await this.#writeUpTo(Math.min(end, count));
        if (!reachable) throw failure("line number out of range");
        if (rule.regex && rule.number > 0) this.#unsearched = end + 1;
        this.#unwritten = this.#options.suppress ? end + 1 : end;
      }
    }
    await this.#writeUpTo(count);
  }

  async #search(regex: Regex): Promise<number | undefined> {
    for (let at = Math.max(this.#unsearched, this.#unwritten); at < this.#lines.length; at++) {
      if (!(await regex.test(this.#process, this.#lines.line(at).replace("\n", "")))) continue;
      this.#unsearched = at + 1;
      return at;
    }
    return undefined;
  }

  async #writeUpTo(end: number): Promise<void> {
    if (end <= this.#unwritten && this.#options.elide) return this.#process.tick();
    const path = this.#name(this.made.length);
    const output = await explain(this.#process.openOutput(path), quoteIfNeeded(path));

    let size = 0;
    for (const piece of end > this.#unwritten ? this.#lines.pieces(this.#unwritten, end) : []) {
      size += piece.length;
      await output.write(piece);
    }
    await output.close();
    this.made.push({ path, size });
  }
}
