import { existsSync, lstatSync, type Stats } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { git, gitFeed, gitList } from "./git.ts";

/** The files of a tree or an index: each path's mode and object id, as `MODE ID`. */
export type Entries = Map<Bytes, string>;

/** These settings would have git pass over files, refuse them, or write beside the real index. */
const SEE_EVERYTHING = [
  "core.sparseCheckout",
  "index.sparse",
  "core.splitIndex",
  "core.ignoreStat",
  "core.safecrlf",
].flatMap((name) => ["-c", `${name}=false`]);

export function isSubmodule(entry: string | undefined): entry is string {
  return entry?.startsWith("160000 ") ?? false;
}

export async function withScratch<T>(use: (directory: string) => Promise<T>): Promise<T> {
  const directory = await mkdtemp(join(tmpdir(), "nacre-git-"));
  try {
    return await use(directory);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

/** Reads the output of `ls-files --stage` or of `ls-tree`. */
export function parseEntries(records: readonly Bytes[]): Entries {
  return new Map(
    records.map((record) => {
      const tab = record.indexOf("\t");
      const [mode, second, third] = record.slice(0, tab).split(" ");
      return [record.slice(tab + 1), `${mode} ${third.length > 1 ? third : second}`];
    }),
  );
}

/** A working tree, seen through a scratch index. Its real index is never changed. */
export class Checkout {
  readonly path: string;
  readonly #args: readonly string[];
  readonly #env: Readonly<Record<string, string>> & { GIT_INDEX_FILE: string };

  constructor(path: string, gitDirectory: string, index: string, env: Record<string, string> = {}) {
    this.path = path;
    this.#args = [...SEE_EVERYTHING, "-C", path, `--git-dir=${gitDirectory}`, "--work-tree=."];
    this.#env = { ...env, GIT_INDEX_FILE: index };
  }

  /** Starts from a real index, less the marks that hide edits: `--skip-worktree` and `--assume-unchanged`. */
  async copyIndex(source: string): Promise<void> {
    // By the index's own time, git knows the entries whose times are too recent to trust.
    if (existsSync(source)) await cp(source, this.#env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const tagged = await this.list("ls-files", "-z", "-v");
    const marked = (tag: RegExp): Bytes[] => tagged.filter((line) => tag.test(line)).map((line) => line.slice(2));
    await this.update(["--no-assume-unchanged", "--stdin"], marked(/^[hs]/));
    // A file that a sparse checkout leaves out has not been deleted.
    await this.update(
      ["--no-skip-worktree", "--stdin"],
      marked(/^s/i).filter((name) => this.stat(name)),
    );
  }

  list(...args: string[]): Promise<Bytes[]> {
    return gitList([...this.#args, ...args], { env: this.#env });
  }

  ask(args: readonly string[], input: Bytes): Promise<string> {
    return git([...this.#args, ...args], { env: this.#env, input: toBuffer(input) });
  }

  update(flags: readonly string[], records: readonly Bytes[]): Promise<void> {
    return gitFeed([...this.#args, "update-index", "-z", ...flags], records, { env: this.#env });
  }

  async entries(): Promise<Entries> {
    return parseEntries(await this.list("ls-files", "-z", "--stage"));
  }

  /** A file's name need not be UTF-8, so its path is given as bytes. */
  locate(name: Bytes): Buffer {
    return Buffer.concat([Buffer.from(`${this.path}/`), toBuffer(name)]);
  }

  stat(name: Bytes): Stats | undefined {
    try {
      return lstatSync(this.locate(name));
    } catch (error) {
      if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
      throw error;
    }
  }
}
