import type { Bytes } from "../kernel/bytes.ts";
import type { Access, DirectoryEntry, Stat, Store } from "../kernel/filesystem.ts";
import type { Maybe } from "../kernel/maybe.ts";

/** The reading half of a store that wraps another. */
export abstract class StoreView {
  readonly follow: Store["follow"];
  protected readonly inner: Store;

  constructor(inner: Store) {
    this.inner = inner;
    this.follow = inner.follow?.bind(inner);
  }

  stat(path: Bytes): Maybe<Stat | undefined> {
    return this.inner.stat(path);
  }

  allows(path: Bytes, access: Access): Maybe<boolean> {
    return this.inner.allows(path, access);
  }

  list(path: Bytes): Maybe<DirectoryEntry[]> {
    return this.inner.list(path);
  }

  readlink(path: Bytes): Maybe<Bytes> {
    return this.inner.readlink(path);
  }
}
