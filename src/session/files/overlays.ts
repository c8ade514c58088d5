import { type Bytes, compareBytes, decode } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import type { MountTable } from "../../fs/mount-table.ts";
import type { OverlayStore } from "../../fs/overlay/store.ts";
import type { FileKind } from "../../kernel/filesystem.ts";

/** One way in which an overlay differs from its lower layer. */
export interface FileChange {
  /** As scripts know it. */
  path: string;
  /** "modified" is a change of contents, mode, kind or a link's target; never of times alone. */
  change: "added" | "modified" | "deleted";
  /** What is there now, or what was deleted. */
  kind: FileKind;
}

interface Overlay {
  readonly store: OverlayStore;
  /** Gives a path in the store as scripts know it. */
  show(path: Bytes): string;
}

const MOST_NAMED = 10;

export async function overlayChanges(table: MountTable): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  for (const { store, show } of await overlaysIn(table))
    for (const change of await store.changes()) changes.push({ ...change, path: show(change.path) });
  return changes;
}

/** Looks for conflicts in every overlay before it writes to any. */
export async function applyOverlays(table: MountTable): Promise<FileChange[]> {
  const overlays = await overlaysIn(table);
  const conflicts: string[] = [];
  for (const { store, show } of overlays) for (const path of await store.conflicts()) conflicts.push(show(path));
  if (conflicts.length > 0)
    throw new Error(`nothing was applied, because these have changed in the lower layer: ${someOf(conflicts)}`);
  const changes = await overlayChanges(table);
  const failures: string[] = [];
  for (const { store, show } of overlays)
    for (const [path, { message }] of await store.apply()) failures.push(`${show(path)} (${decode(message)})`);
  if (failures.length > 0) throw new Error(`these could not be applied, and stay in the overlay: ${someOf(failures)}`);
  return changes;
}

async function overlaysIn(table: MountTable): Promise<Overlay[]> {
  const { OverlayStore } = await import("../../fs/overlay/store.ts");
  return table.mounts
    .toSorted((a, b) => compareBytes(a.path, b.path))
    .flatMap(({ path: root, store }) =>
      store instanceof OverlayStore ? [{ store, show: (path: Bytes) => decode(joinPath(root, path.slice(1))) }] : [],
    );
}

function someOf(items: readonly string[]): string {
  const rest = items.length - MOST_NAMED;
  return items.slice(0, MOST_NAMED).join(", ") + (rest > 0 ? `, and ${rest} more` : "");
}
