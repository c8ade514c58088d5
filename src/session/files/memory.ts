import { type Bytes, compareBytes, decode } from "../../base/bytes.ts";
import { andThen, each, type Maybe, repeat } from "../../base/maybe.ts";
import { type Difference, differences } from "../../fs/image/compare.ts";
import type { TreeImage } from "../../fs/image/image.ts";
import { LoadingStore } from "../../fs/image/loading-store.ts";
import { MemoryStore } from "../../fs/memory-store.ts";
import type { OverlayStore } from "../../fs/overlay/store.ts";
import type { Store } from "../../kernel/filesystem.ts";
import { sortPaced } from "../../kernel/gradual-sort.ts";
import { MemoryMeter } from "../../kernel/memory.ts";
import { Pacer } from "../../kernel/pacer.ts";
import type { PathChange } from "../checkpoints/checkpoints.ts";

/** A tree of files that is the session's own: the root, a mount in memory, or such a layer of an overlay. */
export interface Memory {
  /** Where it is mounted, unless it is a layer whose files scripts do not see as they are. */
  readonly path: Bytes | undefined;
  readonly store: Store;
  /** Absent where memory is a directory of the host. */
  readonly inProcess?: MemoryStore;
  /** The overlay whose upper layer it is. */
  overlay?: OverlayStore;
  freeze(): Maybe<TreeImage>;
}

/** By the mount's path, and for a layer, a NUL and the way to it in the options, such as `upper`. */
export type Memories = ReadonlyMap<Bytes, Memory>;
export type Trees = ReadonlyMap<Bytes, TreeImage>;

/** A job that keeps writing could otherwise keep an image from ever being finished. */
const MOST_PAUSES = 200;

export class ProcessMemory implements Memory {
  readonly path: Bytes | undefined;
  readonly store: Store;
  readonly inProcess: MemoryStore;

  constructor(path: Bytes | undefined, meter: MemoryMeter, loadsLazily: boolean) {
    this.path = path;
    this.inProcess = new MemoryStore(meter, loadsLazily);
    this.store = loadsLazily ? new LoadingStore(this.inProcess) : this.inProcess;
  }

  freeze(): Maybe<TreeImage> {
    const { inProcess } = this;
    if (inProcess.isFrozen) return inProcess.freeze();
    const [steps, pacer] = [inProcess.freezeInSteps(), new Pacer()];
    const freezing = repeat(() => {
      const { done, value: names } = steps.next();
      return !done && andThen(pacer.tick(1 + names), () => pacer.slices < MOST_PAUSES);
    });
    return andThen(freezing, () => inProcess.freeze());
  }
}

export function freezeAll(memories: Memories): Maybe<Trees> {
  const trees = new Map<Bytes, TreeImage>();
  let waiting: Promise<unknown>[] | undefined;
  for (const [key, memory] of memories) {
    const tree = memory.freeze();
    if (tree instanceof Promise) waiting = [...(waiting ?? []), tree.then((image) => trees.set(key, image))];
    else trees.set(key, tree);
  }
  return waiting ? Promise.all(waiting).then(() => trees) : trees;
}

/** How the files that scripts see differ between two states, in the order of their paths. */
export function changesBetween(memories: Memories, before: Trees, after: Trees): Maybe<PathChange[]> {
  for (const [key, tree] of after) if (tree !== before.get(key)) return listChanges(memories, before, after);
  return [];
}

function listChanges(memories: Memories, before: Trees, after: Trees): Maybe<PathChange[]> {
  const all: PathChange[] = [];
  const pacer = new Pacer();
  const listing = each([...memories], ([key, { path: root, overlay }]) => {
    const [old, now] = [before.get(key), after.get(key)];
    if (root === undefined || !old || !now || old === now) return;
    const add = (path: Bytes, change: PathChange["change"]): Maybe<void> => {
      all.push({ path: decode(root === "/" ? path : path === "/" ? root : root + path), change });
      return pacer.tick(1);
    };
    return andThen(differences(old, now), (found: Difference[]) => {
      const changed = found.filter(({ isChange }) => isChange);
      if (!overlay) return each(changed, (it) => add(it.path, changeOf(it.before, it.after)));
      const touched = changed.map(({ path }) => path);
      const shown = overlay.changesBetween(storeOf(old), storeOf(now), touched);
      return shown.then((changes) => each(changes, ({ path, change }) => add(path, change)));
    });
  });
  return andThen(listing, () => sortPaced(pacer, all, (a, b) => compareBytes(a.path, b.path)));
}

function changeOf(before: unknown, after: unknown): PathChange["change"] {
  return before && after ? "modified" : after ? "added" : "deleted";
}

function storeOf(image: TreeImage): Store {
  const { inProcess, store } = new ProcessMemory(undefined, new MemoryMeter(Infinity), true);
  inProcess.restore(image);
  return store;
}
