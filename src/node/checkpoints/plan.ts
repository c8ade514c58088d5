import type { Bytes } from "../../base/bytes.ts";
import type { LogRecord } from "./archive.ts";
import { revertIn } from "./merge.ts";
import type { Objects } from "./objects.ts";
import { compareTrees, type Entry, finderIn, isSame } from "./trees.ts";

/** What a rollback is to do. */
export interface Plan {
  /** What each path that must change is to hold. Undefined removes it. */
  readonly wanted: Map<Bytes, Entry | undefined>;
  /** Versions of files that were made outside the calls, and that give way. */
  readonly displaced: Map<Bytes, Entry>;
  /** Paths that now hold something of which there is no copy, and that therefore stay. */
  readonly uncovered: Bytes[];
}

/**
 * Takes back the recorded work, the last to end first, starting from the tree `now`. Whatever happened between one
 * record's end and the next one's start was somebody else's doing, and is in no record.
 */
export async function planRollback(objects: Objects, records: readonly LogRecord[], now: string): Promise<Plan> {
  const find = finderIn(objects, now);
  const plan: Plan = { wanted: new Map(), displaced: new Map(), uncovered: [] };
  const endOf = ({ end }: LogRecord): number => end?.at ?? Number.MAX_SAFE_INTEGER;
  const work = records.filter(({ before }) => before !== undefined).reverse();
  for (const record of work.sort((a, b) => endOf(b) - endOf(a))) {
    for (const difference of await compareTrees(objects, record.tree, record.end?.tree ?? now)) {
      const { path, before, after } = difference;
      const current = plan.wanted.has(path) ? plan.wanted.get(path) : find(path);
      const isAsLeft = isSame(current, after) || isSame(current, before);
      const merged = isAsLeft ? undefined : await revertIn(objects, current, difference);
      if (!isAsLeft && !merged && current?.kind === "file" && !plan.displaced.has(path))
        plan.displaced.set(path, current);
      plan.wanted.set(path, merged ?? before);
    }
  }
  for (const [path, entry] of plan.wanted) {
    const current = find(path);
    if (current?.kind === "skipped") plan.uncovered.push(path);
    if (current?.kind === "skipped" || isSame(current, entry)) plan.wanted.delete(path);
  }
  return plan;
}

/** The last call that changed something and has not been undone. */
export function lastUndoable(records: readonly LogRecord[]): LogRecord | undefined {
  let undoneFrom: string | undefined;
  for (const record of records.toReversed()) {
    if (undoneFrom !== undefined && record.id >= undoneFrom) continue;
    if (record.before === "rollback") undoneFrom = record.end ? record.target : undoneFrom;
    else if (record.before === "call" && record.end?.tree !== record.tree) return record;
  }
  return undefined;
}
