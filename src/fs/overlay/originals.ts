import { type Bytes, detach } from "../../base/bytes.ts";
import type { Stat } from "../../kernel/filesystem.ts";

/** How each entry of the lower layer looked when the overlay first covered it. */
export class Originals {
  #stamps = new Map<Bytes, string>();
  /** When an earlier session last wrote to the upper layer. Its stamps are gone, so only the time can be compared. */
  inheritedAt: number | undefined;

  note(path: Bytes, stat: Stat): void {
    if (!this.#stamps.has(path)) this.#stamps.set(detach(path), stampOf(stat));
  }

  /** `now` is what the lower layer has at a path that the overlay has changed. */
  hasChanged(path: Bytes, now: Stat | undefined): boolean {
    const stamp = this.#stamps.get(path);
    if (stamp !== undefined) return !now || stamp !== stampOf(now);
    return now !== undefined && (this.inheritedAt === undefined || now.ctimeMs > this.inheritedAt);
  }

  save(): [path: Bytes, stamp: string][] {
    return [...this.#stamps];
  }

  restore(stamps: Iterable<readonly [Bytes, string]>): void {
    this.#stamps = new Map(stamps);
  }

  clear(): void {
    this.#stamps.clear();
    this.inheritedAt = undefined;
  }
}

/** A directory's times move with its entries, which are judged one by one. */
function stampOf({ kind, mode, size, mtimeMs, ctimeMs }: Stat): string {
  return [kind, mode, ...(kind === "directory" ? [] : [size, mtimeMs, ctimeMs])].join(" ");
}
