// Which files a checkpoint covers. docs/checkpoints.md states these rules for users.

import type { Stats } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import type { Pace } from "../../fs/pace.ts";
import { tryHost } from "../files/errors.ts";
import { gitList } from "../worktrees/git.ts";
import { parentOf, type Root } from "./root.ts";

const MIB = 1024 * 1024;
/** A file up to this size is covered even if it is ignored, so git need not be asked about it. */
export const SMALL_FILE = MIB;
/** An ignored file that was covered stays so until it has grown to this. */
const GROWN_FILE = 16 * MIB;
const LARGEST_FILE = 256 * MIB;
const SMALL_DIRECTORY = { entries: 500, bytes: 16 * MIB };
/** Directories that a tool makes again: by their own name, and by a file that they hold. */
const REBUILT_NAMES = ["node_modules", "__pycache__"];
const REBUILT_MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"];
/** A partial clone would fetch a missing ignore file, with whatever program its configuration names. */
const GIT_OPTIONS = { env: { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" }, timeoutMs: 60_000 };

/** Decides for one scan. Each repository is asked at most once, and only if a decision needs it. */
export class Coverage {
  readonly #root: Root;
  readonly #pace: Pace;
  readonly #ignored = new Map<Bytes, Set<Bytes> | undefined>();
  readonly #small = new Map<Bytes, boolean>();

  constructor(root: Root, pace: Pace) {
    this.#root = root;
    this.#pace = pace;
  }

  /** A directory that holds a tracked file is not ignored. Where git has no answer, only what is rebuilt is. */
  async isIgnored(path: Bytes): Promise<boolean> {
    let repository = parentOf(path);
    while (repository !== "" && !this.#has(`${repository}/.git`)) repository = parentOf(repository);
    if (!this.#ignored.has(repository)) this.#ignored.set(repository, await this.#listIgnored(repository));
    return this.#ignored.get(repository)?.has(path) ?? this.#isRebuilt(path);
  }

  /** `ignoredAt` is the path itself or the directory above it that is ignored, if any is. */
  async covers(path: Bytes, stats: Stats, ignoredAt: Bytes | undefined, wasCovered: boolean): Promise<boolean> {
    const isDirectory = stats.isDirectory();
    if (!isDirectory && !stats.isFile() && !stats.isSymbolicLink()) return false;
    const largest = ignoredAt === undefined ? LARGEST_FILE : wasCovered ? GROWN_FILE : SMALL_FILE;
    if (!isDirectory && stats.size > largest) return false;
    if (ignoredAt === undefined || wasCovered) return true;
    if (isDirectory && this.#isRebuilt(path)) return false;
    if (!isDirectory && ignoredAt === path) return true;
    if (!this.#small.has(ignoredAt)) this.#small.set(ignoredAt, await this.#isSmall(ignoredAt));
    return this.#small.get(ignoredAt) === true;
  }

  /** This reads the index and the ignore files. Unlike `git status`, it runs no filter and writes nothing. */
  async #listIgnored(repository: Bytes): Promise<Set<Bytes> | undefined> {
    const flags = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    const args = ["-C", this.#root.hostPathOf(repository), "ls-files", ...flags];
    const excluded = REBUILT_NAMES.map((name) => `--exclude=${name}/`);
    const names = await gitList([...args, ...excluded], GIT_OPTIONS).catch(() => undefined);
    // The workspace may itself lie in an ignored directory of some repository.
    if (!names || names[0] === "./") return undefined;
    // A directory is also listed when all that it holds is ignored. Its entries then follow it.
    const ignored = names.filter((name, at) => !(name.endsWith("/") && names[at + 1]?.startsWith(name)));
    return new Set(ignored.map((name) => `${repository}/${name.replace(/\/$/, "")}`));
  }

  async #isSmall(top: Bytes): Promise<boolean> {
    if (this.#isRebuilt(top)) return false;
    const directories = [top];
    let { entries, bytes } = SMALL_DIRECTORY;
    for (const directory of directories) {
      await this.#pace.step();
      if (this.#isRebuilt(directory)) continue;
      for (const { name, kind } of tryHost(() => this.#root.store.list(directory)) ?? []) {
        const path = `${directory}/${name}`;
        const size = kind === "file" ? (this.#root.stat(this.#root.locate(path))?.size ?? 0) : 0;
        if (kind === "directory" && name !== ".git") directories.push(path);
        if (size <= SMALL_FILE) bytes -= size;
        if (--entries < 0 || bytes < 0) return false;
      }
    }
    return true;
  }

  #isRebuilt(path: Bytes): boolean {
    return (
      REBUILT_NAMES.some((name) => path.endsWith(`/${name}`)) ||
      REBUILT_MARKERS.some((name) => this.#has(`${path}/${name}`))
    );
  }

  #has(path: Bytes): boolean {
    return this.#root.stat(this.#root.locate(path)) !== undefined;
  }
}
