import type { Bytes } from "../../../base/bytes.ts";
import { command, type Subcommand } from "../command.ts";
import { compareFiles } from "../diff/changes.ts";
import { DIFF_OPTIONS, hasFormat } from "../diff/options.ts";
import { printChanges, refine } from "../diff/output.ts";
import { failure, fatal, GitError } from "../errors.ts";
import { oneLine } from "../history/pretty.ts";
import { writeCommit } from "../history/record.ts";
import { resolve } from "../history/revisions.ts";
import { checkOutMerge, mergeFiles } from "../merge/trees.ts";
import type { Repository } from "../repository.ts";
import { type Commit, type Files, NO_OID } from "../store/model.ts";
import { parentsOf, readFiles } from "../store/trees.ts";
import { joinLines } from "../text.ts";
import { Ignores } from "../worktree/ignore.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { findOthers, overlay, Scanner, scanTracked } from "../worktree/scan.ts";
import { readStatus } from "../worktree/status.ts";
import { applyUpdates, resetFiles, resetIndex, switchFiles } from "../worktree/update.ts";
import { checkout } from "./checkout.ts";
import { log } from "./log.ts";
import { resetTo } from "./reset.ts";
import { requireKnown } from "./restore.ts";
import { formatLongStatus } from "./status.ts";

const STASH = "refs/stash";

interface Stash {
  readonly name: Bytes;
  /** Its place in the list, unless it was named by its hash. */
  readonly number: number | undefined;
  /** The work tree. Its parents are HEAD, the index, and maybe the untracked files. */
  readonly commit: Commit;
}

async function find(repo: Repository, given = "0"): Promise<Stash> {
  const name = /^\d+$/.test(given) ? `${STASH}@{${given}}` : given;
  if (given === "0" && !(await repo.refs.get(STASH))) throw new GitError("No stash entries found.");
  const commit = await repo.objects.commit(
    await resolve(repo, name, "commit", failure(`${name} is not a valid reference`)),
  );
  if (commit.parents.length < 2) throw fatal(`'${name}' is not a stash-like commit`);
  const number = /stash@\{(\d+)\}$/.exec(name)?.[1];
  return { name, number: number ? Number(number) : undefined, commit };
}

const PUSH_OPTIONS = {
  message: "-m, --message=TEXT",
  untracked: "-u, --include-untracked",
  all: "-a, --all",
  staged: "-S, --staged",
  keepIndex: "-k, --keep-index",
  quiet: "-q, --quiet",
} as const;

const push = (takesPaths: boolean): Subcommand =>
  command("work tree", PUSH_OPTIONS, async (repo, { options, operands }) => {
    const head = await repo.head();
    if (!head) throw new GitError("You do not have the initial commit yet");
    const index = await repo.index();
    if (index.conflicts.size > 0) {
      await repo.print(joinLines([...index.conflicts.keys()].map((path) => `${path}: needs merge`)));
      return 1;
    }
    const pathspec = new Pathspec(repo, takesPaths ? operands : []);
    const [base, staged, untracked] = [await repo.headFiles(), index.files(), new Map() as Files];
    const scanner = new Scanner(repo);
    if (options.untracked || options.all) {
      for (const path of (await findOthers(repo, pathspec, { ignores: new Ignores(repo, [], !options.all) }))
        .untracked) {
        const entry = path.endsWith("/") ? undefined : await scanner.read(path, undefined, true);
        if (entry) untracked.set(path, entry);
      }
    } else requireKnown(pathspec, index.paths());
    const working = options.staged ? staged : overlay(staged, await scanTracked(repo, pathspec, true), pathspec);
    // A file that is no longer tracked is about to be overwritten by HEAD's, so it is saved too.
    for (const path of options.staged ? [] : base.keys()) {
      const entry =
        !index.has(path) &&
        pathspec.matches(path) &&
        !untracked.has(path) &&
        (await scanner.read(path, undefined, true));
      if (entry) working.set(path, entry);
    }
    if (compareFiles(base, staged, pathspec).length + compareFiles(staged, working).length + untracked.size === 0) {
      return repo.print(options.quiet ? "" : "No local changes to save\n");
    }
    const branch = (await repo.branch()) ?? "(no branch)";
    const place = `on ${branch}: ${await oneLine(repo, head)}`;
    const parents = [head, await writeCommit(repo, staged, { parents: [head], message: `index ${place}\n` })];
    if (untracked.size > 0)
      parents.push(await writeCommit(repo, untracked, { parents: [], message: `untracked files ${place}\n` }));
    const title = options.message ?? (takesPaths ? "" : operands.join(" "));
    const message = title ? `On ${branch}: ${title}` : `WIP ${place}`;
    const [old, oid] = [await repo.refs.get(STASH), await writeCommit(repo, working, { parents, message })];
    await repo.refs.appendLog(STASH, old, oid, message);
    await repo.refs.update(STASH, oid);
    if (!options.quiet) await repo.print(`Saved working directory and index state ${message}\n`);
    await applyUpdates(repo, new Map([...untracked.keys()].map((path) => [path, undefined])), false);
    if (options.staged) return switchFiles(repo, staged, overlay(staged, base, pathspec), "merge");
    if (pathspec.isEmpty) await resetTo(repo, head, "HEAD", "hard");
    if (options.keepIndex || !pathspec.isEmpty) await resetFiles(repo, options.keepIndex ? staged : base, pathspec);
  });

async function applyStash(
  repo: Repository,
  { commit }: Stash,
  options: { index: boolean; quiet: boolean },
): Promise<boolean> {
  const { objects } = repo;
  const index = await repo.index();
  if (index.conflicts.size > 0) throw failure("cannot apply a stash in the middle of a merge");
  const [base, ours, untracked] = [
    await readFiles(objects, commit.parents[0]),
    index.files(),
    await readFiles(objects, commit.parents[2]),
  ];
  const style = { labels: ["Stash base", "Updated upstream", "Stashed changes"] } as const;
  const staged = options.index
    ? await mergeFiles(repo, base, ours, await readFiles(objects, commit.parents[1]), style)
    : undefined;
  if (staged?.conflicts.size) throw failure("conflicts in index. Try without --index.");
  const scanner = new Scanner(repo);
  for (const path of untracked.keys()) {
    const kinds = await Promise.all([path, ...parentsOf(path)].map(async (part) => (await scanner.stat(part))?.kind));
    if (kinds[0] || kinds.some((kind) => kind && kind !== "directory")) {
      throw new GitError(`${path} already exists, no checkout\nerror: could not restore untracked files from stash`);
    }
  }
  const theirs = await readFiles(objects, commit.oid);
  const merged = await mergeFiles(repo, base, ours, theirs, style);
  let isClean = merged.conflicts.size === 0;
  try {
    await checkOutMerge(repo, ours, merged);
    if (compareFiles(base, theirs).length === 0 && !options.quiet) await repo.print("Already up to date.\n");
    if (!options.quiet) await repo.print(merged.report);
    // New files stay staged, or they would look untracked.
    if (isClean) await resetIndex(repo, staged?.files ?? new Map([...merged.files, ...ours]));
    await applyUpdates(repo, untracked, false);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    await repo.warn(error.message);
    isClean = false;
  }
  if (!options.quiet) await repo.print(await formatLongStatus(repo, await readStatus(repo)));
  return isClean;
}

async function dropStash(repo: Repository, { name, number, commit }: Stash, quiet: boolean): Promise<void> {
  if (number === undefined) throw failure(`'${name}' is not a stash reference`);
  const entries = (await repo.refs.log(STASH)).filter((_, at) => at !== number);
  if (entries.length === 0) await repo.refs.remove(STASH);
  else {
    await repo.refs.writeLog(
      STASH,
      entries.map((entry, at) => ({ ...entry, old: entries[at + 1]?.oid ?? NO_OID })),
    );
    await repo.refs.update(STASH, entries[0].oid);
  }
  if (!quiet) await repo.print(`Dropped ${name} (${commit.oid})\n`);
}

const APPLY_OPTIONS = { index: "--index", quiet: "-q, --quiet" } as const;

const pop = command("work tree", APPLY_OPTIONS, async (repo, { options, operands }) => {
  const found = await find(repo, operands[0]);
  if (await applyStash(repo, found, options)) return dropStash(repo, found, options.quiet);
  await repo.print("The stash entry is kept in case you need it again.\n");
  return 1;
});

const ACTIONS: Readonly<Record<string, Subcommand>> = {
  push: push(true),
  save: push(false),
  pop,
  apply: command("work tree", APPLY_OPTIONS, async (repo, { options, operands }) =>
    Number(!(await applyStash(repo, await find(repo, operands[0]), options))),
  ),
  drop: command("work tree", { quiet: "-q, --quiet" }, async (repo, { options, operands }) =>
    dropStash(repo, await find(repo, operands[0]), options.quiet),
  ),
  clear: command("work tree", {}, (repo) => repo.refs.remove(STASH)),
  list: async (repo, words, name) => {
    repo.requireRepository();
    return (await repo.refs.get(STASH))
      ? log(repo, ["--format=%gd: %gs", "-g", "--first-parent", ...words, STASH, "--"], name)
      : 0;
  },
  show: command(
    "work tree",
    { ...DIFF_OPTIONS, patch: "-p, --patch", untracked: "-u, --include-untracked" },
    async (repo, { options, operands }) => {
      const { oid, parents } = (await find(repo, operands[0])).commit;
      const files = new Map([
        ...(await readFiles(repo.objects, oid)),
        ...(await readFiles(repo.objects, options.untracked ? parents[2] : undefined)),
      ]);
      const changes = await refine(repo, compareFiles(await readFiles(repo.objects, parents[0]), files), options);
      await printChanges(repo, changes, hasFormat(options) ? options : { ...options, stat: "" });
    },
  ),
  branch: command("work tree", {}, async (repo, { operands: [branch, ...rest] }) => {
    if (!branch) throw new GitError("No branch name specified");
    await checkout(repo, ["-b", branch, (await find(repo, rest[0])).commit.parents[0]], "checkout");
    return pop(repo, ["--index", ...rest], "stash pop");
  }),
};

export const stash: Subcommand = (repo, words) => {
  const [action, ...rest] = words.length === 0 || words[0].startsWith("-") ? ["push", ...words] : words;
  if (!Object.hasOwn(ACTIONS, action))
    throw fatal(`subcommand wasn't specified; 'push' can't be assumed due to unexpected token '${action}'`);
  return ACTIONS[action](repo, rest, `stash ${action}`);
};
