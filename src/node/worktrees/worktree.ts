import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { copyInto } from "./copies.ts";
import { diffAgainst } from "./diff.ts";
import { askGit, git } from "./git.ts";
import type { Records, WorktreeRecord } from "./records.ts";
import { workInFiles, workInRepository } from "./work.ts";

/** One of Nacre's worktrees. */
export class GitWorktree {
  readonly name: string;
  readonly path: string;
  readonly record: WorktreeRecord;
  /** Its own git directory. This is never taken from the `.git` file, which whoever works there could change. */
  readonly gitDirectory: string;
  readonly #records: Records;
  /** The arguments that point git at the repository. */
  readonly #shared: string[];

  constructor(records: Records, name: string, record: WorktreeRecord) {
    this.name = name;
    this.path = join(records.directory, name);
    this.record = record;
    this.gitDirectory = join(record.commonDirectory, "worktrees", name);
    this.#records = records;
    this.#shared = ["-C", record.commonDirectory, "--git-dir=."];
  }

  /** The record comes first, so that whatever a crash leaves behind can be found. */
  async create(): Promise<void> {
    const { branch, base } = this.record;
    await this.#records.add(this.name, this.record);
    let undo = (): Promise<void> => this.#records.delete(this.name);
    try {
      await git([...this.#shared, "branch", "--no-track", branch, base]);
      undo = () => this.remove(true);
      // The reflog is the only trace of commits that are left on a detached HEAD. Once it exists, git keeps it.
      const withReflog = ["-c", "core.logAllRefUpdates=true"];
      await git([...withReflog, "-C", this.record.repository, "worktree", "add", "--quiet", this.path, branch]);
      await copyInto(this.path, this.record.repository, this.record.copied ?? []);
    } catch (error) {
      await undo();
      throw error;
    }
  }

  /** All that differs from the base, as a patch for `git apply`. The index is left as it is. */
  async diff(): Promise<Buffer> {
    const { commonDirectory, base } = this.record;
    const path = (await this.#movedTo()) ?? this.path;
    if (existsSync(path)) return diffAgainst(commonDirectory, base, { path, gitDirectory: this.gitDirectory });
    const commit = await this.#branchTip();
    if (!commit) throw new Error(`the worktree ${this.name} has been removed`);
    return diffAgainst(commonDirectory, base, { commit });
  }

  /** What removing it would lose, in words, or undefined if nothing. */
  async work(): Promise<string | undefined> {
    const isThere = existsSync(this.path);
    if (isThere && !existsSync(this.gitDirectory)) return "files that its repository no longer knows";
    const movedTo = await this.#movedTo();
    const found = [
      ...(movedTo ? [`a checkout that has moved to ${movedTo}`] : []),
      ...(isThere ? await workInFiles(this.path, this.gitDirectory, this.record) : []),
      ...(await workInRepository(this.record, this.gitDirectory, await this.#branchTip())),
    ];
    return found.join(" and ") || undefined;
  }

  /** Removes the directory, the branch and the record. Doing so twice is harmless. */
  async remove(force: boolean): Promise<void> {
    if (!(await this.#records.names()).includes(this.name)) return;
    const work = force ? undefined : await this.work();
    if (work)
      throw new Error(
        `the worktree ${this.name} holds ${work}: save that work, as by merging the branch ${this.record.branch}, or force the removal to lose it`,
      );
    await rm(this.path, { recursive: true, force: true, maxRetries: 3 });
    await rm(this.gitDirectory, { recursive: true, force: true, maxRetries: 3 });
    // git declines if the branch has been checked out somewhere else, and then it stays.
    await askGit([...this.#shared, "branch", "--delete", "--force", "--", this.record.branch]);
    await this.#records.delete(this.name);
  }

  #branchTip(): Promise<string | undefined> {
    return askGit([...this.#shared, "rev-parse", "--verify", "--quiet", `refs/heads/${this.record.branch}`]);
  }

  /** Where `git worktree move` has put it, if it has. */
  async #movedTo(): Promise<string | undefined> {
    const pointer = join(this.gitDirectory, "gitdir");
    if (existsSync(this.path) || !existsSync(pointer)) return undefined;
    const link = resolve(this.gitDirectory, (await readFile(pointer, "utf8")).trimEnd());
    return existsSync(link) ? dirname(link) : undefined;
  }
}
