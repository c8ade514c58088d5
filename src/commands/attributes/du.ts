import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob } from "../../pattern/glob.ts";
import {
  BLOCK,
  blockSizeFromEnvironment,
  defaultBlockSize,
  parseBlockSize,
  type SizeFormat,
} from "../shared/block-size.ts";
import { explain } from "../shared/failures.ts";
import { openOperand, splitLines } from "../shared/inputs.ts";
import { listedNames } from "../shared/operands.ts";
import { type Arguments, choose, flag, list, quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { parseSize } from "../shared/sizes.ts";
import { utility } from "../shared/utility.ts";
import { type Entry, type Follow, type Problem, type Step, type Visitor, walk } from "../shared/walk.ts";
import { FULL_ISO, LONG_ISO, TIME_WORDS, type TimeField, timeFormatter } from "./times.ts";

const OPTIONS = {
  zero: flag("-0, --null", "end each line with NUL"),
  all: flag("-a, --all", "show files too"),
  apparent: flag("--apparent-size", "count the sizes of files, not the space that they take"),
  blockSize: value("-B, --block-size=SIZE", "show sizes in units of SIZE, such as M"),
  bytes: flag("-b, --bytes", "the same as --apparent-size -B1"),
  total: flag("-c, --total", "end with the sum"),
  roots: flag("-D, -H, --dereference-args", "follow links among the operands"),
  depth: value("-d, --max-depth=N", "show only what is at most N levels down"),
  filesFrom: value("--files0-from=FILE", "read the operands from FILE, each ended by NUL"),
  human: flag("-h, --human-readable", "show sizes like 1.5K and 23M"),
  inodes: flag("--inodes", "count files in place of space"),
  kibibytes: flag("-k", "the same as -B1K"),
  always: flag("-L, --dereference", "follow every link"),
  countLinks: flag("-l, --count-links", "count a file once for each of its names"),
  mebibytes: flag("-m", "the same as -B1M"),
  never: flag("-P, --no-dereference", "follow no link (the default)"),
  separate: flag("-S, --separate-dirs", "do not add subdirectories to a directory"),
  si: flag("--si", "like -h, in powers of 1000"),
  summarize: flag("-s, --summarize", "show only each operand"),
  threshold: value("-t, --threshold=SIZE", "leave out what is smaller, or if negative, larger"),
  time: value("--time[=WORD]", "show the latest modification time, or atime or ctime"),
  timeStyle: value("--time-style=STYLE", "full-iso, long-iso, iso or +FORMAT"),
  excludeFrom: list("-X, --exclude-from=FILE", "leave out what matches a pattern in FILE"),
  exclude: list("--exclude=PATTERN", "leave out what matches"),
  oneFileSystem: flag("-x, --one-file-system", "leave out other mounts"),
};
type Args = Arguments<typeof OPTIONS>;

export const du = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Show the space that files and directories take.",
  notes:
    "Differences:\nDirectories are read in byte order. In memory, space is counted in blocks of 4096 bytes, as on ext4.",
  options: OPTIONS,
  async run(process, args) {
    const { options } = args;
    const patterns = [options.exclude];
    for (const path of options.excludeFrom) patterns.push(await readPatterns(process, path));
    const usage = new Usage(process, args, patterns.flat());
    for (const root of await rootsOf(process, args)) {
      if (root === "") await usage.complain("invalid zero-length file name");
      else await walk(process, root.replace(/(?<=[^/]\/)\/+$/, ""), usage);
    }
    if (options.total) await usage.print(usage.total, "total");
    return usage.status;
  },
});

async function readPatterns(process: Process, path: Bytes): Promise<Bytes[]> {
  return splitLines(await explain(async () => (await openOperand(process, path)).readAll(), quoteIfNeeded(path)));
}

async function rootsOf(process: Process, { options: { filesFrom }, operands }: Args): Promise<Bytes[]> {
  if (filesFrom !== undefined) return listedNames(process, filesFrom, operands);
  return operands.length > 0 ? operands : ["."];
}

interface Tally {
  amount: number;
  latest: number;
}

function add(tally: Tally, { amount, latest }: Tally): void {
  tally.amount += amount;
  tally.latest = Math.max(tally.latest, latest);
}

class Usage implements Visitor {
  readonly follow: Follow;
  readonly total: Tally = { amount: 0, latest: 0 };
  status = 0;
  readonly #process: Process;
  readonly #options: Args["options"];
  readonly #maxDepth: number;
  readonly #threshold: number;
  readonly #showAmount: SizeFormat;
  readonly #timeField: TimeField;
  readonly #showTime: ((ms: number) => Bytes) | undefined;
  readonly #excludes: (path: Bytes) => boolean;
  readonly #mayMeetTwice: boolean;
  readonly #seen = new Set<string>();
  readonly #open = new Map<Entry | undefined, Tally>();
  #rootDevice = 0;

  constructor(process: Process, args: Args, patterns: readonly Bytes[]) {
    const { options, operands, last } = args;
    this.#process = process;
    this.#options = options;
    this.follow = last("roots", "always", "never") ?? "never";
    this.#maxDepth = chooseDepth(options);
    this.#threshold = parseThreshold(options.threshold);
    this.#showAmount = chooseUnit(process, args);
    const words = Object.keys(TIME_WORDS) as (keyof typeof TIME_WORDS)[];
    this.#timeField = options.time ? TIME_WORDS[choose("--time", options.time, words)] : "mtimeMs";
    this.#showTime = options.time === undefined ? undefined : chooseTimeStyle(process, options.timeStyle);
    const globs = patterns.flatMap((pattern) => [compileGlob(pattern), compileGlob(`*/${pattern}`)]);
    this.#excludes = (path) => globs.some((glob) => glob.matches(path));
    this.#mayMeetTwice = operands.length > 1 || options.filesFrom !== undefined || this.follow === "always";
  }

  enter(entry: Entry): Maybe<Step> {
    if (this.#excludes(entry.path)) return "skip";
    const { kind, parent, path } = entry;
    const dangles = kind === "symlink" && (this.follow === "always" || (this.follow === "roots" && !parent));
    if (dangles) return this.complain(`cannot access ${quoteName(path)}`).then(() => "skip");
    const stat = attempt<Stat | undefined>(
      () => entry.stat(),
      (caught) =>
        this.fail({ stage: "stat", path, depth: entry.depth, error: systemError(caught) }).then(() => undefined),
    );
    const counting = andThen(stat, (found) => (found ? this.#count(entry, found) : undefined));
    return andThen(counting, () => (this.#open.has(entry) ? "continue" : "skip"));
  }

  leave(directory: Entry): Maybe<Step> {
    const tally = this.#open.get(directory);
    this.#open.delete(directory);
    return andThen(tally && this.#finish(directory, tally), () => "continue");
  }

  async fail({ stage, path, error }: Problem): Promise<void> {
    if (stage === "loop") return;
    await this.complain(
      `cannot ${stage === "list" ? "read directory" : "access"} ${quoteName(path)}: ${error.message}`,
    );
  }

  async complain(message: Bytes): Promise<void> {
    this.status = 1;
    await this.#process.warn(message);
  }

  print({ amount, latest }: Tally, path: Bytes): Maybe<void> {
    const time = this.#showTime ? `${this.#showTime(latest)}\t` : "";
    return this.#process.stdout.write(`${this.#showAmount(amount)}\t${time}${path}${this.#options.zero ? "\0" : "\n"}`);
  }

  #count(entry: Entry, stat: Stat): Maybe<void> {
    const { inodes, apparent, bytes, oneFileSystem } = this.#options;
    if (!entry.parent) this.#rootDevice = stat.dev;
    if (oneFileSystem && stat.dev !== this.#rootDevice) return;
    if (this.#isCounted(stat)) return;
    const tally = {
      amount: inodes ? 1 : apparent || bytes ? stat.size : stat.blocks * BLOCK,
      latest: stat[this.#timeField],
    };
    add(this.total, tally);
    if (entry.kind === "directory") this.#open.set(entry, tally);
    else return this.#finish(entry, tally);
  }

  #isCounted({ kind, nlink, dev, ino }: Stat): boolean {
    if (this.#options.countLinks || !(this.#mayMeetTwice || (kind !== "directory" && nlink > 1))) return false;
    const { size } = this.#seen;
    return this.#seen.add(`${dev}:${ino}`).size === size;
  }

  #finish({ kind, parent, depth, path }: Entry, tally: Tally): Maybe<void> {
    const { all, separate } = this.#options;
    const above = this.#open.get(parent);
    if (above && !(separate && kind === "directory")) add(above, tally);
    const withinThreshold = this.#threshold < 0 ? tally.amount <= -this.#threshold : tally.amount >= this.#threshold;
    if (depth <= this.#maxDepth && (all || kind === "directory" || depth === 0) && withinThreshold)
      return this.print(tally, path);
  }
}

function chooseDepth({ depth, summarize, all }: Args["options"]): number {
  if (depth !== undefined && !/^\d+$/.test(depth)) throw new UsageError(`invalid maximum depth ${quoteValue(depth)}`);
  if (summarize && all) throw new UsageError("cannot both summarize and show all entries");
  if (summarize && Number(depth) > 0) throw new UsageError(`warning: summarizing conflicts with --max-depth=${depth}`);
  return summarize ? 0 : Number(depth ?? Infinity);
}

function parseThreshold(text: Bytes = "0"): number {
  const size = text === "-0" ? undefined : parseSize(text.replace(/^-/, ""));
  if (size === undefined) throw new Failure(`invalid -t argument '${text}'`);
  return text.startsWith("-") ? -size : size;
}

function chooseUnit({ env }: Process, { options, last }: Args): SizeFormat {
  const specs = {
    blockSize: options.blockSize,
    bytes: "1",
    human: "human-readable",
    si: "si",
    kibibytes: "1K",
    mebibytes: "1M",
  };
  const key = last("blockSize", "bytes", "human", "si", "kibibytes", "mebibytes");
  if (options.inodes && key !== "human" && key !== "si") return String;
  if (key) return parseBlockSize(specs[key] ?? "", "-B", 1);
  return blockSizeFromEnvironment(env, "DU_BLOCK_SIZE") ?? defaultBlockSize(env);
}

function chooseTimeStyle(process: Process, style = process.env.get("TIME_STYLE") ?? "long-iso"): (ms: number) => Bytes {
  const styles = { "full-iso": FULL_ISO, "long-iso": LONG_ISO, iso: "%Y-%m-%d" };
  const pattern = style.startsWith("+")
    ? style.slice(1)
    : styles[choose("time style", style, ["full-iso", "long-iso", "iso"])];
  const format = timeFormatter(process);
  return (ms) => format(pattern, ms);
}
