import { type Bytes, countOccurrences } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { openOperand } from "../shared/inputs.ts";
import { cannotRead } from "../shared/operands.ts";
import { choose, flag, quoteValue, value } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { headings, PORTION_OPTIONS, type Portion, portionOf, takeFirst, takeLast } from "./portion.ts";
import { follow, type Watched } from "./tail-follow.ts";

const POLL_MS = 25;

export const tail = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the last 10 lines of each file.",
  options: {
    bytes: value("-c, --bytes=[+]NUM", "the last NUM bytes; with +, from byte NUM on"),
    lines: value("-n, --lines=[+]NUM", "the last NUM lines; with +, from line NUM on"),
    follow: value("-f, --follow[=name|descriptor]", "go on printing what is added"),
    followName: flag("-F", "the same as --follow=name --retry"),
    retry: flag("--retry", "keep trying to open a file that is missing"),
    pid: value("--pid=PID", "stop following when this process has ended"),
    interval: value("-s, --sleep-interval=SECS", "the longest wait between two looks at the files"),
    unchanged: value("--max-unchanged-stats=N", "ignored: names are checked at every look"),
    ...PORTION_OPTIONS,
    misplaced: value("-NUM", "before a single file, the same as -n NUM; +NUM is -n +NUM"),
  },
  notes: "NUM may have a suffix: b (512), kB (1000), K (1024), MB, M, GB, G and so on.",
  rewrite: rewriteTraditional,
  async run(process, args) {
    const { options, operands } = args;
    if (options.misplaced !== undefined) throw new Failure(`option used in invalid context -- ${options.misplaced[0]}`);
    const portion = portionOf(args);
    // As in GNU's, one + is enough, even in a count that a later one replaces.
    const fromStart = args.given.some(({ key, value }) => (key === "bytes" || key === "lines") && value[0] === "+");
    const following = options.followName || options.follow !== undefined;
    const how = choose("--follow", options.follow || "descriptor", ["descriptor", "name"]);
    const settings = {
      byName: options.followName || how === "name",
      retry: options.followName || options.retry,
      pid: options.pid === undefined ? undefined : requireCount(options.pid, "invalid PID"),
      intervalMs: Math.min(POLL_MS, seconds(options.interval ?? "1") * 1000),
      heading: headings(args),
    };
    if (options.retry && !settings.byName) {
      await process.warn(
        `warning: --retry ${following ? "only effective for the initial open" : "ignored; --retry is useful only when following"}`,
      );
    }
    if (settings.pid && !following) await process.warn("warning: PID ignored; --pid=PID is useful only when following");
    if (!following && portion.count === 0 && !fromStart) return 0;
    const watched: Watched[] = [];
    let status = 0;
    for (const name of operands.length > 0 ? operands : ["-"]) {
      const file: Watched = { name, input: undefined };
      try {
        file.input = await openOperand(process, name);
        await process.stdout.write(settings.heading(name, file));
        await printEnd(process, file.input, portion, fromStart);
        if (following && (name !== "-" || file.input.file.kind === "file")) watched.push(file);
        else file.input.close();
      } catch (caught) {
        const error = systemError(caught);
        if (file.input && error.code !== "EISDIR") throw error;
        await process.warn(cannotRead(name, error, file.input !== undefined));
        if (following && file.input)
          await process.warn(`${quoteIfNeeded(name)}: cannot follow end of this type of file; giving up on this name`);
        file.input?.close();
        file.input = undefined;
        if (following) watched.push(file);
        status = 1;
      }
    }
    return watched.length > 0 ? (await follow(process, watched, settings)) || status : status;
  },
});

function seconds(text: Bytes): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new Failure(`invalid number of seconds: ${quoteValue(text)}`);
  return Number(text);
}

/** `-5`, `+2`, `-20c` and `-100f`, which count as options only before at most one file. */
function rewriteTraditional(args: readonly Bytes[]): readonly Bytes[] {
  const [first = "", ...rest] = args;
  const [, sign, digits, unit, follows] = /^([+-])(\d*)([bcl]?)(f?)$/.exec(first) ?? [];
  const alone = rest[0] === "--" ? rest.length <= 2 : rest.length <= 1 && !/^-./.test(rest[0] ?? "");
  if (sign === undefined || !alone || first === "-" || first === "-c") return args;
  const count = `${sign}${digits || "10"}${unit === "b" ? "b" : ""}`;
  return [unit === "b" || unit === "c" ? "-c" : "-n", count, ...(follows ? ["-f"] : []), ...rest];
}

async function printEnd(process: Process, input: Input, portion: Portion, fromStart: boolean): Promise<void> {
  const { stdout } = process;
  if (fromStart) {
    await takeFirst(input, { ...portion, count: portion.count - 1 });
    return takeFirst(input, { count: Infinity, delimiter: undefined }, stdout);
  }
  if (input.file.kind === "file") await seekNearEnd(input, portion);
  for (const data of await takeLast(process, input, portion)) await stdout.write(data);
}

/** Skips the part of a regular file that cannot hold any of its last units. */
async function seekNearEnd(input: Input, { count, delimiter }: Portion): Promise<void> {
  const { file } = input;
  const start = file.position ?? 0;
  let at = (await file.stat()).size;
  if (delimiter === undefined) at -= count;
  else {
    for (let found = 0; found <= count && at > start; ) {
      at -= CHUNK_SIZE;
      if (at <= start) break;
      file.seek(at);
      found += countOccurrences(await input.read(), delimiter);
    }
  }
  file.seek(Math.max(start, at));
}
