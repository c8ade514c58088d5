// What would be lost if a worktree were removed.

import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Bytes, decode } from "../../base/bytes.ts";
import { Checkout, isSubmodule, withScratch } from "./checkout.ts";
import { isPlainCopy } from "./copies.ts";
import { askGit, git } from "./git.ts";
import type { WorktreeRecord } from "./records.ts";

const REBUILT_DIRECTORY = /(^|\/)(node_modules|__pycache__)$/;
/** How a CACHEDIR.TAG begins, by the Cache Directory Tagging Specification. */
const CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55";
/** These may hold the only reference to changes that were stashed for the operation. */
const OPERATION_FILES = ["rebase-merge", "rebase-apply", "MERGE_AUTOSTASH"];
const LEFT_DETACHED_HEAD = /\tcheckout: moving from ([0-9a-f]{40,64}) to /g;
const MOST_NAMED = 3;

/** Each kind of work in the files, in words. */
export function workInFiles(path: string, gitDirectory: string, record: WorktreeRecord): Promise<string[]> {
  return withScratch(async (scratch) => {
    const checkout = new Checkout(path, gitDirectory, join(scratch, "index"));
    await checkout.copyIndex(join(gitDirectory, "index"));
    // To see whether a submodule is dirty, git would run under that submodule's own configuration.
    const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"];
    const changes = await checkout.list("status", ...flags);
    // A repository is listed as its directory, with a final slash.
    const ignored = await checkout.list("ls-files", "-z", "--others", "--ignored", "--exclude-standard");
    const files = await withoutRebuilt(
      checkout,
      ignored.filter((name) => !name.endsWith("/")),
    );
    const repositories = [...ignored.filter((name) => name.endsWith("/")), ...(await trackedRepositories(checkout))];
    const withoutCopies = async (names: readonly Bytes[]): Promise<Bytes[]> => {
      const others: Bytes[] = [];
      for (const name of names) if (!(await isPlainCopy(path, record, decode(name)))) others.push(name);
      return others;
    };
    // Each line of the status is two letters, a space and the path.
    const changed = await withoutCopies(changes.map((line) => line.slice(3)));
    return [
      ...counted(changed.length, "uncommitted change"),
      ...named(await withoutCopies(files), "ignored file"),
      ...named(repositories, "nested checkout"),
    ];
  });
}

/** Each kind of work that only the repository holds, in words. */
export async function workInRepository(
  record: WorktreeRecord,
  gitDirectory: string,
  tip: string | undefined,
): Promise<string[]> {
  const has = (name: string): boolean => existsSync(join(gitDirectory, name));
  return [
    ...counted(await countCommits(record, gitDirectory, tip), "unmerged commit"),
    ...(OPERATION_FILES.some(has) ? ["an unfinished rebase or merge"] : []),
    ...(has("modules") ? ["the repository of a submodule"] : []),
    ...(has("locked") ? ["a lock (git worktree unlock lifts it)"] : []),
  ];
}

/** Those that no other local branch has: on its branch, at its HEAD, under its own refs, or left on a detached HEAD. */
async function countCommits(record: WorktreeRecord, gitDirectory: string, tip: string | undefined): Promise<number> {
  const ask = async (...args: string[]): Promise<string> =>
    (await askGit([`--git-dir=${gitDirectory}`, ...args])) ?? "";
  const reflog = existsSync(join(gitDirectory, "logs/HEAD"))
    ? await readFile(join(gitDirectory, "logs/HEAD"), "utf8")
    : "";
  const tips = [
    tip,
    await ask("rev-parse", "--verify", "--quiet", "HEAD"),
    await ask("for-each-ref", "--format=%(objectname)", "refs/worktree"),
    ...[...reflog.matchAll(LEFT_DETACHED_HEAD)].map(([, commit]) => commit),
  ].filter(Boolean);
  if (tips.length === 0) return 0;
  const ours = [record.branch, await ask("branch", "--show-current")]
    .filter(Boolean)
    .map((name) => `--exclude=${name}`);
  const args = ["rev-list", "--count", "--ignore-missing", "--stdin", "--not", record.base, ...ours, "--branches"];
  const input = Buffer.from(`${tips.join("\n")}\n`);
  return Number(await git(["-C", record.commonDirectory, "--git-dir=.", ...args], { input }));
}

/** Submodules with anything in them, and repositories made in tracked directories. `git status` shows neither. */
async function trackedRepositories(checkout: Checkout): Promise<Bytes[]> {
  const entries = await checkout.entries();
  const directories = new Set([...entries.keys()].flatMap(directoriesAbove));
  const found = [...directories].filter((directory) => checkout.stat(`${directory}/.git`));
  for (const [name, entry] of entries) {
    const isThere = isSubmodule(entry) && checkout.stat(name)?.isDirectory();
    if (isThere && (await readdir(checkout.locate(name))).length > 0) found.push(name);
  }
  return found;
}

async function withoutRebuilt(checkout: Checkout, files: readonly Bytes[]): Promise<Bytes[]> {
  const rebuilt = new Set<Bytes>();
  const isRebuilt = (directory: Bytes): boolean => REBUILT_DIRECTORY.test(directory) || rebuilt.has(directory);
  const candidates = files.filter((name) => !REBUILT_DIRECTORY.test(name) && !directoriesAbove(name).some(isRebuilt));
  for (const directory of new Set(candidates.flatMap(directoriesAbove))) {
    const tag = `${directory}/CACHEDIR.TAG`;
    const text = checkout.stat(tag)?.isFile() ? await readFile(checkout.locate(tag), "latin1") : "";
    if (text.startsWith(CACHE_SIGNATURE)) rebuilt.add(directory);
  }
  return candidates.filter((name) => !directoriesAbove(name).some(isRebuilt));
}

function directoriesAbove(name: Bytes): Bytes[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

function counted(count: number, noun: string): string[] {
  return count === 0 ? [] : [`${count} ${noun}${count === 1 ? "" : "s"}`];
}

/** `git status` does not show these, so the first few are named. */
function named(names: readonly Bytes[], noun: string): string[] {
  const shown = names.slice(0, MOST_NAMED).map((name) => JSON.stringify(decode(name)));
  return counted(names.length, noun).map(
    (count) => `${count} (${shown.join(", ")}${names.length > MOST_NAMED ? ", …" : ""})`,
  );
}
