import { type Bytes, detach } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { commit } from "../shared/draft.ts";
import { requireOperands } from "../shared/failures.ts";
import { lineBatches } from "../shared/inputs.ts";
import { holdLines, LINE_OVERHEAD, requireInput } from "../shared/line-reader.ts";
import { lineEnd, openTarget, ZERO_TERMINATED } from "../shared/operands.ts";
import { flag, list, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

/** Picks a whole number below `count`. */
type Chooser = (count: number) => Maybe<number>;

/** Lines by number, which need not all exist in memory. */
interface Items {
  readonly length: number;
  at(index: number): Bytes | undefined;
}

/** Swaps are spread over many maps, so that none grows big enough to stall while it rehashes. */
const SWAP_MAPS = 256;
/** Likewise, one array of millions of lines would stall each time that it was copied to grow. */
const PAGE_LENGTH = 2 ** 16;

export const shuf = utility({
  usage: "[OPTION]... [FILE]",
  summary: "Print the lines in random order.",
  options: {
    echo: flag("-e, --echo", "the operands are the lines"),
    range: value("-i, --input-range=LO-HI", "the numbers from LO to HI are the lines"),
    counts: list("-n, --head-count=COUNT", "print at most COUNT lines"),
    output: value("-o, --output=FILE", "write to FILE"),
    source: value("--random-source=FILE", "take random bytes from FILE"),
    repeat: flag("-r, --repeat", "a line may be printed again"),
    zero: ZERO_TERMINATED,
  },
  async run(process, { options, operands }) {
    const most = options.counts.reduce(
      (least, text) => Math.min(least, requireCount(text, "invalid line count")),
      Infinity,
    );
    if (options.echo && options.range !== undefined) throw new UsageError("cannot combine -e and -i options");
    if (!options.echo) requireOperands(operands, 0, options.range === undefined ? 1 : 0);
    const eol = lineEnd(options);
    const choose: Chooser =
      options.source === undefined
        ? (count) => Math.floor(Math.random() * count)
        : chooserFrom(await requireInput(process, options.source), options.source);
    let items: Items = options.range === undefined ? operands : parseRange(options.range);
    if (!options.echo && options.range === undefined && most > 0) {
      const input = await requireInput(process, operands[0] ?? "-");
      const samples = most < Infinity && !options.repeat && input.file.kind !== "file";
      items = await (samples ? sample(process, input, eol, most, choose) : holdInPages(process, input, eol));
    }
    if (options.repeat && items.length === 0 && most > 0) throw new Failure("no lines to repeat");
    const output = await openTarget(process, options.output);
    const draw = options.repeat ? () => choose(items.length) : dealer(process, items.length, choose);
    for (let left = options.repeat ? most : Math.min(most, items.length); left > 0; left--) {
      const blocked = output.write(items.at(await draw()) + eol) ?? process.tick();
      if (blocked) await blocked;
    }
    await commit(output);
    return 0;
  },
});

function parseRange(text: Bytes): Items {
  const [, low, high] = /^(\d+)-(\d+)$/.exec(text) ?? [];
  if (low === undefined || BigInt(high) + 1n < BigInt(low))
    throw new Failure(`invalid input range: ${quoteValue(text)}`);
  const first = BigInt(low);
  return { length: Number(BigInt(high) + 1n - first), at: (index) => String(first + BigInt(index)) };
}

async function holdInPages(process: Process, input: Input, eol: Bytes): Promise<Items> {
  const pages: Bytes[][] = [];
  let length = 0;
  for await (const lines of lineBatches(input, eol)) {
    for (const line of lines) {
      if (length++ % PAGE_LENGTH === 0) pages.push([]);
      pages[pages.length - 1].push(line);
    }
    holdLines(process, lines);
  }
  return { length, at: (index) => pages[Math.floor(index / PAGE_LENGTH)][index % PAGE_LENGTH] };
}

/** Gives each number below `count` once. It remembers only the places that it has disturbed. */
function dealer(process: Process, count: number, choose: Chooser): () => Promise<number> {
  const maps: Map<number, number>[] = [];
  const swapsAt = (place: number): Map<number, number> => {
    maps[place % SWAP_MAPS] ??= new Map();
    return maps[place % SWAP_MAPS];
  };
  let dealt = 0;
  return async () => {
    const place = dealt + (await choose(count - dealt));
    const card = swapsAt(place).get(place) ?? place;
    if (card === place) process.hold(LINE_OVERHEAD);
    swapsAt(place).set(place, swapsAt(dealt).get(dealt) ?? dealt);
    if (swapsAt(dealt).delete(dealt++)) process.hold(-LINE_OVERHEAD);
    return card;
  };
}

/** Keeps `size` lines of a stream, each as likely as any other. */
async function sample(process: Process, input: Input, eol: Bytes, size: number, choose: Chooser): Promise<Bytes[]> {
  const kept: Bytes[] = [];
  let seen = 0;
  for await (const lines of lineBatches(input, eol)) {
    for (const line of lines) {
      const place = ++seen <= size ? kept.length : await choose(seen);
      if (place >= size) continue;
      process.hold(line.length - (kept[place]?.length ?? -LINE_OVERHEAD));
      kept[place] = detach(line);
    }
  }
  // GNU draws once more before it meets the end, which matters with --random-source.
  if (seen >= size) await choose(seen + 1);
  return kept;
}

/** Spends the bytes as GNU does, keeping what one choice leaves over, so that a source gives the same order. */
function chooserFrom(input: Input, name: Bytes): Chooser {
  let pool = 0n;
  let range = 1n;
  return async (count) => {
    const choices = BigInt(count);
    for (;;) {
      for (; range < choices; range *= 256n) {
        const byte = await input.read(1);
        if (byte === "") throw new Failure(`${quoteValue(name)}: end of file`);
        pool = pool * 256n + BigInt(byte.charCodeAt(0));
      }
      const choice = pool % choices;
      const fair = pool < range - (range % choices);
      [pool, range] = fair ? [pool / choices, range / choices] : [choice, range % choices];
      if (fair) return Number(choice);
    }
  };
}
