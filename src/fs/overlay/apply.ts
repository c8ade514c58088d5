import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Store } from "../../kernel/filesystem.ts";
import { applyEdits, type Content } from "../edits.ts";
import { Pace } from "../pace.ts";
import type { Change } from "./changes.ts";
import type { Layers } from "./layers.ts";

/** The paths among `changes` at which the lower layer is no longer what the overlay covered. */
export async function findConflicts(layers: Layers, changes: readonly Change[]): Promise<Bytes[]> {
  const conflicts: Bytes[] = [];
  const pace = new Pace();
  for (const { path, change } of changes) {
    await pace.step();
    const now = change === "added" ? undefined : await layers.lower.stat(path);
    if (layers.originals.hasChanged(path, now)) conflicts.push(path);
  }
  return conflicts;
}

/** Writes `changes` to `lower`, and gives those that failed. If none did, the upper layer is emptied. */
export async function writeDown(
  layers: Layers,
  lower: Store,
  changes: readonly Change[],
): Promise<Map<Bytes, SystemError>> {
  const pace = new Pace();
  const edits = new Map<Bytes, Content | undefined>();
  for (const { path, change } of changes) {
    await pace.step();
    edits.set(path, change === "deleted" ? undefined : await contentOf(layers.upper, path, pace));
  }
  const failures = await applyEdits(lower, edits);
  if (failures.size > 0) return failures;
  layers.forget();
  return applyEdits(layers.upper, new Map((await pathsIn(layers.upper)).map((path) => [path, undefined])));
}

/** Undefined for an empty store. Only the top is looked at, so the time may be too early, which errs towards a conflict. */
export async function lastWriteIn(store: Store): Promise<number | undefined> {
  let latest: number | undefined;
  for (const { name } of await store.list("/"))
    latest = Math.max(latest ?? 0, (await store.stat(joinPath("/", name)))?.ctimeMs ?? 0);
  return latest;
}

/** Every path in a store but its root, parents first. */
async function pathsIn(store: Store): Promise<Bytes[]> {
  const pace = new Pace();
  const paths: Bytes[] = [];
  const directories = ["/"];
  for (const directory of directories) {
    await pace.step();
    for (const { name, kind } of await store.list(directory)) {
      paths.push(joinPath(directory, name));
      if (kind === "directory") directories.push(joinPath(directory, name));
    }
  }
  return paths;
}

async function contentOf(store: Store, path: Bytes, pace: Pace): Promise<Content> {
  const { kind, mode = 0 } = (await store.stat(path)) ?? {};
  if (kind === "file") return { kind, mode, chunks: () => pace.chunksOf(store, path) };
  if (kind === "symlink") return { kind, target: await store.readlink(path) };
  if (kind === "directory" || kind === "fifo") return { kind, mode };
  throw new SystemError("EPERM");
}
