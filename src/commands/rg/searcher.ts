import { type Bytes, countOccurrences } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import type { Match } from "../../pattern/regex.ts";
import { type Block, type Line, LineSearch, type Selection } from "../grep/line-search.ts";
import { BYTES_PER_LINE, matchedTexts, selectedLines } from "../grep/selected-lines.ts";
import type { Content } from "./content.ts";
import { JsonPrinter } from "./json.ts";
import { contextOf, numberOption, type RgArguments } from "./options.ts";
import { Palette } from "./palette.ts";
import type { Matcher } from "./patterns.ts";
import { type Printer, TextPrinter } from "./printer.ts";
import { Totals } from "./totals.ts";

type Report = "quiet" | "listMatching" | "listOthers" | "count" | "countMatches" | "lines";

export interface Target {
  readonly name: Bytes;
  readonly showsName: boolean;
  /** It was named on the command line, and so is searched even if binary. */
  readonly explicit: boolean;
}

function chooseReport({ options, last }: RgArguments): Report {
  const counting = last("count", "countMatches");
  if (options.quiet) return "quiet";
  if (counting) return options.invert ? "count" : options.onlyMatching ? "countMatches" : counting;
  return last("listMatching", "listOthers") ?? "lines";
}

/** Searches one input after another, and prints what was asked of each. */
export class Searcher {
  readonly totals = new Totals();
  readonly text: TextPrinter;
  /** Whether the exit status is 0. */
  found = false;
  readonly #process: Process;
  readonly #options: RgArguments["options"];
  readonly #matcher: Matcher;
  readonly #content: Content;
  readonly #report: Report;
  readonly #printer: Printer;
  readonly #selection: Selection;
  readonly #needsMatches: boolean;

  constructor(process: Process, args: RgArguments, matcher: Matcher, content: Content) {
    const { options } = args;
    this.#process = process;
    this.#options = options;
    this.#matcher = matcher;
    this.#content = content;
    const report = chooseReport(args);
    this.#report = report === "count" && matcher.spansLines && !options.invert ? "countMatches" : report;
    this.text = new TextPrinter(args, matcher, new Palette(args, process.env));
    this.#printer = options.json ? new JsonPrinter() : this.text;
    const printsLines = report === "lines";
    this.#needsMatches =
      (printsLines && this.#printer.needsMatches) || options.stats || this.#report === "countMatches";
    const [before, after] = printsLines ? contextOf(args) : [0, 0];
    const oneIsEnough = !printsLines && !report.startsWith("count") && !options.stats;
    const separator = options.nullData ? "\0" : "\n";
    this.#selection = {
      find: (chunk, from) => (matcher.spansLines ? this.#findBlock(chunk, from) : matcher.find(chunk, from)),
      separator,
      invert: options.invert,
      before,
      after,
      maxCount: Math.min(numberOption("max-count", options.maxCount) ?? Infinity, oneIsEnough ? 1 : Infinity),
      numbered: printsLines && (this.text.numbered || options.json),
      silent: !printsLines && !this.#needsMatches && !matcher.spansLines,
    };
  }

  /** Whether a file with this text would add nothing to the output. Most files of a tree can be dismissed so. */
  yieldsNothing(text: Bytes): Maybe<boolean> {
    const { invert, stats, json, includeZero, passthru } = this.#options;
    const reportsAll = invert || stats || json || includeZero || passthru || this.#report === "listOthers";
    if (reportsAll || !this.#content.isPlain(text)) return false;
    return andThen(this.#selection.find(text, 0), (found) => found === -1);
  }

  async search(input: Input, target: Target): Promise<void> {
    const started = performance.now();
    const { text, nullData, binary, unrestricted } = this.#options;
    const { separator } = this.#selection;
    const givesUp = !target.explicit && !binary && unrestricted < 3;
    const search = new LineSearch(this.#process, this.#selection);
    const totals = new Totals();
    let binaryAt: number | undefined;
    let withheld = false;
    let dense = false;
    const isBare = this.#isBare(target);
    for await (const chunk of this.#content.chunks(input, separator, this.#matcher.spansLines)) {
      const nul = text || nullData ? -1 : chunk.indexOf("\0");
      if (nul >= 0) binaryAt ??= totals.bytesSearched + nul;
      if (nul >= 0 && givesUp) break;
      totals.bytesSearched += chunk.length;
      // Once lines have been printed, the rest need not be counted.
      const output = isBare && dense && binaryAt === undefined ? await this.#bareOutput(chunk) : undefined;
      if (output !== undefined) {
        await this.#process.stdout.write(output);
        continue;
      }
      const lines = await search.feed(chunk);
      dense = lines.length * BYTES_PER_LINE > chunk.length;
      withheld = binaryAt !== undefined && this.#printer === this.text && this.#report === "lines" && lines.length > 0;
      if (!withheld && lines.length > 0) await this.#take(lines, target, totals);
      if (withheld || search.finished) break;
    }
    search.release();
    if (this.#selection.silent) totals.matchedLines = search.count;
    const skipped = binaryAt !== undefined && givesUp;
    totals.searches = 1;
    totals.searchesWithMatch = Number(search.count > 0);
    totals.elapsedMs = performance.now() - started;
    this.totals.add(totals);
    this.found ||= this.#report === "listOthers" ? search.count === 0 && !skipped : search.count > 0;
    if (this.#report !== "lines") return skipped ? undefined : this.#summarise(target, totals);
    if (totals.bytesPrinted === 0 && !withheld) return;
    const where = `(found "\\0" byte around offset ${binaryAt})`;
    const notice = withheld
      ? `binary file matches ${where}`
      : skipped
        ? `WARNING: stopped searching binary file after match ${where}`
        : "";
    const opening = totals.bytesPrinted === 0 ? this.#printer.begin(target.name, target.showsName) : "";
    await this.#process.stdout.write(opening + this.#printer.end(totals, binaryAt, notice));
  }

  #isBare({ showsName }: Target): boolean {
    const { maxCount, before, after } = this.#selection;
    const { json, stats } = this.#options;
    const printsAll = this.#report === "lines" && maxCount === Infinity && before + after === 0;
    return printsAll && !json && !stats && this.text.isBare(showsName);
  }

  #bareOutput(chunk: Bytes): Maybe<Bytes | undefined> {
    const { separator, invert } = this.#selection;
    if (!this.#options.onlyMatching) return selectedLines(chunk, this.#matcher, separator, invert);
    return invert ? undefined : matchedTexts(chunk, this.#matcher, separator);
  }

  /** The next match, stretched over those that start in the line where it ends. */
  async #findBlock(chunk: Bytes, from: number): Promise<Block | number> {
    const { regex } = this.#matcher;
    const first = await regex.exec(this.#process, chunk, from);
    if (!first) return -1;
    let { end } = first;
    for (;;) {
      const lineEnd = chunk.indexOf(this.#selection.separator, Math.max(first.start, end - 1));
      const next = lineEnd < end ? undefined : await regex.exec(this.#process, chunk, end);
      if (!next || next.start > lineEnd || next.end === end) return { start: first.start, end };
      end = next.end;
    }
  }

  async #take(lines: readonly Line[], target: Target, totals: Totals): Promise<void> {
    const matcher = this.#matcher;
    const { spansLines } = matcher;
    for (let line of lines) {
      // Past the last match that -m allows, one in the trailing context is still shown as a match.
      if (!line.selected && totals.matchedLines >= this.#selection.maxCount) {
        line = { ...line, selected: (await matcher.regex.test(this.#process, line.text)) !== this.#options.invert };
      }
      let finding: Maybe<Match[]> = [];
      if (this.#needsMatches && line.selected !== this.#options.invert) {
        finding = matcher.all(spansLines ? line.text + line.ending : line.text);
      }
      const matches = finding instanceof Promise ? await finding : finding;
      if (line.selected) {
        totals.matchedLines += spansLines ? countOccurrences(line.text, this.#selection.separator) + 1 : 1;
        totals.matches += matches.length;
      }
      if (this.#report !== "lines") continue;
      let opening = totals.bytesPrinted === 0 ? this.#printer.begin(target.name, target.showsName) : "";
      for (const piece of this.#printer.line(line, matches)) {
        totals.bytesPrinted += opening.length + piece.length;
        const writing = this.#process.stdout.write(opening + piece) ?? this.#process.tick(0.5);
        if (writing) await writing;
        opening = "";
      }
    }
  }

  #summarise({ name, showsName }: Target, totals: Totals): Maybe<void> {
    const { stdout } = this.#process;
    const { newline } = this.text;
    const matched = totals.searchesWithMatch > 0;
    if (this.#report === (matched ? "listMatching" : "listOthers")) return stdout.write(this.text.path(name, newline));
    if (!this.#report.startsWith("count") || !(matched || this.#options.includeZero)) return;
    const count = this.#report === "count" ? totals.matchedLines : totals.matches;
    return stdout.write(`${showsName ? this.text.path(name, ":") : ""}${count}${newline}`);
  }
}
