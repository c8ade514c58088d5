import type { Bytes } from "../../base/bytes.ts";
import type { DirectoryEntry, Store } from "../../kernel/filesystem.ts";
import type { MemoryStore } from "../memory-store.ts";
import { NotLoaded, whenLoaded } from "./part.ts";

/** Memory of which parts may still lie in a durable session's store. A call that needs one waits for it. */
export class LoadingStore implements Store {
  readonly #inner: MemoryStore;

  constructor(inner: MemoryStore) {
    this.#inner = inner;
  }

  stat: Store["stat"] = (path) => whenLoaded(() => this.#inner.stat(path));
  allows: Store["allows"] = (path, access) => whenLoaded(() => this.#inner.allows(path, access));
  list: Store["list"] = (path) => whenLoaded(() => this.#inner.list(path));
  open: Store["open"] = (path, flags, waiter) => whenLoaded(() => this.#inner.open(path, flags, waiter));
  mkdir: Store["mkdir"] = (path, mode) => whenLoaded(() => this.#inner.mkdir(path, mode));
  mkfifo: Store["mkfifo"] = (path, mode) => whenLoaded(() => this.#inner.mkfifo(path, mode));
  rmdir: Store["rmdir"] = (path) => whenLoaded(() => this.#inner.rmdir(path));
  unlink: Store["unlink"] = (path) => whenLoaded(() => this.#inner.unlink(path));
  rename: Store["rename"] = (from, to) => whenLoaded(() => this.#inner.rename(from, to));
  link: Store["link"] = (existing, path) => whenLoaded(() => this.#inner.link(existing, path));
  symlink: Store["symlink"] = (target, path) => whenLoaded(() => this.#inner.symlink(target, path));
  readlink: Store["readlink"] = (path) => whenLoaded(() => this.#inner.readlink(path));
  chmod: Store["chmod"] = (path, mode) => whenLoaded(() => this.#inner.chmod(path, mode));
  setTimes: Store["setTimes"] = (path, atime, mtime) => whenLoaded(() => this.#inner.setTimes(path, atime, mtime));

  peekDirectory(path: Bytes): DirectoryEntry[] | undefined {
    return ifLoaded(() => this.#inner.peekDirectory(path));
  }

  isPlainDirectory(path: Bytes): boolean {
    return ifLoaded(() => this.#inner.isPlainDirectory(path)) ?? false;
  }

  peekFile(path: Bytes): Bytes | undefined {
    return ifLoaded(() => this.#inner.peekFile(path));
  }
}

function ifLoaded<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (!(error instanceof NotLoaded)) throw error;
  }
}
