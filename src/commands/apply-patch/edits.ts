import type { Bytes } from "../../base/bytes.ts";
import { dirname, joinPath } from "../../base/path.ts";
import { hasCode, SystemError, systemError } from "../../kernel/errno.ts";
import { OVERWRITE } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";

interface Content {
  readonly text: Bytes;
  /** Undefined for a new file, which gets the usual one. */
  readonly mode: number | undefined;
}

/** Changes to several files, which are gathered first and then made all together or not at all. */
export class Edits {
  readonly #process: Process;
  /** By real path. A file that is to go has no content. */
  readonly #planned = new Map<Bytes, Content | undefined>();

  constructor(process: Process) {
    this.#process = process;
  }

  /** The file as the changes so far leave it. */
  async read(path: Bytes): Promise<Content> {
    const real = await this.#target(path);
    const content = this.#planned.has(real) ? this.#planned.get(real) : await this.#stored(real);
    if (!content) throw new SystemError("ENOENT", path);
    return content;
  }

  async write(path: Bytes, content: Content): Promise<void> {
    this.#process.hold(content.text.length);
    this.#planned.set(await this.#target(path), content);
  }

  /** Of a symbolic link, it is the link that goes. */
  async remove(path: Bytes): Promise<void> {
    const entry = await this.#entry(path);
    const stat = await this.#process.fs.tryLstat(entry);
    if (stat?.kind === "directory") throw new SystemError("EISDIR", path);
    if (!(this.#planned.has(entry) ? this.#planned.get(entry) : stat)) throw new SystemError("ENOENT", path);
    if (stat) this.#planned.set(entry, undefined);
    else this.#planned.delete(entry);
  }

  /** If one step fails, those before it are undone. */
  async commit(): Promise<void> {
    const { fs } = this.#process;
    const undo: (() => Promise<void>)[] = [];
    try {
      for (const [path, content] of this.#planned) {
        const link = (await fs.tryLstat(path))?.kind === "symlink" ? await fs.readlink(path) : undefined;
        const before = link === undefined ? await this.#stored(path) : undefined;
        if (link !== undefined || !content) await fs.unlink(path);
        if (link !== undefined) undo.push(() => fs.symlink(link, path));
        if (content) await this.#makeDirectory(dirname(path), undo);
        if (before) undo.push(() => this.#put(path, before));
        else if (content) undo.push(() => fs.unlink(path));
        if (content) await this.#put(path, content);
      }
    } catch (error) {
      for (const step of undo.reverse()) await step().catch(systemError);
      throw error;
    }
  }

  async #put(path: Bytes, { text, mode }: Content): Promise<void> {
    const { fs } = this.#process;
    await fs.writeFile(path, text, OVERWRITE);
    if (mode !== undefined && ((await fs.stat(path)).mode & 0o7777) !== mode) await fs.chmod(path, mode);
  }

  async #makeDirectory(path: Bytes, undo: (() => Promise<void>)[]): Promise<void> {
    const { fs } = this.#process;
    if (await fs.tryStat(path)) return;
    await this.#makeDirectory(dirname(path), undo);
    await fs.mkdir(path);
    undo.push(() => fs.rmdir(path));
  }

  async #stored(path: Bytes): Promise<Content | undefined> {
    const { fs } = this.#process;
    try {
      const { kind, mode } = await fs.stat(path);
      if (kind !== "file") throw new SystemError(kind === "directory" ? "EISDIR" : "EINVAL", path);
      return { text: await fs.readFile(path), mode: mode & 0o7777 };
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
    }
  }

  /** Where a write to `path` lands: through a link, unless the patch has removed that. */
  async #target(path: Bytes): Promise<Bytes> {
    const entry = await this.#entry(path);
    return this.#planned.has(entry) ? entry : this.#process.fs.realpath(path, "any");
  }

  async #entry(path: Bytes): Promise<Bytes> {
    return joinPath(await this.#process.fs.realpath(dirname(path), "any"), path.slice(path.lastIndexOf("/") + 1));
  }
}
