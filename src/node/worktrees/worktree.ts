import { existsSync } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { askGit, git, gitBytes } from "./git.ts";
import type { Records, WorktreeRecord } from "./records.ts";

// To see whether a nested repository is dirty, git would run it under that repository's own configuration.
const SHALLOW = "--ignore-submodules=dirty";
const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/", SHALLOW];

/** One of Nacre's worktrees. */
export class GitWorktree {
  readonly name: string;
  readonly path: string;
  readonly record: WorktreeRecord;
  /** Its own git directory. This is never taken from the `.git` file, which whoever works there could change. */
  readonly gitDirectory: string;
  readonly #records: Records;
  /** The arguments that point git at the repository, and at this worktree. */
  readonly #shared: string[];
  readonly #own: string[];

  constructor(records: Records, name: string, record: WorktreeRecord) {
    this.name = name;
    this.path = join(records.directory, name);
    this.record = record;
    this.gitDirectory = join(record.commonDirectory, "worktrees", name);
    this.#records = records;
    this.#shared = ["-C", record.commonDirectory, "--git-dir=."];
    this.#own = ["-C", this.path, `--git-dir=${this.gitDirectory}`, "--work-tree=."];
  }

  /** The record comes first, so that whatever a crash leaves behind can be found. */
  async create(): Promise<void> {
    const { branch, base } = this.record;
    await this.#records.add(this.name, this.record);
    let undo = (): Promise<void> => this.#records.delete(this.name);
    try {
      await git([...this.#shared, "branch", "--no-track", branch, base]);
      undo = () => this.remove(true);
      await git(["-C", this.record.repository, "worktree", "add", "--quiet", this.path, branch]);
    } catch (error) {
      await undo();
      throw error;
    }
  }

  /** All that differs from the base, as a patch for `git apply`. The index is left as it is. */
  async diff(): Promise<Buffer> {
    if (!existsSync(this.path)) {
      const tip = await this.#branchTip();
      if (!tip) throw new Error(`the worktree ${this.name} has been removed`);
      return gitBytes([...this.#shared, "diff", "--binary", ...PLAIN_DIFF, this.record.base, tip, "--"]);
    }
    const scratch = await mkdtemp(join(tmpdir(), "nacre-index-"));
    try {
      const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_LITERAL_PATHSPECS: "1" };
      // With its time, by which git knows the entries whose own times are too recent to trust.
      await cp(join(this.gitDirectory, "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true });
      const untracked = (await gitBytes([...this.#own, "ls-files", "-z", "--others", "--exclude-standard"])).toString(
        "latin1",
      );
      const files = untracked.split("\0").filter((name) => name !== "" && !name.endsWith("/"));
      const input = Buffer.from(files.join("\0"), "latin1");
      if (files.length > 0)
        await git([...this.#own, "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"], {
          env,
          input,
        });
      return await gitBytes([...this.#own, "diff", "--binary", ...PLAIN_DIFF, this.record.base, "--"], { env });
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** What removing it would lose, in words, or undefined if nothing. Ignored files are not work. */
  async work(): Promise<string | undefined> {
    const isThere = existsSync(this.path);
    if (isThere && !existsSync(this.gitDirectory)) return "files that its repository no longer knows";
    const counts = {
      "uncommitted change": isThere ? await this.#countChanges() : 0,
      "unmerged commit": await this.#countCommits(),
      "nested checkout": isThere ? await this.#countNested() : 0,
    };
    const found = Object.entries(counts).filter(([, count]) => count > 0);
    return found.map(([noun, count]) => `${count} ${noun}${count === 1 ? "" : "s"}`).join(" and ") || undefined;
  }

  /** Removes the directory, the branch and the record. Doing so twice is harmless. */
  async remove(force: boolean): Promise<void> {
    if (!(await this.#records.names()).includes(this.name)) return;
    const work = force ? undefined : await this.work();
    if (work)
      throw new Error(
        `the worktree ${this.name} holds ${work}: merge the branch ${this.record.branch}, or force the removal to lose that work`,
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

  async #countChanges(): Promise<number> {
    const status = await git([...this.#own, "status", "--porcelain", "--untracked-files=normal", SHALLOW]);
    return status === "" ? 0 : status.split("\n").length;
  }

  /** Those at its HEAD or on its branch that no other local branch has. */
  async #countCommits(): Promise<number> {
    const ask = (...args: string[]): Promise<string | undefined> => askGit([`--git-dir=${this.gitDirectory}`, ...args]);
    const tips = [await ask("rev-parse", "--verify", "--quiet", "HEAD"), await this.#branchTip()].filter(
      (tip) => tip !== undefined,
    );
    if (tips.length === 0) return 0;
    const ours = [this.record.branch, await ask("branch", "--show-current")].flatMap((name) =>
      name ? [`--exclude=${name}`] : [],
    );
    return Number(
      await git([...this.#shared, "rev-list", "--count", ...tips, "--not", this.record.base, ...ours, "--branches"]),
    );
  }

  async #countNested(): Promise<number> {
    const entries = (await git([...this.#own, "ls-files", "-z", "--stage"])).split("\0");
    const links = entries
      .filter((entry) => entry.startsWith("160000 "))
      .map((entry) => entry.slice(entry.indexOf("\t") + 1));
    return links.filter((link) => existsSync(join(this.path, link, ".git"))).length;
  }
}
