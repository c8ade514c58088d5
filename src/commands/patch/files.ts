import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, isAbsolute, isWithin } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import { APPEND, OVERWRITE } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { writeAll } from "../diff/lines.ts";
import { backupName, chooseBackup } from "../shared/backup.ts";
import { commit, openDraft, replaceEntry } from "../shared/draft.ts";
import { explain } from "../shared/failures.ts";
import type { PatchOptions } from "./options.ts";

const TROUBLE = 2;
const TYPE_BITS = 0o170000;
const SYMLINK = 0o120000;

export function isLinkMode(mode: number | undefined): boolean {
  return ((mode ?? 0) & TYPE_BITS) === SYMLINK;
}

/** Takes `count` leading directories off a name from a patch, or all. Undefined if it has too few. */
export function stripName(name: Bytes | undefined, count: number | undefined): Bytes | undefined {
  return (
    name
      ?.split(/\/+/)
      .slice(count ?? -1)
      .join("/") || undefined
  );
}

export function isDangerous(name: Bytes): boolean {
  return isAbsolute(name) || name.split("/").includes("..");
}

/** The changes that patch makes to files. */
export class Files {
  readonly #process: Process;
  readonly #options: PatchOptions;
  readonly #backedUp = new Set<Bytes>();
  readonly #begun = new Set<Bytes>();

  constructor(process: Process, options: PatchOptions) {
    this.#process = process;
    this.#options = options;
  }

  /** Whether a link on the way to `path` leads out of the working directory. */
  async escapes(path: Bytes): Promise<boolean> {
    const { fs, cwd } = this.#process;
    return !isWithin(cwd, await explain(fs.realpath(dirname(path), "any"), `**** Can't create file ${path} `, TROUBLE));
  }

  /** Puts the new file in place all at once. */
  async write(path: Bytes, lines: Iterable<Bytes>, mode: number): Promise<void> {
    const process = this.#process;
    const { fs } = process;
    const writing = async (): Promise<void> => {
      await fs.mkdirAll(dirname(path));
      if (isLinkMode(mode)) {
        return replaceEntry(process, path, (name) => fs.symlink([...lines].join(""), name));
      }
      await fs.replace(path, mode & 0o7777, async (file) => {
        const output = process.outputTo(file);
        await writeAll(process, output, lines);
        await output.close();
      });
    };
    await explain(writing, `**** Can't create file ${path} `, TROUBLE);
  }

  /** For rejects and -o: the first write of a run starts the file afresh, and later ones add to it. */
  async collect(path: Bytes, pieces: Iterable<Bytes>): Promise<void> {
    const process = this.#process;
    if (path === "-") return writeAll(process, process.stdout, pieces);
    const opening = openDraft(process, path, this.#begun.has(path) ? APPEND : OVERWRITE);
    const output = await explain(opening, `**** Can't create file ${path} `, TROUBLE);
    this.#begun.add(path);
    await writeAll(process, output, pieces);
    await commit(output);
  }

  /** Keeps a file as it was before the first patch to it. */
  async backUp(path: Bytes, lines: Iterable<Bytes>, mode: number): Promise<void> {
    if (this.#backedUp.has(path)) return;
    this.#backedUp.add(path);
    const process = this.#process;
    const { prefix, basenamePrefix, suffix, versionControl } = this.#options;
    if (prefix !== undefined || basenamePrefix !== undefined) {
      const name = basename(path);
      return this.write(
        (prefix ?? "") + path.slice(0, -name.length) + (basenamePrefix ?? "") + name + (suffix ?? ""),
        lines,
        mode,
      );
    }
    const method = chooseBackup(process, { backup: versionControl ?? "", suffix })?.method ?? "numbered";
    const backup = { method, suffix: suffix ?? process.env.get("SIMPLE_BACKUP_SUFFIX") ?? ".orig" };
    await this.write(
      (await process.fs.tryStat(dirname(path))) ? await backupName(process, path, backup) : path + backup.suffix,
      lines,
      mode,
    );
  }

  /** Removes a file, and the directories that this leaves empty. */
  async remove(path: Bytes): Promise<void> {
    const { fs } = this.#process;
    await explain(fs.unlink(path), `**** Can't remove file ${path} `, TROUBLE);
    try {
      for (let parent = dirname(path); parent !== "." && parent !== "/"; parent = dirname(parent))
        await fs.rmdir(parent);
    } catch (caught) {
      systemError(caught);
    }
  }
}
