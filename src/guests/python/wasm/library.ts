import type { Bytes } from "../../../base/bytes.ts";
import { basename, dirname } from "../../../base/path.ts";
import type { DirectoryEntry, Stat } from "../../../kernel/filesystem.ts";
import { syntheticStat } from "../../../kernel/open-file.ts";
import { zoneFile } from "./zone-files.ts";

export const LIBRARY = "/usr/lib/python3.14";
const ZONES = "/usr/share/zoneinfo/";

/** The files of the standard library, by their paths within it. */
export interface Archive {
  readonly names: readonly Bytes[];
  read(name: Bytes): Bytes;
}

/** The read-only files that Python sees and the session does not hold: its standard library, and the time zones. */
export class Library {
  readonly #archive: Archive;
  readonly #files = new Set<Bytes>();
  readonly #directories = new Map<Bytes, DirectoryEntry[]>([[LIBRARY, []]]);
  /** An import looks at a file and then opens it, so the last one is kept. */
  #last: { path: Bytes; data: Bytes } | undefined;

  constructor(archive: Archive) {
    this.#archive = archive;
    for (const name of archive.names) {
      this.#files.add(`${LIBRARY}/${name}`);
      this.#enter(`${LIBRARY}/${name}`, "file");
    }
  }

  contents(path: Bytes): Bytes | undefined {
    if (path.startsWith(ZONES)) return zoneFile(path.slice(ZONES.length));
    if (!this.#files.has(path)) return undefined;
    if (this.#last?.path !== path) this.#last = { path, data: this.#archive.read(path.slice(LIBRARY.length + 1)) };
    return this.#last.data;
  }

  list(path: Bytes): readonly DirectoryEntry[] | undefined {
    return this.#directories.get(path);
  }

  stat(path: Bytes): Stat | undefined {
    const size = this.contents(path)?.length;
    if (size === undefined && !this.#directories.has(path)) return undefined;
    const stat = size === undefined ? syntheticStat("directory", 0o555) : syntheticStat("file", 0o444);
    // Python lists a directory again whenever its time has changed.
    return { ...stat, size: size ?? 0, mtimeMs: Date.UTC(2026, 0) };
  }

  #enter(path: Bytes, kind: DirectoryEntry["kind"]): void {
    const parent = dirname(path);
    if (!this.#directories.has(parent)) {
      this.#directories.set(parent, []);
      this.#enter(parent, "directory");
    }
    this.#directories.get(parent)?.push({ name: basename(path), kind });
  }
}
