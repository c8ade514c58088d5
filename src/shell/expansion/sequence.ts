import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Context } from "./context.ts";

export const ITEMS_PER_TICK = 32;
/** Items past this many are compiled each time, since the collector would take too long over all their closures. */
const MOST_KEPT = 2 ** 14;

type Run<C, Given, Result> = (context: C, given: Given) => Maybe<Result>;

/**
 * The compiled form of a list in the tree: statements, words, or the parts of a word. One command may have a million.
 * So each is compiled when it is first reached, and every so often one of them gives the event loop its turn.
 */
export class Sequence<Item, Result, C extends Context = Context, Given = void> {
  readonly length: number;
  readonly #items: readonly Item[];
  readonly #compile: (item: Item, at: number) => Run<C, Given, Result>;
  readonly #compiled: Run<C, Given, Result>[] = [];

  constructor(items: readonly Item[], compile: (item: Item, at: number) => Run<C, Given, Result>) {
    this.length = items.length;
    this.#items = items;
    this.#compile = compile;
  }

  at(index: number): Run<C, Given, Result> {
    return this.#compiled[index] ?? this.#compileAt(index);
  }

  #compileAt(index: number): Run<C, Given, Result> {
    const plain = this.#compile(this.#items[index], index);
    const run = (index + 1) % ITEMS_PER_TICK === 0 ? afterTick(plain) : plain;
    if (index < MOST_KEPT) this.#compiled[index] = run;
    return run;
  }
}

function afterTick<C extends Context, Given, Result>(run: Run<C, Given, Result>): Run<C, Given, Result> {
  return (context, given) => andThen(context.process.tick(ITEMS_PER_TICK), () => run(context, given));
}

/** Runs them all, one at a time. */
export function runEach<Item, C extends Context, Given>(
  sequence: Sequence<Item, void, C, Given>,
  context: C,
  given: Given,
): Maybe<void> {
  for (let at = 0; at < sequence.length; at++) {
    const blocked = sequence.at(at)(context, given);
    if (blocked) return runRest(blocked, sequence, context, given, at + 1);
  }
}

async function runRest<Item, C extends Context, Given>(
  blocked: Promise<void>,
  sequence: Sequence<Item, void, C, Given>,
  context: C,
  given: Given,
  from: number,
): Promise<void> {
  await blocked;
  for (let at = from; at < sequence.length; at++) {
    const result = sequence.at(at)(context, given);
    if (result) await result;
  }
}
