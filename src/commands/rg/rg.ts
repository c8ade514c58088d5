import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { type Errno, type SystemError, systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { RuleError } from "../shared/ignore-rules.ts";
import { openOperand, splitLines } from "../shared/inputs.ts";
import { helpText, utility, versionText } from "../shared/utility.ts";
import { type Entry, isSameFile, type Step, walk } from "../shared/walk.ts";
import { Content } from "./content.ts";
import { Filter } from "./filter.ts";
import { jsonSummary } from "./json.ts";
import { choiceOption, numberOption, OPTIONS, type RgArguments, RgError } from "./options.ts";
import { compileMatcher, type Matcher } from "./patterns.ts";
import { Searcher } from "./searcher.ts";
import { fileTypes, listTypes } from "./types.ts";

const TROUBLE = 2;
const ERROR_NUMBERS: Partial<Record<Errno, number>> = { ENOENT: 2, EACCES: 13, ENOTDIR: 20, EISDIR: 21, ELOOP: 40 };
const ORDERS = ["accessed", "created", "modified", "none", "path"];
const NOTHING_SEARCHED =
  "No files were searched, which means ripgrep probably applied a filter you didn't expect.\n" +
  "Running with --debug will show why files are being skipped.";

const DESCRIPTION = {
  usage: "[OPTION]... PATTERN [PATH]...",
  summary: "Search directories for a pattern, passing over hidden, ignored and binary files.",
  follows: "ripgrep 13.0.0",
  usageStatus: TROUBLE,
  errorStatus: TROUBLE,
  options: OPTIONS,
  notes: `Differences:
- Files are searched in name order.
- Only the common file types are built in.
- There is no --debug and no configuration file.
- Mistakes in options are worded as GNU words them.`,
};

export const rg = utility({
  ...DESCRIPTION,
  async run(process, args) {
    const { options } = args;
    try {
      if (options.help) await process.stdout.write(helpText("rg", DESCRIPTION));
      else if (options.version) await process.stdout.write(versionText("rg", DESCRIPTION.follows));
      else if (options.typeList) await process.stdout.write(listTypes(fileTypes(args)));
      else return await run(process, args);
      return 0;
    } catch (error) {
      if (!(error instanceof RgError || error instanceof RuleError)) throw error;
      await process.printError(`${error.message}\n`);
      return TROUBLE;
    }
  },
});

function describe(path: Bytes, { message, code }: SystemError): Bytes {
  return `${path}: ${message}${ERROR_NUMBERS[code] ? ` (os error ${ERROR_NUMBERS[code]})` : ""}`;
}

async function run(process: Process, args: RgArguments): Promise<number> {
  const { options, operands } = args;
  const patternOperands = args.last("regexp", "file", "files") ? 0 : 1;
  if (operands.length < patternOperands)
    throw new RgError("error: The following required arguments were not provided:\n    <PATTERN>\n");
  let patterns = [...operands.slice(0, patternOperands), ...options.regexp];
  for (const path of options.file) {
    try {
      patterns = patterns.concat(splitLines(await (await openOperand(process, path)).readAll()));
    } catch (caught) {
      throw new RgError(describe(path, systemError(caught)));
    }
  }
  return new Ripgrep(process, args, await compileMatcher(process, args, patterns)).run(operands.slice(patternOperands));
}

function parseFileSize(text: Bytes | undefined): number {
  if (text === undefined) return Infinity;
  const [, digits, unit] = /^(\d+)([KMG]?)$/.exec(text) ?? [];
  if (!digits)
    throw new RgError(
      `invalid format for size '${text}', which should be a sequence of digits followed by an optional 'K', 'M' or 'G' suffix`,
    );
  return Number(digits) * 1024 ** ["", "K", "M", "G"].indexOf(unit);
}

class Ripgrep {
  readonly #process: Process;
  readonly #args: RgArguments;
  readonly #filter: Filter;
  readonly #content: Content;
  readonly #searcher: Searcher;
  readonly #maxDepth: number;
  readonly #maxSize: number;
  readonly #order: Bytes;
  readonly #reversed: boolean;
  /** The files found so far, if they must be sorted before they are searched. A walk gives them by path already. */
  readonly #backlog: Entry[] | undefined;
  #outputFile: Stat | undefined;
  #implicit = false;
  #severalPaths = false;
  #visited = 0;
  #troubled = false;

  constructor(process: Process, args: RgArguments, matcher: Matcher) {
    const { options } = args;
    this.#process = process;
    this.#args = args;
    this.#content = new Content(process, args);
    this.#searcher = new Searcher(process, args, matcher, this.#content);
    this.#filter = new Filter(process, args);
    this.#maxDepth = numberOption("max-depth", options.maxDepth) ?? Infinity;
    this.#maxSize = parseFileSize(options.maxSize);
    const sorting = args.last("sort", "sortReversed") ?? "sort";
    this.#order = choiceOption("sort <SORTBY>", options[sorting], ORDERS) ?? "none";
    this.#reversed = sorting === "sortReversed";
    this.#backlog = this.#order === "none" || (this.#order === "path" && !this.#reversed) ? undefined : [];
  }

  async run(given: readonly Bytes[]): Promise<number> {
    const started = performance.now();
    const { stdout } = this.#process;
    const { files, json, stats, quiet } = this.#args.options;
    await this.#filter.loadIgnoreFiles();
    if (stdout.file.kind === "file") this.#outputFile = await stdout.file.stat();
    this.#implicit = given.length === 0 && (files || !this.#hasPipedInput());
    this.#severalPaths = given.length > 1;
    for (const path of given.length > 0 ? given : [this.#implicit ? "." : "-"]) {
      if (this.#satisfied) break;
      if (path === "-") await this.#search(undefined, "<stdin>", true);
      else await this.#walk(path);
    }
    if (this.#implicit && this.#visited === 0 && !files) await this.#complain(NOTHING_SEARCHED);
    const { totals, found } = this.#searcher;
    const elapsed = performance.now() - started;
    if ((json || stats) && !files) await stdout.write(json ? jsonSummary(totals, elapsed) : totals.describe(elapsed));
    return this.#troubled && !(quiet && found) ? TROUBLE : found ? 0 : 1;
  }

  #hasPipedInput(): boolean {
    const kind = this.#process.fds.find(0)?.kind;
    return (kind === "file" || kind === "fifo" || kind === "socket") && !this.#args.options.file.includes("-");
  }

  get #satisfied(): boolean {
    return this.#searcher.found && this.#args.options.quiet && !this.#args.options.stats;
  }

  #shown(path: Bytes): Bytes {
    return this.#implicit ? path.slice("./".length) : path;
  }

  async #complain(message: Bytes): Promise<void> {
    this.#troubled = true;
    if (!this.#args.options.noMessages) await this.#process.printError(`${message}\n`);
  }

  async #walk(root: Bytes): Promise<void> {
    const { follow, oneFileSystem } = this.#args.options;
    await walk(this.#process, root, {
      follow: follow ? "always" : "roots",
      oneFileSystem,
      enter: (entry) => this.#enter(entry),
      fail: (problem) =>
        this.#complain(
          problem.stage === "loop"
            ? `File system loop found: ${problem.path} points to an ancestor ${problem.ancestor.path}`
            : describe(problem.path, problem.error),
        ),
    });
    for (const entry of await this.#sorted(this.#backlog?.splice(0) ?? []))
      if (!this.#satisfied) await this.#visit(entry);
  }

  #enter(entry: Entry): Maybe<Step> {
    const { kind, depth } = entry;
    if (depth > 0 && this.#filter.skips(entry)) return "skip";
    if (kind === "directory")
      return depth >= this.#maxDepth ? "skip" : andThen(this.#filter.enter(entry), () => "continue");
    if (depth > 0 && kind !== "file") return "skip";
    const visiting = andThen(depth > 0 && this.#isUnwanted(entry), (isUnwanted) =>
      isUnwanted || this.#backlog?.push(entry) ? undefined : this.#visit(entry),
    );
    return andThen(visiting, () => (this.#satisfied ? "stop" : "continue"));
  }

  #isUnwanted(entry: Entry): Maybe<boolean> {
    const output = this.#outputFile;
    if (this.#maxSize === Infinity && !output) return false;
    return andThen(
      entry.stat(),
      (stat) => stat.size > this.#maxSize || (output !== undefined && isSameFile(stat, output)),
    );
  }

  async #sorted(entries: Entry[]): Promise<Entry[]> {
    const field = this.#order === "modified" ? "mtimeMs" : this.#order === "accessed" ? "atimeMs" : "ctimeMs";
    const times = new Map<Entry, number>();
    if (this.#order !== "path") for (const entry of entries) times.set(entry, (await entry.stat())[field]);
    entries.sort((a, b) => (times.get(a) ?? 0) - (times.get(b) ?? 0));
    return this.#reversed ? entries.reverse() : entries;
  }

  #visit(entry: Entry): Maybe<void> {
    const name = this.#shown(entry.path);
    const { files, quiet } = this.#args.options;
    this.#visited++;
    if (files) {
      this.#searcher.found = true;
      return quiet ? undefined : this.#process.stdout.write(this.#searcher.text.path(name, "\n"));
    }
    const text = this.#content.peek(entry);
    return andThen(text !== undefined && this.#searcher.yieldsNothing(text), (isBarren) =>
      isBarren ? undefined : this.#search(entry, name, entry.depth === 0, text),
    );
  }

  async #search(entry: Entry | undefined, name: Bytes, explicit: boolean, text?: Bytes): Promise<void> {
    const naming = this.#args.last("withName", "noName");
    const showsName = naming ? naming === "withName" : this.#severalPaths || !explicit || this.#args.options.vimgrep;
    let input = this.#process.stdin;
    try {
      if (entry) input = await this.#content.open(entry, text);
    } catch (caught) {
      return this.#complain(describe(name, systemError(caught)));
    }
    await this.#searcher.search(input, { name, showsName, explicit });
    input.close();
  }
}
