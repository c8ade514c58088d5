import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { nearest } from "../../base/suggest.ts";
import type { WorktreeOptions } from "../../session/options/options.ts";
import { pathsToCopy } from "./copies.ts";
import { askGit, GitError, git } from "./git.ts";
import { Records } from "./records.ts";
import { GitWorktree } from "./worktree.ts";

export interface NewWorktree {
  readonly worktree: GitWorktree;
  /** The place in it that corresponds to the directory that it was made of. */
  readonly directory: string;
}

export async function createWorktree(directory: string, wishes: WorktreeOptions): Promise<NewWorktree> {
  const refuse = (reason: string): Error => new Error(`cannot make a worktree of ${directory}: ${reason}`);
  const explain = (error: unknown): never => {
    if (!(error instanceof GitError)) throw error;
    throw refuse(error.message.startsWith("not a git repository") ? "it is not a git repository" : error.message);
  };
  const verify = (revision: string): Promise<string | undefined> =>
    askGit(["-C", directory, "rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);

  const places = await git([
    "-C",
    directory,
    "rev-parse",
    "--show-toplevel",
    "--git-common-dir",
    "--show-prefix",
  ]).catch(explain);
  const [top, common, prefix = ""] = places.split("\n");
  const base = await verify(wishes.base ?? "HEAD");
  if (!base)
    throw refuse(
      wishes.base === undefined ? "the repository has no commit yet" : `the base "${wishes.base}" names no commit`,
    );

  const name = `${basename(top).replace(/\W+/g, "-").replace(/^-|-$/g, "").slice(0, 40) || "repository"}-${randomBytes(4).toString("hex")}`;
  // git cannot keep a branch "nacre" beside one in "nacre/".
  const branch = wishes.branch ?? `nacre${(await verify("refs/heads/nacre")) ? "-" : "/"}${name}`;
  if ((await askGit(["-C", directory, "check-ref-format", "--branch", branch])) !== branch)
    throw refuse(`"${branch}" is not a valid branch name`);

  const worktree = new GitWorktree(await Records.open(), name, {
    version: 1,
    repository: resolve(top),
    commonDirectory: await realpath(resolve(await realpath(directory), common)),
    branch,
    base,
    createdAt: new Date().toISOString(),
    ...(wishes.copy && { copied: pathsToCopy(resolve(top), resolve(top, prefix), wishes.copy) }),
  });
  await worktree.create().catch(explain);
  const inside = resolve(worktree.path, prefix);
  return { worktree, directory: existsSync(inside) ? inside : worktree.path };
}

export async function worktreeNames(): Promise<string[]> {
  return (await Records.open()).names();
}

/** Finds one by its name, its path or its branch. */
export async function findWorktree(name: string): Promise<GitWorktree> {
  const records = await Records.open();
  const names = await records.names();
  if (names.includes(name)) return new GitWorktree(records, name, await records.read(name));
  const all = await Promise.allSettled(
    names.map(async (each) => new GitWorktree(records, each, await records.read(each))),
  );
  const matches = all
    .flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []))
    .filter(({ path, record }) => path === resolve(name) || record.branch === name);
  if (matches.length > 1) throw new Error(`several worktrees have the branch "${name}": give the name of one`);
  if (matches.length === 1) return matches[0];
  const near = nearest(name, names);
  throw new Error(`there is no worktree named "${name}"${near ? `; the nearest is "${near}"` : ""}`);
}
