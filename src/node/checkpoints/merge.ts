import { gitBytes } from "../worktrees/git.ts";
import type { Objects } from "./objects.ts";
import type { Difference, Entry } from "./trees.ts";

/** Takes a change out of a file that has been edited since, as `git revert` does. Undefined if the two collide. */
export async function revertIn(
  objects: Objects,
  current: Entry | undefined,
  { before, after }: Difference,
): Promise<Entry | undefined> {
  if (current?.kind !== "file" || before?.kind !== "file" || after?.kind !== "file") return undefined;
  const mode = current.mode === after.mode ? before.mode : current.mode;
  if (before.value === after.value) return { ...current, mode };
  if (current.value === after.value) return { ...before, mode };
  const files = [current, after, before].map(({ value }) => objects.pathOf(value));
  // It fails on a conflict, on a binary file, and where there is no git.
  const merged = await gitBytes(["-C", objects.directory, "merge-file", "--stdout", ...files]).catch(() => undefined);
  return merged && { ...current, mode, value: objects.put(merged) };
}
