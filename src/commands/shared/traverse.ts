import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";

/** A visit may read from a slow disk without ticking. */
const VISIT_WORK = 8;

/** What a visit gives: the items below it, nothing if it has none, or `stop` to end the traversal. */
export type Below = Branch<unknown> | undefined | "stop";

/** The items of one level of a tree, such as the names in a directory. */
export interface Branch<Item> {
  readonly items: readonly Item[];
  visit(item: Item): Maybe<Below>;
  /** Called after the last item. It too may give `stop`. */
  leave?(): Maybe<unknown>;
}

/** Lets the type of the items be inferred. */
export function branch<Item>(level: Branch<Item>): Branch<unknown> {
  return level;
}

/** Goes through any tree depth first, however deep it is. Gives false if it was stopped. */
export async function traverse(process: Process, top: Maybe<Below>): Promise<boolean> {
  const levels: { readonly branch: Branch<unknown>; next: number }[] = [];
  for (let visiting = top; ; ) {
    const below = visiting instanceof Promise ? await visiting : visiting;
    if (below === "stop") return false;
    if (below) levels.push({ branch: below, next: 0 });
    const turn = process.tick(VISIT_WORK);
    if (turn) await turn;

    const level = levels.at(-1);
    if (!level) return true;
    if (level.next < level.branch.items.length) {
      visiting = level.branch.visit(level.branch.items[level.next++]);
      continue;
    }
    levels.pop();
    const leaving = level.branch.leave?.();
    visiting = (leaving instanceof Promise ? await leaving : leaving) === "stop" ? "stop" : undefined;
  }
}
