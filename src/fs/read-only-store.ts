import type { Bytes } from "../base/bytes.ts";
import { andThen, type Maybe } from "../base/maybe.ts";
import { type Access, type DirectoryEntry, type OpenFlags, READ, type Stat, type Store } from "../kernel/filesystem.ts";
import type { OpenFile, Waiter } from "../kernel/open-file.ts";
import { FixedStore } from "./fixed-store.ts";

/** Shows another store, and refuses every change to it. */
export class ReadOnlyStore extends FixedStore {
  protected override readonly refusal = "EROFS";
  readonly follow: Store["follow"];
  readonly #inner: Store;

  get storedName(): Store["storedName"] {
    return this.#inner.storedName;
  }

  constructor(inner: Store) {
    super();
    this.#inner = inner;
    this.follow = inner.follow?.bind(inner);
  }

  get onHost(): Store["onHost"] {
    return this.#inner.onHost && { ...this.#inner.onHost, readOnly: true };
  }

  stat(path: Bytes): Maybe<Stat | undefined> {
    return this.#inner.stat(path);
  }

  list(path: Bytes): Maybe<DirectoryEntry[]> {
    return this.#inner.list(path);
  }

  override readlink(path: Bytes): Maybe<Bytes> {
    return this.#inner.readlink(path);
  }

  allows(path: Bytes, access: Access): Maybe<boolean> {
    return access !== "write" && this.#inner.allows(path, access);
  }

  peekDirectory(path: Bytes): DirectoryEntry[] | undefined {
    return this.#inner.peekDirectory?.(path);
  }

  peekFile(path: Bytes): Bytes | undefined {
    return this.#inner.peekFile?.(path);
  }

  peekStat(path: Bytes): Stat | undefined {
    return this.#inner.peekStat?.(path);
  }

  isPlainDirectory(path: Bytes): boolean {
    return this.#inner.isPlainDirectory?.(path) ?? false;
  }

  open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile> {
    if (flags.write || flags.append || flags.truncate) this.refuse();
    if (!flags.create) return this.#inner.open(path, flags, waiter);
    return andThen(this.stat(path), (stat) => (stat ? this.#inner.open(path, READ, waiter) : this.refuse()));
  }
}
