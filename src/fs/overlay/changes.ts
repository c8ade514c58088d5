import { createHash } from "#runtime/hash";
import { type Bytes, compareBytes } from "../../base/bytes.ts";
import { dirname, joinPath } from "../../base/path.ts";
import type { FileKind, Stat, Store } from "../../kernel/filesystem.ts";
import { Pace } from "../pace.ts";
import type { Layers } from "./layers.ts";

export interface Change {
  readonly path: Bytes;
  readonly change: "added" | "modified" | "deleted";
  /** What is there now, or what was deleted. */
  readonly kind: FileKind;
}

/** How the overlay differs from its lower layer, parents first. It visits only what was touched. */
export async function listChanges(layers: Layers): Promise<Change[]> {
  const changes: Change[] = [];
  const pace = new Pace();

  /** `before` is the lower layer's entry, hidden or not. */
  async function compare(path: Bytes, isShown: boolean, before: Stat | undefined): Promise<void> {
    await pace.step();
    const now = isShown ? (await layers.look(path)).upper : undefined;
    if (isShown && !now) return;
    if (!now && before) changes.push({ path, change: "deleted", kind: before.kind });
    else if (now && !before) changes.push({ path, change: "added", kind: now.kind });
    else if (now && before && (await differs(path, [layers.upper, now], [layers.lower, before], pace)))
      changes.push({ path, change: "modified", kind: now.kind });
    await compareChildren(path, now?.kind === "directory", before?.kind === "directory");
  }

  async function compareChildren(directory: Bytes, isDirectory: boolean, wasDirectory: boolean): Promise<void> {
    const shown = new Set((isDirectory ? await layers.list(directory) : []).map(({ name }) => name));
    const former = new Set((wasDirectory ? await layers.lower.list(directory) : []).map(({ name }) => name));
    for (const name of [...new Set([...shown, ...former])].sort(compareBytes)) {
      const path = joinPath(directory, name);
      if (path !== layers.journal)
        await compare(path, shown.has(name), former.has(name) ? await layers.lower.stat(path) : undefined);
    }
  }

  await compareChildren("/", true, true);
  return changes;
}

/** How two overlays on one lower layer differ, given the paths at which their upper layers do. Parents come first. */
export async function changesBetween(before: Layers, after: Layers, touched: readonly Bytes[]): Promise<Change[]> {
  const pace = new Pace();
  const hidden = new Set(
    [...before.whiteouts, ...after.whiteouts].filter(
      (path) => before.whiteouts.has(path) !== after.whiteouts.has(path),
    ),
  );
  const children = new Map<Bytes, Set<Bytes>>();
  for (const start of [...touched, ...hidden])
    for (let path = start; path !== dirname(path); path = dirname(path))
      children.set(dirname(path), (children.get(dirname(path)) ?? new Set()).add(path));

  const changes: Change[] = [];
  // Each side is looked at only below its own directories, so that no link is followed.
  const pending = [{ path: "/" as Bytes, sides: [before, after] as (Layers | undefined)[], whole: false }];
  for (const { path, sides, whole: wholeParent } of pending) {
    await pace.step();
    const [old, now] = [await shownAt(sides[0], path), await shownAt(sides[1], path)];
    if (old && !now) changes.push({ path, change: "deleted", kind: old[1].kind });
    else if (now && !old) changes.push({ path, change: "added", kind: now[1].kind });
    else if (old && now && (await differs(path, old, now, pace)))
      changes.push({ path, change: "modified", kind: now[1].kind });
    const below = [old, now].map((shown, side) => (shown?.[1].kind === "directory" ? sides[side] : undefined));
    const whole = wholeParent || hidden.has(path) || !below[0] || !below[1];
    const paths = new Set(children.get(path));
    for (const layers of whole ? below : [])
      for (const { name } of (await layers?.list(path)) ?? []) paths.add(joinPath(path, name));
    for (const child of paths) pending.push({ path: child, sides: below, whole });
  }
  return changes;
}

/** An entry, with the layer that holds it. */
type Held = readonly [Store, Stat];

async function shownAt(layers: Layers | undefined, path: Bytes): Promise<Held | undefined> {
  if (!layers) return undefined;
  const { upper, lower } = await layers.look(path);
  return upper ? [layers.upper, upper] : lower && [layers.lower, lower];
}

async function differs(path: Bytes, [left, a]: Held, [right, b]: Held, pace: Pace): Promise<boolean> {
  if (left === right) return false;
  if (a.kind !== b.kind) return true;
  if (a.kind === "symlink") return (await left.readlink(path)) !== (await right.readlink(path));
  if (a.mode !== b.mode) return true;
  if (a.kind !== "file") return false;
  return a.size !== b.size || (await digest(left, path, pace)) !== (await digest(right, path, pace));
}

async function digest(store: Store, path: Bytes, pace: Pace): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of pace.chunksOf(store, path)) hash.update(chunk);
  return hash.hex();
}
