import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { CREATE_NEW, type FileSystem } from "../../kernel/filesystem.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { Setup } from "../setup.ts";

const MOST_LOGS = 100;
const MOST_BYTES = 64 * 1024 * 1024;

export interface SavedLogs {
  readonly directory: Bytes;
  readonly count: number;
  readonly entries: readonly Entry[];
}

interface Entry {
  readonly number: number;
  readonly size: number;
}

/** Whole outputs that were too long to show, in files that later commands can search. The oldest make room. */
export class Logs {
  readonly #setup: Setup;
  readonly #files: FileSystem;
  #saved: Entry[] = [];
  #count = 0;
  directory: Bytes | undefined;

  constructor(setup: Setup, files: FileSystem) {
    this.#setup = setup;
    this.#files = files;
  }

  get saved(): SavedLogs | undefined {
    return this.directory ? { directory: this.directory, count: this.#count, entries: [...this.#saved] } : undefined;
  }

  restore(saved: SavedLogs | undefined): void {
    this.directory = saved?.directory;
    this.#count = saved?.count ?? 0;
    this.#saved = [...(saved?.entries ?? [])];
  }

  /** Gives the path, or undefined if there is no room or no place for it. */
  async save(data: Bytes): Promise<Bytes | undefined> {
    try {
      this.directory ??= await this.#chooseDirectory();
      const entry = { number: ++this.#count, size: data.length };
      this.#saved.push(entry);
      await this.#makeRoom();
      await this.#files.mkdirAll(this.directory);
      await this.#files.writeFile(this.#pathOf(entry), data, { ...CREATE_NEW, mode: 0o600 });
      return this.#pathOf(entry);
    } catch (error) {
      if (!(error instanceof Halt)) systemError(error);
      await this.#remove(this.#saved.splice(-1));
    }
  }

  async #chooseDirectory(): Promise<Bytes> {
    const { workspace, platform, onClose } = this.#setup;
    if (workspace) return platform.toVirtual((await this.#setup.temporary()).subdirectory("logs"));
    // The app may have mounted a directory of the host at /tmp, which other sessions share and which outlasts this one.
    const directory = `/tmp/nacre-${Math.random().toString(36).slice(2, 8)}`;
    if (this.#setup.settings.options.store) return directory;
    onClose(async () => {
      await this.#remove(this.#saved);
      await this.#files.rmdir(directory).catch(systemError);
    });
    return directory;
  }

  async #makeRoom(): Promise<void> {
    const room = Math.min(MOST_BYTES, this.#setup.memory.limit / 4);
    const isFull = (): boolean =>
      this.#saved.length > MOST_LOGS || this.#saved.reduce((sum, { size }) => sum + size, 0) > room;
    while (this.#saved.length > 1 && isFull()) await this.#remove(this.#saved.splice(0, 1));
  }

  async #remove(entries: readonly Entry[]): Promise<void> {
    for (const entry of entries) await this.#files.unlink(this.#pathOf(entry)).catch(systemError);
  }

  #pathOf({ number }: Entry): Bytes {
    return `${this.directory}/output-${number}.log`;
  }
}
