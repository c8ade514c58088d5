import type { Bytes } from "../../base/bytes.ts";
import { attempt, type Maybe } from "../../base/maybe.ts";
import { joinPath } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry, Stat } from "../../kernel/filesystem.ts";
import { ReadOnlyStore } from "../read-only-store.ts";

/** A lower layer that follows its own links shows each as what it leads to, so that writing through one copies up. */
export class FollowedStore extends ReadOnlyStore {
  override stat(path: Bytes): Maybe<Stat | undefined> {
    return attempt(
      () => this.follow?.(path),
      (error) => void systemError(error),
    );
  }

  override async list(path: Bytes): Promise<DirectoryEntry[]> {
    const entries: DirectoryEntry[] = [];
    for (const entry of await super.list(path)) {
      const kind = entry.kind === "symlink" ? (await this.stat(joinPath(path, entry.name)))?.kind : entry.kind;
      if (kind) entries.push({ name: entry.name, kind });
    }
    return entries;
  }
}
