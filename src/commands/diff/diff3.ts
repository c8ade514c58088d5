import type { Bytes } from "../../base/bytes.ts";
import { complete } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import type { LineTable } from "../shared/line-table.ts";
import { flag, list, UsageError } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { type Change, findChanges, type Range, sizeOf } from "./changes.ts";
import { readAllLines, writeAll } from "./lines.ts";

const TROUBLE = 2;
const [MINE, OLDER, YOURS] = [0, 1, 2];

type Files = readonly LineTable[];

/** A place where the three files are not all the same. */
interface Hunk {
  readonly ranges: readonly Range[];
  /** The one file that differs from the other two, or undefined if all three differ. */
  readonly odd: number | undefined;
}

const STYLES = {
  showAll: flag("-A, --show-all", "merge all changes, and mark conflicts with the older lines too"),
  showOverlap: flag("-E, --show-overlap", "merge unmerged changes, and mark conflicts"),
  ed: flag("-e, --ed", "merge unmerged changes, with YOURS winning conflicts"),
  easyOnly: flag("-3, --easy-only", "merge only the changes that do not conflict"),
  overlapOnly: flag("-x, --overlap-only", "merge only the conflicts"),
};
type Style = keyof typeof STYLES;

export const diff3 = utility({
  usage: "[OPTION]... MINE OLDER YOURS",
  summary: "Compare three files line by line, or merge them.",
  follows: "GNU diffutils 3.8",
  usageStatus: TROUBLE,
  errorStatus: TROUBLE,
  options: {
    merge: flag("-m, --merge", "print MINE with the changes from OLDER to YOURS; -A by default"),
    ...STYLES,
    label: list("-L, --label=LABEL", "name a file in the marks of conflicts; up to three times"),
    text: flag("-a, --text", "take all files as text"),
  },
  notes: "Differences:\nIt writes no ed scripts, so -A, -E, -e, -3 and -x need -m.",
  async run(process, { options, operands, last }) {
    requireOperands(operands, 3, 3);
    const style = last("showAll", "showOverlap", "ed", "easyOnly", "overlapOnly");
    if (style && !options.merge) throw new UsageError("ed scripts are not built in; add -m for the merged file");
    const files: LineTable[] = [];
    for (const name of operands) {
      files.push(await explain(async () => readAllLines(process, await openOperand(process, name)), name, TROUBLE));
      if (!options.text && files.at(-1)?.line(0).includes("\0")) throw new Failure(`${name}: binary file`, TROUBLE);
    }
    const hunks = await compare(process, files, options.merge ? OLDER : YOURS);
    if (!options.merge) {
      await writeAll(process, process.stdout, listing(files, hunks));
      return 0;
    }
    const labels = operands.map((name, at) => options.label[at] ?? name);
    await writeAll(process, process.stdout, merged(files, hunks, style ?? "showAll", labels));
    return hunks.some((hunk) => treatment(hunk, style ?? "showAll") === "conflict") ? 1 : 0;
  },
});

/** Compares the other two files with `common`, and joins the changes that overlap or touch there. */
async function compare(process: Process, files: Files, common: number): Promise<Hunk[]> {
  const matching = { minimal: false, horizon: 100 };
  const others = [MINE, OLDER, YOURS].filter((file) => file !== common);
  const changes: Change[][] = [];
  for (const file of others) changes.push(await complete(process, findChanges([files[file], files[common]], matching)));
  const taken = [0, 0];
  const nextStart = (side: number): number => changes[side][taken[side]]?.ranges[1].start ?? Infinity;
  const earliest = (): number => Math.min(nextStart(0), nextStart(1));
  const hunks: Hunk[] = [];
  /** How many more lines than the common file each has had so far. */
  const shifts = [0, 0, 0];
  for (let start = earliest(); start < Infinity; start = earliest()) {
    const before = [...shifts];
    let end = start;
    while (earliest() <= end) {
      const side = nextStart(0) <= end ? 0 : 1;
      const [own, shared] = changes[side][taken[side]++].ranges;
      end = Math.max(end, shared.end);
      shifts[others[side]] = own.end - shared.end;
    }
    const ranges = shifts.map((shift, file) => ({ start: start + before[file], end: end + shift }));
    const agree = (a: number, b: number) =>
      complete(process, files[a].spells(ranges[a].start, ranges[a].end, files[b], ranges[b].start, ranges[b].end));
    const odd = (await agree(OLDER, YOURS))
      ? MINE
      : (await agree(MINE, YOURS))
        ? OLDER
        : (await agree(MINE, OLDER))
          ? YOURS
          : undefined;
    hunks.push({ ranges, odd });
    await process.tick();
  }
  return hunks;
}

function* listing(files: Files, hunks: readonly Hunk[]): Generator<Bytes> {
  for (const { ranges, odd } of hunks) {
    yield `====${odd === undefined ? "" : odd + 1}\n`;
    // Of two files that are the same here, only the second has its lines shown.
    const hidden = odd === undefined ? undefined : odd === MINE ? OLDER : MINE;
    for (const file of odd === OLDER ? [MINE, YOURS, OLDER] : [MINE, OLDER, YOURS]) {
      const { start, end } = ranges[file];
      const size = sizeOf(ranges[file]);
      yield `${file + 1}:${size === 0 ? `${start}a` : size === 1 ? `${end}c` : `${start + 1},${end}c`}\n`;
      for (const line of file === hidden ? [] : files[file].lines(start, end)) {
        yield line.endsWith("\n") ? `  ${line}` : `  ${line}\n\\ No newline at end of file\n`;
      }
    }
  }
}

function treatment({ odd }: Hunk, style: Style): "mine" | "yours" | "conflict" {
  if (odd === MINE) return "mine";
  if (odd === OLDER) return style === "showAll" ? "conflict" : "mine";
  if (odd === YOURS) return style === "overlapOnly" ? "mine" : "yours";
  return style === "easyOnly" ? "mine" : style === "showAll" || style === "showOverlap" ? "conflict" : "yours";
}

function* merged(files: Files, hunks: readonly Hunk[], style: Style, labels: readonly Bytes[]): Generator<Bytes> {
  let done = 0;
  for (const hunk of hunks) {
    const how = treatment(hunk, style);
    if (how === "mine") continue;
    const linesOf = (file: number) => files[file].pieces(hunk.ranges[file].start, hunk.ranges[file].end);
    yield* files[MINE].pieces(done, hunk.ranges[MINE].start);
    done = hunk.ranges[MINE].end;
    if (how === "conflict") {
      const first = hunk.odd === OLDER ? OLDER : MINE;
      yield `<<<<<<< ${labels[first]}\n`;
      yield* linesOf(first);
      if (first === MINE && style === "showAll") {
        yield `||||||| ${labels[OLDER]}\n`;
        yield* linesOf(OLDER);
      }
      yield "=======\n";
    }
    yield* linesOf(YOURS);
    if (how === "conflict") yield `>>>>>>> ${labels[YOURS]}\n`;
  }
  yield* files[MINE].pieces(done);
}
