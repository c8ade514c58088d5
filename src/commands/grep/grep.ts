import { type Bytes, isUtf8 } from "../../base/bytes.ts";
import { andThen, attempt, each, type Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import { Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Input, type Output } from "../../kernel/streams.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type Match, usesBytes } from "../../pattern/regex.ts";
import { utility, versionText } from "../shared/utility.ts";
import { type Entry, isSameFile, type Step, walk } from "../shared/walk.ts";
import { type Line, LineSearch, type Selection } from "./line-search.ts";
import {
  binaryTreatment,
  contextLength,
  directoryTreatment,
  type GrepArguments,
  maxCount,
  OPTIONS,
  TROUBLE,
} from "./options.ts";
import { compileExclusion, compilePatterns, type Exclusion, type Matcher } from "./patterns.ts";
import { Printer } from "./printer.ts";
import { BYTES_PER_LINE, matchedTexts, selectedLines } from "./selected-lines.ts";

const USAGE = "[OPTION]... PATTERNS [FILE]...";
const USAGE_HINT = `Usage: grep ${USAGE}\nTry 'grep --help' for more information.`;
const FOLLOWS = "GNU grep 3.8";
/** The digits of the biggest offset there can be. */
const WIDEST_NUMBER = 19;

function grepWith(...preset: Bytes[]): Command {
  return utility({
    usage: USAGE,
    summary: "Print the lines that match a pattern. Exits with 0 if one was selected, 1 if none was, and 2 on trouble.",
    follows: FOLLOWS,
    usageStatus: TROUBLE,
    errorStatus: TROUBLE,
    usageHint: USAGE_HINT,
    options: OPTIONS,
    notes: `Differences:
- Directories are searched in name order.
- A range may have ends past ASCII, which GNU refuses in C.UTF-8.
- A pattern may take 250 KB, unless it is a plain word in a list.
- -P lacks conditional groups and \\X, and has only the verbs (*SKIP) and (*FAIL).`,
    rewrite: (args) => [...preset, ...args],
    run,
  });
}

export const grep = grepWith();
export const egrep = grepWith("-E");
export const fgrep = grepWith("-F");

async function run(process: Process, args: GrepArguments): Promise<number> {
  const { options, operands } = args;
  if (options.version) {
    await process.stdout.write(versionText("grep", FOLLOWS));
    return 0;
  }
  const patternOperands = args.last("regexp", "file") ? 0 : 1;
  if (operands.length < patternOperands) {
    await process.printError(`${USAGE_HINT}\n`);
    return TROUBLE;
  }
  const regex = await compilePatterns(process, args, operands.slice(0, patternOperands));
  return new Grep(process, args, regex, await compileExclusion(process, args)).search(operands.slice(patternOperands));
}

class Grep {
  readonly #process: Process;
  readonly #args: GrepArguments;
  readonly #regex: Matcher;
  readonly #excludes: Exclusion;
  readonly #printer: Printer;
  readonly #output: Output;
  readonly #report: "quiet" | "listMatching" | "listOthers" | "count" | "lines";
  readonly #selection: Selection;
  readonly #binary: Bytes;
  readonly #directories: "read" | "recurse" | "skip";
  readonly #checksEncoding: boolean;
  #showsNames = false;
  #outputFile: Stat | undefined;
  #matched = false;
  #troubled = false;

  constructor(process: Process, args: GrepArguments, regex: Matcher, excludes: Exclusion) {
    const { options, last } = args;
    this.#process = process;
    this.#args = args;
    this.#regex = regex;
    this.#excludes = excludes;
    this.#printer = new Printer(args, process.env);
    this.#output = process.stdout;
    this.#report = last("quiet") ?? last("listMatching", "listOthers") ?? last("count") ?? "lines";
    this.#binary = binaryTreatment(args);
    this.#directories = directoryTreatment(args);
    this.#checksEncoding = this.#binary !== "text" && !options.onlyMatching && !usesBytes(process.env);
    if (!["read", "skip"].includes(options.devices ?? "read")) throw new Failure("unknown devices method", TROUBLE);
    const printsLines = this.#report === "lines";
    const [before, after] = [options.before, options.after].map((own) => contextLength(own ?? options.context) ?? 0);
    this.#selection = {
      find: regex.find,
      separator: options.nullData ? "\0" : "\n",
      invert: options.invert,
      before: printsLines ? before : 0,
      after: printsLines ? after : 0,
      maxCount: Math.min(maxCount(options.maxCount), printsLines || this.#report === "count" ? Infinity : 1),
      numbered: printsLines && options.lineNumber,
      silent: !printsLines,
    };
  }

  async search(paths: readonly Bytes[]): Promise<number> {
    if ((this.#selection.maxCount === 0 || this.#regex.futile) && this.#report !== "listOthers") return 1;
    const output = await this.#process.stdout.file.stat();
    if (output.kind === "file" && this.#report === "lines" && this.#selection.maxCount > 1) this.#outputFile = output;
    const implicit = paths.length === 0 && this.#directories === "recurse";
    for (const path of paths.length > 0 ? paths : [implicit ? "." : "-"]) {
      this.#showsNames = paths.length > 1;
      if (path === "-") await this.#searchFile(undefined, this.#args.options.label ?? "(standard input)");
      else await this.#searchTree(path.replace(/(?<=[^/])\/+$/, "/"), implicit);
      if (this.#satisfied) return 0;
    }
    return this.#troubled ? TROUBLE : this.#matched ? 0 : 1;
  }

  get #satisfied(): boolean {
    return this.#matched && this.#report === "quiet";
  }

  async #complain(name: Bytes, message: Bytes): Promise<void> {
    this.#troubled = true;
    if (!this.#args.options.noMessages) await this.#process.warn(`${name}: ${message}`);
  }

  async #searchTree(root: Bytes, implicit: boolean): Promise<void> {
    const { dereference, noMessages } = this.#args.options;
    const shown = (path: Bytes): Bytes => (implicit && path !== "." ? path.slice("./".length) : path);
    await walk(this.#process, root, {
      follow: dereference ? "always" : "roots",
      enter: (entry) => (implicit && entry.depth === 0 ? "continue" : this.#visit(entry, shown)),
      fail: ({ stage, path, error }) => {
        if (stage !== "loop") return this.#complain(shown(path), error.message);
        if (!noMessages) return this.#process.warn(`${shown(path)}: warning: recursive directory loop`);
      },
    });
  }

  #visit(entry: Entry, shown: (path: Bytes) => Bytes): Maybe<Step> {
    const { kind, depth, name, path } = entry;
    const { devices, dereference } = this.#args.options;
    if (this.#excludes(depth === 0 ? path : name, kind === "directory")) return "skip";
    if (kind === "directory" && this.#directories !== "read") return this.#directories === "skip" ? "skip" : "continue";
    if (kind === "symlink" && depth > 0 && !dereference) return "skip";
    const isDevice = kind !== "file" && kind !== "directory" && kind !== "symlink";
    if (isDevice && (devices ?? (depth === 0 || dereference ? "read" : "skip")) === "skip") return "skip";
    this.#showsNames ||= depth > 0;
    const text = this.#outputFile || this.#args.options.initialTab ? undefined : entry.peek();
    const searching = andThen(text !== undefined && this.#glance(text, shown(path)), (isDone) =>
      isDone ? undefined : this.#searchFile(path, shown(path), text),
    );
    return andThen(searching, () => (this.#satisfied ? "stop" : "skip"));
  }

  /** Most files of a tree are settled by their first match, or by having none. Gives false for the others. */
  #glance(text: Bytes, name: Bytes): Maybe<boolean> {
    const report = this.#report;
    // In a binary file, a NUL ends a line too.
    if (this.#selection.invert || report === "count" || report === "listOthers" || text.includes("\0")) return false;
    return andThen(this.#regex.find(text, 0), (start) => {
      if (start < 0 || report !== "listMatching") return start < 0;
      this.#matched = true;
      return andThen(this.#output.write(this.#printer.fileName(name)), () => true);
    });
  }

  /** `text` is what the file holds, if that is known. */
  async #searchFile(path: Bytes | undefined, name: Bytes, text?: Bytes): Promise<void> {
    const process = this.#process;
    const printer = this.#printer;
    let input: Input;
    try {
      if (text !== undefined) input = new Input(process, new Source(text));
      else input = path === undefined ? process.stdin : await process.openInput(path);
    } catch (caught) {
      return this.#complain(name, systemError(caught).message);
    }
    const naming = this.#args.last("withName", "noName");
    printer.name = (naming ? naming === "withName" : this.#showsNames) ? name : undefined;
    try {
      if (this.#outputFile && isSameFile(await input.file.stat(), this.#outputFile)) {
        return await this.#complain(name, "input file is also the output");
      }
      if (this.#args.options.initialTab) printer.numberWidth = this.#numberWidth(await input.file.stat());
      const count = await this.#searchInput(input, name);
      this.#matched ||= count > 0;
      if (this.#report === "count") await process.stdout.write(printer.count(count));
      if (this.#report === (count > 0 ? "listMatching" : "listOthers"))
        await process.stdout.write(printer.fileName(name));
    } finally {
      input.close();
    }
  }

  #numberWidth({ kind, size }: Stat): number {
    return kind === "file" ? String(size + Number(this.#args.options.lineNumber)).length : WIDEST_NUMBER;
  }

  #read(input: Input, name: Bytes): Maybe<Bytes> {
    return attempt(
      () => input.readLines(this.#selection.separator),
      (caught) => this.#complain(name, systemError(caught).message).then(() => ""),
    );
  }

  /** Gives how many lines were selected. If they are printed, it tells only whether any was. */
  async #searchInput(input: Input, name: Bytes): Promise<number> {
    const search = new LineSearch(this.#process, this.#selection);
    const detectsBinary = this.#binary !== "text" && this.#selection.separator === "\n";
    const { silent, maxCount, before, after } = this.#selection;
    const isBare = this.#printer.isBare && !silent && maxCount === Infinity && before + after === 0;
    let binary = false;
    let withheld = false;
    let dense = false;
    let printedBare = false;
    while (!search.finished && !(binary && withheld)) {
      const reading = this.#read(input, name);
      const chunk = typeof reading === "string" ? reading : await reading;
      if (chunk === "") break;
      binary ||= detectsBinary && chunk.includes("\0");
      if (binary && this.#binary === "without-match") break;
      const output = isBare && !binary ? await this.#bareOutput(chunk, dense) : undefined;
      if (output !== undefined) {
        printedBare ||= output !== "";
        await this.#output.write(output);
        continue;
      }
      const feeding = search.feed(binary ? chunk.replaceAll("\0", "\n") : chunk);
      const lines = feeding instanceof Promise ? await feeding : feeding;
      dense = lines.length * BYTES_PER_LINE > chunk.length;
      if (lines.length === 0) continue;
      const printable = binary ? [] : this.#printable(lines, dense ? chunk : undefined);
      withheld ||= binary ? lines.some((line) => line.selected) : printable.length < lines.length;
      await each(printable, this.#print);
    }
    search.release();
    if (binary && this.#binary === "without-match") return 0;
    if (search.finished && input.file.kind === "file" && !binary) input.unread(search.rest);
    if (withheld && this.#binary === "binary") await this.#process.warn(`${name}: binary file matches`);
    return search.count || Number(printedBare);
  }

  /** The short way to what a chunk prints, where that is bare lines or bare matches. Undefined if it cannot be taken. */
  async #bareOutput(chunk: Bytes, dense: boolean): Promise<Bytes | undefined> {
    const { separator, invert } = this.#selection;
    if (!this.#printer.onlyMatching) {
      const text = await selectedLines(chunk, this.#regex, separator, invert);
      return !this.#checksEncoding || isUtf8(text) ? text : undefined;
    }
    return dense && !invert ? matchedTexts(chunk, this.#regex, separator) : undefined;
  }

  /** Leaves out the lines that are not UTF-8. Given their chunk, it first tries that. */
  #printable(lines: readonly Line[], chunk: Bytes | undefined): readonly Line[] {
    if (!this.#checksEncoding || (chunk !== undefined && isUtf8(chunk))) return lines;
    return lines.filter((line) => isUtf8(line.text));
  }

  readonly #print = (line: Line): Maybe<void> => {
    const printer = this.#printer;
    if (printer.showsMatches(line)) return andThen(this.#regex.all(line.text), (all) => this.#printMatches(line, all));
    return printer.colored ? this.#printMatches(line, []) : this.#output.write(printer.line(line));
  };

  #printMatches(line: Line, matches: readonly Match[]): Maybe<void> {
    const printer = this.#printer;
    const output = this.#output;
    if (!printer.onlyMatching) return writePieces(output, printer.highlight(line, matches));
    const printAll = (): Maybe<void> => each(matches, (match) => output.write(printer.match(line, match)));
    return andThen(output.write(printer.gap(line)), printAll);
  }
}

async function writePieces(output: Output, pieces: Iterable<Bytes>): Promise<void> {
  for (const piece of pieces) {
    const writing = output.write(piece);
    if (writing) await writing;
  }
}
