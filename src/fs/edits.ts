import { type Bytes, compareBytes } from "../base/bytes.ts";
import { dirname, joinPath } from "../base/path.ts";
import { hasCode, SystemError, systemError } from "../kernel/errno.ts";
import { CREATE_NEW, type Store } from "../kernel/filesystem.ts";
import { Pace } from "./pace.ts";

/** A chunk that has no position follows the one before it. */
type Chunks = AsyncIterable<Bytes | { readonly position: number; readonly data: Bytes }> | Iterable<Bytes>;

/** What a path is to hold. A file with a `size` may end in a hole. */
export type Content =
  | { readonly kind: "file"; readonly mode: number; readonly size?: number; chunks(): Chunks }
  | { readonly kind: "hardlink"; readonly existing: Bytes }
  | { readonly kind: "directory" | "fifo"; readonly mode: number }
  | { readonly kind: "symlink"; readonly target: Bytes };

/** By absolute path in a store. Undefined removes the entry. */
export type Edits = ReadonlyMap<Bytes, Content | undefined>;

const OWNER_ALL = 0o700;

/**
 * Makes as many of the edits as it can, and gives the error of each that failed. It follows no link, replaces each
 * file in one step, and removes a directory only if the edits have emptied it.
 */
export function applyEdits(store: Store, edits: Edits): Promise<Map<Bytes, SystemError>> {
  return new Editor(store).apply(edits);
}

class Editor {
  readonly #store: Store;
  readonly #pace = new Pace();
  readonly #failures = new Map<Bytes, SystemError>();
  /** The modes that directories get at the end. Until then their owner may write in them. */
  readonly #modes = new Map<Bytes, number>();

  constructor(store: Store) {
    this.#store = store;
  }

  async apply(edits: Edits): Promise<Map<Bytes, SystemError>> {
    const paths = [...edits.keys()].sort(compareBytes);
    for (const path of paths.toReversed()) if (!edits.get(path)) await this.#attempt(path, () => this.#remove(path));
    for (const path of paths) {
      const content = edits.get(path);
      if (content) await this.#attempt(path, () => this.#put(path, content));
    }
    for (const [path, mode] of [...this.#modes].sort(([a], [b]) => compareBytes(b, a)))
      await this.#attempt(path, async () => this.#store.chmod(path, mode));
    return this.#failures;
  }

  async #attempt(path: Bytes, edit: () => Promise<void>): Promise<void> {
    await this.#pace.step();
    await edit().catch((error: unknown) => this.#failures.set(path, systemError(error)));
  }

  async #remove(path: Bytes): Promise<void> {
    try {
      await this.#enter(dirname(path), false);
    } catch (error) {
      if (hasCode(error, "ENOENT", "ENOTDIR")) return;
      throw error;
    }
    const found = await this.#store.stat(path);
    if (found) await (found.kind === "directory" ? this.#store.rmdir(path) : this.#store.unlink(path));
    this.#modes.delete(path);
  }

  async #put(path: Bytes, content: Content): Promise<void> {
    const store = this.#store;
    await this.#enter(dirname(path), true);
    const found = await store.stat(path);
    if (found && (found.kind === "directory") !== (content.kind === "directory")) await this.#remove(path);
    if (content.kind === "directory") {
      if (found?.kind !== "directory") await store.mkdir(path, OWNER_ALL);
      this.#modes.set(path, content.mode);
      return;
    }
    const draft = joinPath(dirname(path), `.nacre-${crypto.randomUUID()}`);
    try {
      await this.#create(draft, content);
      await store.rename(draft, path);
    } catch (error) {
      if (await store.stat(draft)) await store.unlink(draft);
      throw error;
    }
  }

  async #create(path: Bytes, content: Content): Promise<void> {
    if (content.kind === "symlink") return this.#store.symlink(content.target, path);
    if (content.kind === "hardlink") {
      await this.#enter(dirname(content.existing), false);
      return this.#store.link(content.existing, path);
    }
    if (content.kind !== "file") return this.#store.mkfifo(path, content.mode);
    const { waiter } = this.#pace;
    const file = await this.#store.open(path, { ...CREATE_NEW, mode: 0o600 }, waiter);
    try {
      for await (const chunk of content.chunks()) {
        if (typeof chunk !== "string") file.seek(chunk.position);
        await file.write(typeof chunk === "string" ? chunk : chunk.data, waiter, true);
        await this.#pace.step();
      }
      if (content.size !== undefined) await file.truncate(content.size);
      await file.save(waiter);
    } finally {
      file.release();
    }
    await this.#store.chmod(path, content.mode);
  }

  /** Checks that each name on the way is a real directory, and not a link to one. */
  async #enter(directory: Bytes, makeMissing: boolean): Promise<void> {
    if (directory !== "/") await this.#enter(dirname(directory), makeMissing);
    const found = await this.#store.stat(directory);
    if (!found && makeMissing) return this.#store.mkdir(directory, 0o755);
    if (found?.kind !== "directory") throw new SystemError(found ? "ENOTDIR" : "ENOENT");
    if ((found.mode & OWNER_ALL) === OWNER_ALL) return;
    await this.#store.chmod(directory, found.mode | OWNER_ALL);
    if (!this.#modes.has(directory)) this.#modes.set(directory, found.mode);
  }
}
