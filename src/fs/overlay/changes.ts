import { createHash } from "#runtime/hash";
import { type Bytes, compareBytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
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
    else if (now && before && (await differs(path, now, before)))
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

  async function differs(path: Bytes, now: Stat, before: Stat): Promise<boolean> {
    if (now.kind !== before.kind) return true;
    if (now.kind === "symlink") return (await layers.upper.readlink(path)) !== (await layers.lower.readlink(path));
    if (now.mode !== before.mode) return true;
    if (now.kind !== "file") return false;
    return now.size !== before.size || (await digest(layers.upper, path)) !== (await digest(layers.lower, path));
  }

  async function digest(store: Store, path: Bytes): Promise<string> {
    const hash = createHash("sha256");
    for await (const chunk of pace.chunksOf(store, path)) hash.update(chunk);
    return hash.hex();
  }

  await compareChildren("/", true, true);
  return changes;
}
