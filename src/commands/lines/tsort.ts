import type { Bytes } from "../../base/bytes.ts";
import { LargeMap } from "../../base/large-map.ts";
import { complete, type Steps } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireOperands } from "../shared/failures.ts";
import { lineChunks } from "../shared/inputs.ts";
import { requireInput } from "../shared/line-reader.ts";
import { LineTable } from "../shared/line-table.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { sorted } from "../sort/arrange.ts";

const BYTES_PER_WORD = 120;

interface Item {
  readonly name: Bytes;
  readonly successors: Item[];
  /** How many of its predecessors are not printed yet; -1 once it is queued itself. */
  waiting: number;
}

export const tsort = utility({
  usage: "[FILE]",
  summary: "Read pairs of words, and print the words so that the first of each pair comes before the second.",
  options: {},
  async run(process, { operands }) {
    requireOperands(operands, 0, 1);
    const [name = "-"] = operands;
    const graph = await readGraph(process, await requireInput(process, name), name);
    const items = await complete(process, byName(graph));
    let status = 0;
    for (let printed = 0; ; status = 1) {
      const queue = items.filter((item) => item.waiting === 0);
      for (const item of queue) {
        item.waiting = -1;
        await (process.stdout.write(`${item.name}\n`) ?? process.tick(1 + (item.successors.length >> 4)));
        for (const next of item.successors.toReversed()) if (--next.waiting === 0) queue.push(next);
      }
      printed += queue.length;
      if (printed === items.length) return status;
      await process.warn(`${quoteIfNeeded(name)}: input contains a loop:`);
      for (const item of await complete(process, breakLoop(items))) await process.warn(item.name);
    }
  },
});

async function readGraph(process: Process, input: Input, file: Bytes): Promise<Item[]> {
  const graph = new LargeMap<Bytes, Item>();
  const items: Item[] = [];
  let first: Item | undefined;
  for await (const chunk of lineChunks(input)) {
    process.hold(chunk.length);
    for (const [name] of chunk.matchAll(/[^ \t\n]+/g)) {
      let item = graph.get(name);
      if (!item) {
        item = { name, successors: [], waiting: 0 };
        graph.add(name, item);
        items.push(item);
      }
      if (first && first !== item) {
        first.successors.push(item);
        item.waiting++;
      }
      first = first ? undefined : item;
      process.hold(BYTES_PER_WORD);
      await process.tick();
    }
  }
  if (first) throw new Failure(`${quoteIfNeeded(file)}: input contains an odd number of tokens`);
  return items;
}

function* byName(items: readonly Item[]): Steps<Item[]> {
  const lines = new LineTable();
  for (const { name } of items) yield* lines.add(`${name}\n`, "\n");
  const order = yield* sorted({ lines, keys: undefined, byLine: true, reverse: false }, false);
  return Array.from(order, (row) => items[row]);
}

/** Follows predecessors until one comes round again. Removes the edge that closes that loop, and gives its items. */
function* breakLoop(items: readonly Item[]): Steps<Item[]> {
  const trail: Item[] = [];
  const linked = new Set<Item>();
  for (;;) {
    for (const item of items) {
      yield 1 + (item.successors.length >> 6);
      if (item.waiting <= 0) continue;
      const tip = trail.at(-1);
      const edge = tip ? item.successors.lastIndexOf(tip) : -1;
      if (tip && edge < 0) continue;
      if (tip && linked.has(item)) {
        item.successors.splice(edge, 1);
        tip.waiting--;
        return trail.slice(trail.lastIndexOf(item)).reverse();
      }
      if (tip) linked.add(item);
      trail.push(item);
    }
  }
}
